//! HTTP on loopback. Only this module knows the server library.
//!
//! Any page in the user's browser can send requests here, and any user of the machine. So each must have the token,
//! and a `Host` and an `Origin` of this server's own, which a page that has rebound its name to loopback has not.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderName, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::action::Action;
use super::session::Session;

/// Far above any action.
const MOST_BYTES: usize = 64 << 10;
const TEXT: &str = "text/plain; charset=utf-8";
const JSON: &str = "application/json";
const PAGE: &str = "text/html; charset=utf-8";
const GUARDS: [(HeaderName, &str); 4] = [
    (header::CACHE_CONTROL, "no-store"),
    // The address has the token, and the page links to OpenStreetMap.
    (header::REFERRER_POLICY, "same-origin"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; \
         frame-ancestors 'none'",
    ),
];

struct Site {
    session: Arc<Session>,
    port: u16,
    token: String,
}

type Reply = Result<(&'static str, Vec<u8>), (StatusCode, String)>;

/// Serves until the process ends. Port 0 is any free one. `announce` is told the page's address once it can be opened.
pub fn serve(session: Session, port: u16, announce: impl FnOnce(&str)) -> io::Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    listener.set_nonblocking(true)?;
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|cause| io::Error::other(cause.to_string()))?;
    let (port, token) = (listener.local_addr()?.port(), format!("{:032x}", u128::from_le_bytes(secret)));
    let site = Arc::new(Site { session: Arc::new(session), port, token });
    let first = site.session.turn();
    std::thread::Builder::new().spawn(move || first.map(|turn| turn.act(Action::Solve)))?;
    announce(&format!("http://127.0.0.1:{port}/{}/", site.token));
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        // A reply would otherwise wait for the acknowledgement of its headers.
        let listener = axum::serve::ListenerExt::tap_io(listener, |stream| _ = stream.set_nodelay(true));
        axum::serve(listener, Router::new().fallback(handle).with_state(site)).await
    })
}

async fn handle(State(site): State<Arc<Site>>, request: Request) -> Response {
    let reply = async {
        let name = site
            .admit(&request)
            .ok_or((StatusCode::FORBIDDEN, "open the address that emplace printed".to_owned()))?;
        let (method, too_large) =
            (request.method().clone(), (StatusCode::PAYLOAD_TOO_LARGE, "too large".to_owned()));
        let body = to_bytes(request.into_body(), MOST_BYTES).await.map_err(|_| too_large)?;
        tokio::task::spawn_blocking(move || site.reply(&method, &name, &body)).await.map_err(fault)?
    };
    let (status, kind, body) = match reply.await {
        Ok((kind, body)) => (StatusCode::OK, kind, body),
        Err((status, cause)) => (status, TEXT, cause.into_bytes()),
    };
    (status, GUARDS, [(header::CONTENT_TYPE, kind)], Body::from(body)).into_response()
}

fn fault(cause: impl ToString) -> (StatusCode, String) {
    (StatusCode::INTERNAL_SERVER_ERROR, cause.to_string())
}

fn refusal(cause: impl ToString) -> (StatusCode, String) {
    (StatusCode::UNPROCESSABLE_ENTITY, cause.to_string())
}

impl Site {
    /// What a request that may be answered asks for.
    fn admit(&self, request: &Request) -> Option<String> {
        let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text(header::HOST)?;
        // A browser leaves out the usual port.
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        let is_own = ["127.0.0.1", "localhost"].contains(&name) && port == self.port.to_string();
        let is_from_itself =
            text(header::ORIGIN).is_none_or(|origin| origin.strip_prefix("http://") == Some(host));
        let (token, rest) = request.uri().path().strip_prefix('/')?.split_once('/')?;
        // Every byte is compared, so that the time taken tells nothing.
        let difference =
            token.bytes().zip(self.token.bytes()).fold(0, |all, (given, own)| all | (given ^ own));
        (is_own && is_from_itself && token.len() == self.token.len() && difference == 0)
            .then(|| rest.to_owned())
    }

    fn reply(&self, method: &Method, name: &str, body: &Bytes) -> Reply {
        let session = &self.session;
        Ok(match (method.as_str(), name) {
            ("GET", "") => (PAGE, session.page(true).map_err(fault)?),
            ("GET", "report.html") => (PAGE, session.page(false).map_err(fault)?),
            ("GET", "problem.yaml") => (TEXT, session.problem_file().map_err(refusal)?.into_bytes()),
            ("GET", "view") => (JSON, session.view().map_err(fault)?),
            ("GET", "sites") => (JSON, session.sites().to_string().into_bytes()),
            ("GET", "progress") => (JSON, session.progress().to_string().into_bytes()),
            ("POST", "stop") => {
                session.stop();
                (JSON, b"null".to_vec())
            }
            ("POST", "action") => {
                let action = serde_json::from_slice(body)
                    .map_err(|cause| (StatusCode::BAD_REQUEST, cause.to_string()))?;
                let busy = (StatusCode::CONFLICT, "a solve is running; wait for it, or stop it".to_owned());
                session.turn().ok_or(busy)?.act(action).map_err(refusal)?;
                (JSON, session.view().map_err(fault)?)
            }
            _ => return Err((StatusCode::NOT_FOUND, "there is no such page".to_owned())),
        })
    }
}

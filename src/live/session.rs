//! The history of one live page. One action runs at a time, and the last view can be read meanwhile.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use serde_json::{Value as Json, json};

use super::action::Action;
use super::state::State;
use super::view::{self, View};
use crate::batch::attend::{self, attend};
use crate::batch::fingerprint;
use crate::input::{Document, InputError};
use crate::report;
use crate::report::record::{Number, Row};
use crate::solve::{Options, Study, Watch};

/// The oldest are forgotten, since each may hold distances of its own.
const MOST_STEPS: usize = 200;

#[derive(Clone)]
struct Step {
    state: State,
    /// The state's study, ready to appraise.
    ready: Study,
    seconds: f64,
}

struct History {
    steps: Vec<Step>,
    /// Which of them is in hand.
    at: usize,
    view: View,
}

pub struct Session {
    read: Row,
    options: Options,
    history: Mutex<History>,
    /// Follows the action that is running.
    running: Mutex<Option<Watch>>,
}

/// The right to run an action.
pub struct Turn(Arc<Session>, Watch);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Session {
    /// Also gives the warnings about the input.
    pub fn open(path: &Path, options: Options) -> Result<(Self, Vec<String>), InputError> {
        let (document, loaded) = Document::read(path)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let inputs = fingerprint::of_inputs(path, loaded.hash, &loaded.data_files);
        let (read, warnings) =
            (Row { inputs, ..Row::unread(name.clone(), name, options.engine) }, loaded.all_warnings());
        let state = State::first(document, loaded.into_problems().swap_remove(0))?;
        let view = View::of(&state, &state.study, &read, &options, &Watch::default())?;
        let history = Mutex::new(History {
            steps: vec![Step { ready: state.study.clone(), state, seconds: 0.0 }],
            at: 0,
            view,
        });
        Ok((Self { read, options, history, running: Mutex::default() }, warnings))
    }

    /// `None` while another action runs.
    pub fn turn(self: &Arc<Self>) -> Option<Turn> {
        let mut running = lock(&self.running);
        running
            .is_none()
            .then(|| Turn(Arc::clone(self), running.insert(Watch::since(Instant::now(), false)).clone()))
    }

    pub fn stop(&self) {
        lock(&self.running).iter().for_each(Watch::stop);
    }

    /// `null` if nothing runs.
    pub fn progress(&self) -> Json {
        let progress = |watch: Watch| {
            let (value, bound) = watch.progress();
            json!({"value": value.map(Number), "bound": bound.map(Number), "routing": watch.routing()})
        };
        lock(&self.running).clone().map(progress).unwrap_or_default()
    }

    pub fn view(&self) -> std::io::Result<Vec<u8>> {
        let History { steps, at, view } = &*lock(&self.history);
        let step = |at: usize| steps.get(at).filter(|_| at > 0).map(|step| &step.state.step);
        view.json(&json!({"undo": step(*at), "redo": step(at + 1)}))
    }

    pub fn sites(&self) -> Json {
        let history = lock(&self.history);
        view::sites(history.steps[history.at].state.problem())
    }

    pub fn page(&self, is_live: bool) -> std::io::Result<Vec<u8>> {
        report::page(&lock(&self.history).view.report, is_live)
    }

    pub fn problem_file(&self) -> Result<String, InputError> {
        let History { steps, at, view } = &*lock(&self.history);
        steps[*at]
            .state
            .problem_file(view.own.as_ref().ok_or_else(|| InputError::new("there is no plan yet"))?)
    }

    /// The step after `last`, or why there can be none.
    fn next(&self, last: &Step, action: &Action, watch: &Watch) -> Result<Step, attend::Failure> {
        let (since, study) = (Instant::now(), &last.state.study);
        let state = match action {
            Action::Solve => last.state.solved(attend::solve(study, &self.options, watch, &mut || true)?),
            _ => last.state.after(action)?,
        };
        let ready = match action {
            Action::Keep(_) | Action::Show(_) | Action::Move { .. } => last.ready.clone(),
            _ => {
                let solved = state.best.as_ref().and_then(|best| state.study.as_solved(best));
                solved.unwrap_or_else(|| state.study.ready_to_appraise(&self.options, watch))
            }
        };
        Ok(Step { state, ready, seconds: since.elapsed().as_secs_f64() })
    }
}

impl Turn {
    /// An action that fails leaves all as it was.
    pub fn act(self, action: Action) -> Result<(), attend::Failure> {
        attend(&mut || true, move || self.run(&action))?
    }

    fn run(&self, action: &Action) -> Result<(), attend::Failure> {
        let Self(session, watch) = self;
        let (mut steps, mut at) = {
            let history = lock(&session.history);
            (history.steps.clone(), history.at)
        };
        match action {
            Action::Undo if at > 0 => at -= 1,
            Action::Redo if at + 1 < steps.len() => at += 1,
            Action::Undo | Action::Redo => {
                return Err(attend::Failure::Input("there is no such step".to_owned()));
            }
            _ => {
                let next = session.next(&steps[at], action, watch)?;
                // Nobody wants to go back to before the first solve.
                let is_first =
                    steps.len() == 1 && steps[0].state.step.is_empty() && matches!(action, Action::Solve);
                steps.truncate(at + usize::from(!is_first));
                steps.drain(..steps.len().saturating_sub(MOST_STEPS));
                at = steps.len();
                steps.push(next);
            }
        }
        // A solve that has ended has told its watch to stop.
        let watch = &lock(&session.running).insert(Watch::default()).clone();
        let Step { state, ready, seconds } = &steps[at];
        let view = View::of(
            state,
            ready,
            &Row { seconds: *seconds, ..session.read.clone() },
            &session.options,
            watch,
        )?;
        *lock(&session.history) = History { steps, at, view };
        Ok(())
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        lock(&self.0.running).take();
    }
}

//! Ctrl-C and SIGTERM, turned into a flag.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};

pub struct Signals(Arc<AtomicUsize>);

/// Makes a write that passes a limit on file size fail, as on a full disk, and not end the process.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

impl Signals {
    /// From now on these signals no longer end the process by themselves.
    pub fn catch() -> Self {
        let received = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM] {
            // A signal that cannot be caught still ends the process, and the records are safe from that.
            let _ = signal_hook::flag::register_usize(signal, received.clone(), signal as usize);
        }
        Self(received)
    }

    /// The number of the last signal received.
    pub fn received(&self) -> Option<u8> {
        Some(self.0.load(Ordering::Relaxed) as u8).filter(|&signal| signal != 0)
    }
}

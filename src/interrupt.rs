//! Lets a command tidy up after Ctrl-C. A second one ends it at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn catch() -> Result<Self> {
        let has_come: Arc<AtomicBool> = Arc::default();
        // The other two can come twice unasked: to a process, and to its group.
        flag::register_conditional_default(SIGINT, has_come.clone())?;
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            flag::register(signal, has_come.clone())?;
        }
        Ok(Self(has_come))
    }

    pub fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

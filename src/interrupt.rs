//! Lets a command tidy up after Ctrl-C. A second one ends it at once.

use std::io::{IsTerminal, stderr, stdin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn catch() -> Result<Self> {
        let has_come: Arc<AtomicBool> = Arc::default();
        // Only Ctrl-C counts twice: the others can reach a process, and then its group.
        flag::register_conditional_default(SIGINT, has_come.clone())?;
        // `nohup` takes the terminal away, and then a hangup must go on being ignored.
        let has_terminal: bool = stdin().is_terminal() || stderr().is_terminal();
        for signal in [SIGINT, SIGTERM]
            .into_iter()
            .chain(has_terminal.then_some(SIGHUP))
        {
            flag::register(signal, has_come.clone())?;
        }
        Ok(Self(has_come))
    }

    pub fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

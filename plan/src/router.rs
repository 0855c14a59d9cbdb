//! The `[router]` section.

use std::fmt;

use serde::Serialize;

use crate::expect::{flag, one_of, whole};
use crate::reader::Reader;

/// The stand-alone router, validated and with its defaults filled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct RouterSettings {
    pub ports: usize,
    /// Bits in a word.
    pub width: usize,
    /// As asked for. No more than `ports` are built.
    pub vcs: usize,
    /// Words in each queue.
    pub buffer: usize,
    /// Whether the streams have `tkeep`.
    pub keep: bool,
}

impl RouterSettings {
    pub(crate) fn read(reader: &mut Reader) -> Self {
        const WIDTHS: [usize; 5] = [8, 16, 32, 64, 128];
        RouterSettings {
            ports: reader.get("router.ports", whole(2..=64)).unwrap_or(8),
            width: reader.get("router.width", one_of(&WIDTHS)).unwrap_or(16),
            vcs: reader.get("router.vcs", whole(1..=16)).unwrap_or(1),
            buffer: reader.get("router.buffer", whole(2..=4096)).unwrap_or(16),
            keep: reader.get("router.keep", flag).unwrap_or(true),
        }
    }
}

impl fmt::Display for RouterSettings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "ports = {}, width = {}, vcs = {}, buffer = {}, keep = {}",
            self.ports, self.width, self.vcs, self.buffer, self.keep
        )
    }
}

/// Whether a router of any size has a port called `name`, so that a name never stops being valid
/// when `ports` grows.
pub(crate) fn is_port(name: &str) -> bool {
    const SIGNALS: [&str; 7] = [
        "axis_tdata",
        "axis_tkeep",
        "axis_tvalid",
        "axis_tready",
        "axis_tlast",
        "axis_tdest",
        "axis_tid",
    ];
    let numbered = name.strip_prefix(['s', 'm']);
    name == "dropped"
        || numbered
            .and_then(|rest| rest.split_once('_'))
            .is_some_and(|(port, signal)| port.parse::<u8>().is_ok() && SIGNALS.contains(&signal))
}

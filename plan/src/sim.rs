//! The `[sim]` section.

use std::io::ErrorKind;
use std::ops::Bound::{Excluded, Included};

use crate::design::OpenFile;
use crate::expect::{Checked, Refusal, number, text, whole, whole_range, word};
use crate::problem::{Source, quote};
use crate::raw::Value;
use crate::reader::Reader;
use crate::trace::parse_trace;
use crate::traffic::{MAX_FRAME_BYTES, Pattern, Traffic};

/// Weeks of simulation, and far from overflowing any count of words or bytes.
pub(crate) const MAX_CYCLES: u64 = 1_000_000_000_000;

/// `ports` is `None` when the design's port count was itself refused.
pub(crate) fn read_traffic(reader: &mut Reader, ports: Option<usize>, open: &OpenFile) -> Traffic {
    let default = Traffic::default();
    let load = number((Excluded(0.0), Included(1.0)));
    let bytes = whole_range(1..=MAX_FRAME_BYTES);
    let (cycles, seed) = (whole(1..=MAX_CYCLES), whole(0..=u64::MAX));
    let stall = number(0.0..1.0);
    Traffic {
        pattern: read_pattern(reader, ports, open).unwrap_or(default.pattern),
        load: reader.get("sim.load", load).unwrap_or(default.load),
        bytes: reader.get("sim.bytes", bytes).unwrap_or(default.bytes),
        cycles: reader.get("sim.cycles", cycles).unwrap_or(default.cycles),
        source_stall: (reader.get("sim.source_stall", &stall)).unwrap_or(default.source_stall),
        sink_stall: (reader.get("sim.sink_stall", &stall)).unwrap_or(default.sink_stall),
        misaddressed: (reader.get("sim.misaddressed", |value| misaddressed(value, ports)))
            .unwrap_or(default.misaddressed),
        seed: reader.get("sim.seed", seed).unwrap_or(default.seed),
    }
}

fn misaddressed(value: &Value, ports: Option<usize>) -> Checked<f64> {
    let share = number(0.0..=1.0)(value)?;
    match ports {
        Some(ports) if share > 0.0 && ports.is_power_of_two() => Err(Refusal::new(
            "must be 0 in this design, which has no address that leads nowhere",
            "remove it; only a count of ports or nodes that is not a power of two leaves one free",
        )),
        _ => Ok(share),
    }
}

enum PatternChoice {
    Named(Pattern),
    File(Source),
}

fn read_pattern(reader: &mut Reader, ports: Option<usize>, open: &OpenFile) -> Option<Pattern> {
    match reader.get("sim.pattern", |value| choose_pattern(value, open))? {
        PatternChoice::Named(pattern) => Some(pattern),
        PatternChoice::File(trace) => parse_trace(&trace, ports?)
            .map(Pattern::Trace)
            .map_err(|problems| reader.report(problems.0))
            .ok(),
    }
}

fn choose_pattern(value: &Value, open: &OpenFile) -> Checked<PatternChoice> {
    let path = text(value)?;
    if path.eq_ignore_ascii_case("neighbor") {
        return Ok(PatternChoice::Named(Pattern::Neighbour));
    }
    let as_name = match word(&Pattern::NAMED.map(|pattern| (pattern.name(), pattern)))(value) {
        Ok(pattern) => return Ok(PatternChoice::Named(pattern)),
        Err(refusal) => refusal,
    };
    open(path).map(PatternChoice::File).map_err(|error| {
        let looks_like_path = path.contains(['.', '/', '\\']);
        if looks_like_path || error.kind() != ErrorKind::NotFound {
            let reason = format!("names a trace file that cannot be read: {error}");
            Refusal::new(
                reason,
                "give a CSV file's path, relative to the design file",
            )
        } else {
            let reason = format!("is {}, which is no pattern and no trace file", quote(path));
            Refusal::new(reason, as_name.mend)
        }
    })
}

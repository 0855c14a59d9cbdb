//! The `[bert]` section, and the keys that it adds to `[sim]`.

use std::fmt;

use serde::Serialize;

use crate::expect::{Checked, Refusal, one_of, whole, word};
use crate::link::LaneSettings;
use crate::prbs::{COUNTS, ErrorTest, TestPattern};
use crate::raw::Value;
use crate::reader::Reader;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BertMode {
    /// The pattern is the payload of an Aurora stream.
    Aurora,
    /// The pattern is the line's bits.
    Raw,
}

impl BertMode {
    fn patterns(self) -> Vec<TestPattern> {
        match self {
            BertMode::Aurora => TestPattern::ALL.to_vec(),
            BertMode::Raw => TestPattern::serial(),
        }
    }

    fn pattern(self, value: &Value) -> Checked<TestPattern> {
        match TestPattern::among(&TestPattern::ALL, value)? {
            pattern if self.patterns().contains(&pattern) => Ok(pattern),
            pattern => Err(Refusal::new(
                format!(
                    "cannot be \"{}\" on a raw line, which does not show where a word begins",
                    pattern.name()
                ),
                "choose a PRBS, or set `bert.mode` to \"aurora\"",
            )),
        }
    }
}

const MODES: [(&str, BertMode); 2] = [("aurora", BertMode::Aurora), ("raw", BertMode::Raw)];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BertSettings {
    pub channels: usize,
    pub mode: BertMode,
    /// Each pattern that is built, at the position that selects it. Never empty.
    pub patterns: Vec<TestPattern>,
    #[serde(flatten)]
    pub lane: LaneSettings,
}

impl BertSettings {
    pub(crate) fn read(reader: &mut Reader) -> Self {
        let mode = (reader.get("bert.mode", word(&MODES))).unwrap_or(BertMode::Aurora);
        BertSettings {
            channels: reader.get("bert.channels", whole(1..=64)).unwrap_or(8),
            mode,
            patterns: (reader.get("bert.patterns", |value| patterns(value, mode)))
                .unwrap_or_else(|| mode.patterns()),
            lane: LaneSettings::read(reader),
        }
    }
}

/// One pattern, or a list of them.
fn patterns(value: &Value, mode: BertMode) -> Checked<Vec<TestPattern>> {
    let names: &[Value] = match value {
        Value::List(names) => names,
        single => std::slice::from_ref(single),
    };
    let mut patterns = Vec::new();
    for name in names {
        let pattern = mode.pattern(name)?;
        if patterns.contains(&pattern) {
            let reason = format!("has \"{}\" twice", pattern.name());
            return Err(Refusal::new(reason, "name each pattern once"));
        }
        patterns.push(pattern);
    }
    if patterns.is_empty() {
        let mend = "name a pattern, as in [\"prbs31\"], or remove the key to build them all";
        return Err(Refusal::new("cannot be empty", mend));
    }
    Ok(patterns)
}

impl fmt::Display for BertSettings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mode = match self.mode {
            BertMode::Aurora => "aurora",
            BertMode::Raw => "raw",
        };
        let names: Vec<_> = self.patterns.iter().map(|pattern| pattern.name()).collect();
        write!(
            f,
            "channels = {}, mode = {mode}, bytes = {}, patterns = {}",
            self.channels,
            self.lane.bytes,
            names.join(" ")
        )
    }
}

/// One simulated run of the tester.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct BertTest {
    #[serde(flatten)]
    pub errors: ErrorTest,
    /// One of those that are built.
    pub pattern: TestPattern,
    /// One board is looped back to itself; two are cabled to each other.
    pub boards: usize,
}

impl BertTest {
    pub(crate) fn read(reader: &mut Reader, bert: &BertSettings) -> Self {
        let built = &bert.patterns;
        let has_default = built.contains(&TestPattern::Prbs31);
        let default = if has_default {
            TestPattern::Prbs31
        } else {
            built[0]
        };
        let check = |value: &Value| match bert.mode.pattern(value)? {
            pattern if built.contains(&pattern) => Ok(pattern),
            pattern => Err(Refusal::new(
                format!("is \"{}\", which is not built", pattern.name()),
                "add it to `bert.patterns`",
            )),
        };
        BertTest {
            errors: ErrorTest::read(reader, bert.lane.cable, bert.lane.line_rate_gbps),
            pattern: reader.get("sim.pattern", check).unwrap_or(default),
            boards: reader.get("sim.boards", one_of(&[1, 2])).unwrap_or(1),
        }
    }
}

/// Whether a tester of any size or mode has a port called `name`.
pub(crate) fn is_port(name: &str) -> bool {
    const SHARED: [&str; 7] = [
        "pattern",
        "clear",
        "snapshot",
        "locked",
        "channel_up",
        "led_ok",
        "led_error",
    ];
    let numbered = |prefix: &str, signals: &[&str]| {
        let parts = name
            .strip_prefix(prefix)
            .and_then(|rest| rest.split_once('_'));
        parts.is_some_and(|(number, signal)| {
            number.parse::<u8>().is_ok() && signals.contains(&signal)
        })
    };
    SHARED.contains(&name)
        || numbered("ch", &COUNTS)
        || numbered("ch", &["inject", "inverted", "latency", "code_errors"])
        || numbered("line", &["tx_raw", "rx_clk", "rx_raw", "rx_lost"])
        || numbered(
            "phy",
            &[
                "tx_data",
                "tx_k",
                "rx_invert",
                "rx_data",
                "rx_k",
                "rx_error",
                "fault",
            ],
        )
}

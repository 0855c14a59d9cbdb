//! The `[prbs]` section, and the `[sim]` section of both testers.

use std::fmt;
use std::ops::Bound::Excluded;

use serde::{Serialize, Serializer};

use crate::cable::CableSettings;
use crate::expect::{Checked, number, whole, word};
use crate::raw::Value;
use crate::reader::Reader;
use crate::sim::MAX_CYCLES;
use crate::traffic::Traffic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestPattern {
    Prbs7,
    Prbs9,
    Prbs11,
    Prbs15,
    Prbs20,
    Prbs23,
    Prbs31,
    /// A word that slides along PRBS15 by one bit a clock.
    Window,
}

impl TestPattern {
    pub const ALL: [TestPattern; 8] = [
        TestPattern::Prbs7,
        TestPattern::Prbs9,
        TestPattern::Prbs11,
        TestPattern::Prbs15,
        TestPattern::Prbs20,
        TestPattern::Prbs23,
        TestPattern::Prbs31,
        TestPattern::Window,
    ];

    /// Those that are a stream of bits, and can be checked without knowing where a word begins.
    pub fn serial() -> Vec<TestPattern> {
        let mut serial = TestPattern::ALL.to_vec();
        serial.retain(|&pattern| pattern != TestPattern::Window);
        serial
    }

    pub fn name(self) -> &'static str {
        match self {
            TestPattern::Prbs7 => "prbs7",
            TestPattern::Prbs9 => "prbs9",
            TestPattern::Prbs11 => "prbs11",
            TestPattern::Prbs15 => "prbs15",
            TestPattern::Prbs20 => "prbs20",
            TestPattern::Prbs23 => "prbs23",
            TestPattern::Prbs31 => "prbs31",
            TestPattern::Window => "window",
        }
    }

    pub(crate) fn among(choices: &[TestPattern], value: &Value) -> Checked<TestPattern> {
        let named: Vec<_> = choices.iter().map(|&one| (one.name(), one)).collect();
        word(&named)(value)
    }
}

impl Serialize for TestPattern {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct PrbsSettings {
    pub pattern: TestPattern,
    /// Bits in a word.
    pub width: usize,
}

impl PrbsSettings {
    pub(crate) fn read(reader: &mut Reader) -> Self {
        let serial = TestPattern::serial();
        PrbsSettings {
            pattern: (reader.get("prbs.pattern", |value| TestPattern::among(&serial, value)))
                .unwrap_or(TestPattern::Prbs31),
            width: reader.get("prbs.width", whole(8..=128)).unwrap_or(16),
        }
    }
}

impl fmt::Display for PrbsSettings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "pattern = {}, width = {}",
            self.pattern.name(),
            self.width
        )
    }
}

/// One simulated measurement of an error ratio.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ErrorTest {
    pub cable: CableSettings,
    pub line_rate_gbps: f64,
    /// How long errors are counted, after lock.
    pub cycles: u64,
    /// The confidence of every bound, between 0 and 1.
    pub confidence: f64,
    /// The ratio for which the report gives a test time.
    pub target_ber: f64,
    pub seed: u64,
}

impl Default for ErrorTest {
    fn default() -> Self {
        let Traffic { cycles, seed, .. } = Traffic::default();
        ErrorTest {
            cable: CableSettings::default(),
            line_rate_gbps: 3.125,
            cycles,
            confidence: 0.95,
            target_ber: 1e-12,
            seed,
        }
    }
}

impl ErrorTest {
    pub(crate) fn read(reader: &mut Reader, cable: CableSettings, line_rate_gbps: f64) -> Self {
        let default = ErrorTest::default();
        let (confidence, target) = (
            number(0.5..=0.999_999),
            number((Excluded(0.0), Excluded(1.0))),
        );
        ErrorTest {
            cable,
            line_rate_gbps,
            cycles: (reader.get("sim.cycles", whole(1..=MAX_CYCLES))).unwrap_or(default.cycles),
            confidence: (reader.get("sim.confidence", confidence)).unwrap_or(default.confidence),
            target_ber: (reader.get("sim.target_ber", target)).unwrap_or(default.target_ber),
            seed: (reader.get("sim.seed", whole(0..=u64::MAX))).unwrap_or(default.seed),
        }
    }
}

pub(crate) const COUNTS: [&str; 3] = ["bit_count", "error_count", "lock_losses"];

pub(crate) fn is_port(name: &str) -> bool {
    const OTHERS: [&str; 8] = [
        "tx_data", "tx_ready", "rx_data", "rx_valid", "locked", "inverted", "clear", "snapshot",
    ];
    OTHERS.contains(&name) || COUNTS.contains(&name.strip_prefix("held_").unwrap_or(name))
}

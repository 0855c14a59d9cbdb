//! What `linkloom check` prints for the pattern testers.

use std::fmt;

use linkloom_cores::prbs::Lock;
use linkloom_plan::{Design, ErrorTest};
use linkloom_sim::ber::confidence::Target;
use serde::Serialize;
use serde_json::{Value, json};

use crate::report::row;
use crate::sim::describe_target;

#[derive(Serialize)]
pub struct TesterReport<'a> {
    name: &'a str,
    core: &'a str,
    /// The core's section, under the core's name.
    #[serde(flatten)]
    section: Value,
    #[serde(skip)]
    settings: String,
    derived: Derived,
    sim: &'a ErrorTest,
}

#[derive(Serialize)]
struct Derived {
    word_bits: usize,
    errors_to_lose_lock: usize,
    target: Target,
}

impl<'a> TesterReport<'a> {
    pub fn new(
        design: &'a Design,
        settings: &(impl Serialize + fmt::Display),
        word_bits: usize,
        test: &'a ErrorTest,
    ) -> Self {
        let core: &str = design.core.name();
        TesterReport {
            name: &design.name,
            core,
            section: json!({ core: settings }),
            settings: settings.to_string(),
            derived: Derived {
                word_bits,
                errors_to_lose_lock: Lock::errors_to_lose(word_bits),
                target: test.into(),
            },
            sim: test,
        }
    }
}

impl fmt::Display for TesterReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let derived: &Derived = &self.derived;
        let lock: String = format!(
            "lost at {} wrong bits in {} words of {}",
            derived.errors_to_lose_lock,
            Lock::WINDOW_WORDS,
            derived.word_bits
        );
        writeln!(f, "{} is a valid {}", self.name, self.core)?;
        row(f, "settings", &self.settings)?;
        row(f, "lock", lock)?;
        row(f, "cable", self.sim.cable)?;
        row(f, "target", describe_target(&derived.target))
    }
}

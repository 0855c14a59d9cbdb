//! What `linkloom check` prints for an Aurora link.

use std::fmt;

use linkloom_plan::{AuroraSettings, Design, Traffic};
use serde::Serialize;

use crate::check::describe_traffic;
use crate::circuit::aurora_shape;
use crate::report::row;

#[derive(Serialize)]
pub struct AuroraReport<'a> {
    name: &'a str,
    core: &'a str,
    link: &'a AuroraSettings,
    derived: Derived,
    sim: &'a Traffic,
}

#[derive(Serialize)]
struct Derived {
    clock_mhz: f64,
    word_bytes: usize,
    delay_cycles: usize,
    receive_buffer_words: Option<usize>,
}

impl<'a> AuroraReport<'a> {
    pub fn new(design: &'a Design, link: &'a AuroraSettings, sim: &'a Traffic) -> Self {
        let derived: Derived = Derived {
            clock_mhz: link.lane.clock_mhz(),
            word_bytes: aurora_shape(link).bytes(),
            delay_cycles: link.lane.delay_cycles(),
            receive_buffer_words: aurora_shape(link).buffer_words(),
        };
        Self {
            name: &design.name,
            core: design.core.name(),
            link,
            derived,
            sim,
        }
    }
}

impl fmt::Display for AuroraReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Derived {
            clock_mhz,
            word_bytes,
            receive_buffer_words,
            ..
        } = self.derived;
        writeln!(f, "{} is a valid {} link", self.name, self.core)?;
        row(f, "settings", self.link)?;
        row(
            f,
            "clock",
            format_args!("{clock_mhz} MHz, for words of {word_bytes} bytes"),
        )?;
        if let Some(words) = receive_buffer_words {
            row(f, "buffer", format_args!("{words} words"))?;
        }
        row(f, "cable", self.link.lane.cable)?;
        row(f, "traffic", describe_traffic(self.sim))
    }
}

//! The Aurora link's text report.

use std::fmt;

use linkloom_cores::lane::STEP_NAMES;
use linkloom_sim::aurora::{AuroraReport, ErrorCounts};

use super::Rows;
use crate::plot::Figure;
use crate::report::row;

impl Rows for AuroraReport {
    fn rows(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(up_cycles) = self.up_cycles else {
            let [first, second] = self.status.map(|step| STEP_NAMES[step]);
            return row(
                f,
                "stuck in",
                format_args!("{first} at one end, {second} at the other"),
            );
        };
        row(f, "up after", format_args!("{up_cycles} cycles"))?;
        self.frames.rows(f)?;
        row(
            f,
            "payload",
            format_args!("{:.4} Gb/s each way", self.payload_gbps),
        )?;
        let ErrorCounts {
            soft_errors,
            hard_errors,
            ..
        } = self.errors;
        let (flipped, damaged) = (self.bits_flipped, self.damaged);
        row(
            f,
            "line",
            format_args!(
                "{flipped} bits flipped: {soft_errors} soft errors, {hard_errors} hard errors, {damaged} frames marked"
            ),
        )
    }

    fn figures(&self) -> Vec<Figure> {
        self.frames.figures()
    }
}

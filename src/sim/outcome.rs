//! Any core's report, as text, as JSON and as figures.

use std::fmt::{self, Display};

use anyhow::Result;
use linkloom_plan::Design;
use linkloom_sim::Report;
use serde::Serialize;

use crate::plot::Figure;
use crate::report::row;

/// What one kind of core adds to the report.
pub(super) trait Rows: Serialize {
    fn rows(&self, f: &mut fmt::Formatter) -> fmt::Result;
    fn figures(&self) -> Vec<Figure>;
}

#[derive(Serialize)]
pub struct Outcome {
    #[serde(skip)]
    pub passed: bool,
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    pub figures: Vec<Figure>,
    #[serde(flatten)]
    pub json: serde_json::Value,
}

impl Outcome {
    pub(super) fn of(design: &Design, report: Report<impl Rows>) -> Result<Self> {
        let text: String = Text {
            name: &design.name,
            report: &report,
        }
        .to_string();
        Ok(Self {
            passed: report.passed,
            text,
            figures: report.details.figures(),
            json: serde_json::to_value(&report)?,
        })
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

struct Text<'a, Details> {
    name: &'a str,
    report: &'a Report<Details>,
}

impl<Details: Rows> Display for Text<'_, Details> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Report {
            passed,
            failures,
            cycles,
            cycles_per_second,
            details,
        } = self.report;
        writeln!(
            f,
            "{} {}",
            self.name,
            if *passed { "passed" } else { "FAILED" }
        )?;
        failures
            .iter()
            .try_for_each(|failure| row(f, "failure", failure))?;
        details.rows(f)?;
        row(
            f,
            "cycles",
            format_args!("{cycles}, at {cycles_per_second:.0} a second"),
        )
    }
}

//! The router's text report.

use std::fmt;

use linkloom_sim::router::RouterReport;

use super::Rows;
use crate::plot::Figure;
use crate::report::row;

impl Rows for RouterReport {
    fn rows(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.frames.rows(f)?;
        if self.misaddressed > 0 {
            row(
                f,
                "misaddressed",
                format_args!(
                    "{} sent, {} dropped and signalled",
                    self.misaddressed, self.dropped
                ),
            )?;
        }
        Ok(())
    }

    fn figures(&self) -> Vec<Figure> {
        self.frames.figures()
    }
}

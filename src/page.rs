//! One self-contained HTML page of results.

use anyhow::Result;
use minijinja::{Environment, Value, context};

use crate::load::DesignArgs;
use crate::plot::Figure;

pub struct Page<'a> {
    pub name: &'a str,
    pub passed: bool,
    pub design: &'a DesignArgs,
    /// The report as the terminal shows it.
    pub text: &'a str,
    /// A row of headings, then the rest.
    pub table: &'a [Vec<String>],
    pub figures: &'a [Figure],
}

impl Page<'_> {
    pub fn render(&self) -> Result<String> {
        let figures = self.figures.iter().map(|figure| {
            Ok(context! { is_wide => matches!(figure, Figure::Picture { .. }), title => figure.title(), svg => Value::from_safe_string(figure.svg()?) })
        });
        let values: Value = context! {
            name => self.name,
            passed => self.passed,
            file => self.design.file.display().to_string(),
            overrides => self.design.overrides,
            lines => self.text.lines().collect::<Vec<&str>>(),
            table => self.table,
            figures => figures.collect::<Result<Vec<Value>>>()?,
            version => env!("CARGO_PKG_VERSION"),
        };
        // The name's extension turns on the escaping of every value.
        Ok(Environment::new().render_named_str("page.html", include_str!("page.html"), values)?)
    }
}

//! A sweep's runs as a table, CSV, JSON and plots.

use std::fmt::{self, Display};
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::grid::{Grid, LOAD, SEED, Varied};
use crate::plot::{Axis, Figure, Plot, short};

/// The table's columns, where the reports have them. The CSV has every figure.
const COLUMNS: [&str; 11] = [
    "throughput",
    "latency.mean",
    "total_latency.mean",
    "total_latency.p99",
    "saturated",
    "replays",
    "channels.0.bits",
    "channels.0.errors",
    "channels.0.ber",
    "channels.0.ber_bound",
    "passed",
];

/// A figure that is plotted where the reports have it.
struct Plotted {
    column: &'static str,
    file: &'static str,
    title: &'static str,
    axis: fn() -> Axis,
}

const PLOTS: [Plotted; 3] = [
    Plotted {
        column: "total_latency.mean",
        file: "latency.svg",
        title: "Mean latency, with the wait at the source",
        axis: || Axis::log("mean cycles from due to delivered"),
    },
    Plotted {
        column: "throughput",
        file: "throughput.svg",
        title: "Throughput",
        axis: || Axis::linear("throughput, as a share of full rate"),
    },
    Plotted {
        column: "channels.0.ber",
        file: "errors.svg",
        title: "Error ratio of the first channel",
        axis: || Axis::log("errors counted a bit"),
    },
];

/// Values that span more than this ratio get a logarithmic axis.
const WIDE_RANGE: f64 = 30.0;

pub struct Run<'a> {
    /// A value for each of the grid's keys.
    pub values: &'a [&'a str],
    pub passed: bool,
    pub report: Value,
}

impl Run<'_> {
    fn at(&self, column: &str) -> Option<&Value> {
        self.report
            .pointer(&format!("/{}", column.replace('.', "/")))
    }
}

pub struct Results<'a> {
    pub grid: &'a Grid,
    pub runs: Vec<Run<'a>>,
    pub folder: &'a Path,
}

impl Results<'_> {
    pub fn failed(&self) -> usize {
        self.runs.iter().filter(|run| !run.passed).count()
    }

    /// A line for each failure, with the settings that led to it.
    pub fn failures(&self) -> String {
        let of_run = |run: &Run| -> Vec<String> {
            let settings: String = self.grid.overrides(run.values).join(" ");
            let failures = run.report["failures"].as_array().into_iter().flatten();
            (failures.filter_map(Value::as_str))
                .map(|failure| format!("{settings}: {failure}\n"))
                .collect()
        };
        self.runs.iter().flat_map(of_run).collect()
    }

    fn has(&self, column: &str) -> bool {
        self.runs.iter().any(|run| run.at(column).is_some())
    }

    /// Headings, then a row for each run.
    fn rows(&self, columns: &[&str], show: fn(&Value) -> String) -> Vec<Vec<String>> {
        let keys = self.grid.0.iter().map(|varied| varied.key.as_str());
        let headings = keys.chain(columns.iter().copied()).map(str::to_owned);
        let rows = self.runs.iter().map(|run| {
            let figures = columns
                .iter()
                .map(|column| run.at(column).map(show).unwrap_or_default());
            run.values
                .iter()
                .map(|&value| value.to_owned())
                .chain(figures)
                .collect()
        });
        std::iter::once(headings.collect()).chain(rows).collect()
    }

    pub fn table(&self) -> Vec<Vec<String>> {
        let columns: Vec<&str> = COLUMNS
            .into_iter()
            .filter(|column| self.has(column))
            .collect();
        self.rows(&columns, |value| match value {
            Value::Bool(true) => "yes".to_owned(),
            Value::Bool(false) => "no".to_owned(),
            Value::Number(number) if number.is_f64() => {
                number.as_f64().map(short).unwrap_or_default()
            }
            other => other.to_string(),
        })
    }

    pub fn csv(&self) -> Result<String> {
        let columns: Vec<String> = self
            .runs
            .iter()
            .flat_map(|run| leaves(&run.report))
            .unique()
            .collect();
        let columns: Vec<&str> = columns.iter().map(String::as_str).collect();
        let show = |value: &Value| {
            if value.is_null() {
                String::new()
            } else {
                value.to_string()
            }
        };
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in self.rows(&columns, show) {
            writer.write_record(row.into_iter().map(keep_as_text))?;
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    }

    /// Each plot, with its file's name.
    pub fn plots(&self) -> Vec<(&'static str, Figure)> {
        let present = PLOTS.iter().filter(|plotted| self.has(plotted.column));
        present
            .map(|plotted| (plotted.file, Figure::Plot(self.plot(plotted))))
            .collect()
    }

    /// The first key across, and a curve for each combination of the others but the seed.
    fn plot(&self, plotted: &Plotted) -> Plot {
        let across: &Varied = &self.grid.0[0];
        let (axis, places) = horizontal_axis(across);
        let curve_name = |run: &Run| {
            let others = self.grid.overrides(run.values).skip(1);
            others
                .filter(|setting| !setting.starts_with(SEED))
                .join(", ")
        };
        let mut plot: Plot = Plot::new(plotted.title, axis, (plotted.axis)());
        let curves = self.runs.iter().into_group_map_by(|run| curve_name(run));
        for name in self.runs.iter().map(curve_name).unique() {
            let mean_at = |(value, &place): (&String, &f64)| {
                let runs = curves[&name].iter().filter(|run| run.values[0] == value);
                let samples: Vec<f64> = runs
                    .filter_map(|run| run.at(plotted.column)?.as_f64())
                    .collect();
                (place, samples.iter().sum::<f64>() / samples.len() as f64)
            };
            let points = across.values.iter().zip(&places).map(mean_at);
            plot = plot.with(
                &name,
                points.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect(),
            );
        }
        plot
    }
}

/// The axis for a key, and where each of its values lies.
fn horizontal_axis(varied: &Varied) -> (Axis, Vec<f64>) {
    let label: &str = if varied.key == LOAD {
        "offered load"
    } else {
        &varied.key
    };
    let numbers = varied
        .numbers()
        .map(|numbers| (numbers.iter().copied().minmax().into_option(), numbers));
    match numbers {
        Some((Some((least, most)), numbers))
            if varied.key == LOAD || most <= least * WIDE_RANGE =>
        {
            (Axis::linear(label), numbers)
        }
        Some((Some((least, _)), numbers)) if least > 0.0 => (Axis::log(label), numbers),
        _ => {
            let places = (0..varied.values.len()).map(|index| index as f64);
            (Axis::named(label, varied.values.clone()), places.collect())
        }
    }
}

/// The dotted path of every number and flag in a report. Of lists, only a tester's channels are
/// short enough for a row.
fn leaves(value: &Value) -> Vec<String> {
    let below = |(name, child): (String, &Value)| match child {
        Value::Number(_) | Value::Bool(_) => vec![name],
        Value::Array(_) if name != "channels" => Vec::new(),
        _ => leaves(child)
            .iter()
            .map(|leaf| format!("{name}.{leaf}"))
            .collect(),
    };
    match value {
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(name, child)| below((name.clone(), child)))
            .collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .flat_map(|(index, item)| below((index.to_string(), item)))
            .collect(),
        _ => Vec::new(),
    }
}

/// A spreadsheet would run a cell that starts like a formula, unless an apostrophe comes first.
fn keep_as_text(cell: String) -> String {
    match cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<f64>().is_err() {
        true => format!("'{cell}"),
        false => cell,
    }
}

impl Display for Results<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let table: Vec<Vec<String>> = self.table();
        let width = |column: usize| {
            table
                .iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<usize> = (0..table[0].len()).map(width).collect();
        for row in &table {
            let cells = row
                .iter()
                .zip(&widths)
                .map(|(cell, width)| format!("{cell:>width$}"));
            writeln!(f, "{}", cells.format("  "))?;
        }
        let folder = self.folder.display();
        writeln!(
            f,
            "{}wrote sweep.csv, sweep.html and the plots to {folder}",
            self.failures()
        )
    }
}

impl Serialize for Results<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let runs = self.runs.iter().map(|run| {
            let typed =
                |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
            let settings = self.grid.0.iter().zip(run.values);
            let settings: Map<String, Value> = settings
                .map(|(varied, value)| (varied.key.clone(), typed(value)))
                .collect();
            let mut report: Value = run.report.clone();
            report["settings"] = settings.into();
            report
        });
        json!({ "passed": self.failed() == 0, "runs": runs.collect::<Vec<Value>>() })
            .serialize(serializer)
    }
}

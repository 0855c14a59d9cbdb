//! The keys that a sweep varies, and every combination of their values.

use anyhow::{Result, ensure};
use itertools::Itertools;
use linkloom_plan::{Design, Pattern};

const MAX_RUNS: usize = 10_000;

pub const LOAD: &str = "sim.load";
pub const SEED: &str = "sim.seed";

#[derive(clap::Args)]
pub struct GridArgs {
    /// Try each of these loads [default without --vary: 0.1 to 1 in ten steps]
    #[arg(long, value_name = "A,B,...")]
    loads: Option<String>,
    /// Try each of these patterns
    #[arg(long, value_name = "A,B,...")]
    patterns: Option<String>,
    /// Try seeds 1 to N, and plot their mean
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    seeds: Option<u16>,
    /// Try each of these values of any key; may be repeated
    #[arg(long, value_name = "SECTION.KEY=A,B,...")]
    vary: Vec<String>,
}

pub struct Varied {
    pub key: String,
    pub values: Vec<String>,
}

impl Varied {
    fn parse(argument: &str) -> Result<Self> {
        let (key, list) = argument.split_once('=').unwrap_or((argument, ""));
        let values: Vec<String> = split_list(list);
        ensure!(
            !key.trim().is_empty() && values.iter().all(|value| !value.is_empty()),
            "`{argument}` lacks a key or a value: write a list such as `sim.bytes=8,64,[1,1500]`"
        );
        Ok(Self {
            key: key.trim().to_owned(),
            values: values.into_iter().unique().collect(),
        })
    }

    /// The values, if all are numbers.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        self.values.iter().map(|value| value.parse().ok()).collect()
    }
}

/// Splits at the commas that no brackets or quotes enclose.
fn split_list(list: &str) -> Vec<String> {
    let (mut depth, mut is_quoted) = (0_i32, false);
    let values = list.split(|character: char| {
        match character {
            '"' => is_quoted = !is_quoted,
            '[' | '{' if !is_quoted => depth += 1,
            ']' | '}' if !is_quoted => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0 && !is_quoted
    });
    values.map(|value| value.trim().to_owned()).collect()
}

/// The first key goes along the plots' horizontal axis, and changes fastest.
pub struct Grid(pub Vec<Varied>);

impl Grid {
    pub fn new(args: &GridArgs, design: &Design) -> Result<Self> {
        let mut lists: Vec<String> =
            Vec::from_iter(args.loads.as_ref().map(|list| format!("{LOAD}={list}")));
        lists.extend(args.vary.iter().cloned());
        if lists.is_empty() {
            lists.push(default_list(design, args.patterns.is_some())?);
        }
        lists.extend(
            args.patterns
                .as_ref()
                .map(|list| format!("sim.pattern={list}")),
        );
        lists.extend(
            args.seeds
                .map(|count| format!("{SEED}={}", (1..=count).join(","))),
        );

        let keys: Vec<Varied> = lists.iter().map(|list| Varied::parse(list)).try_collect()?;
        let repeated: String = keys
            .iter()
            .map(|varied| &varied.key)
            .duplicates()
            .join("`, `");
        ensure!(
            repeated.is_empty(),
            "`{repeated}` is varied twice: give its values in one list"
        );
        let runs: usize = keys
            .iter()
            .fold(1, |runs, varied| varied.values.len().saturating_mul(runs));
        ensure!(
            runs <= MAX_RUNS,
            "these lists make {runs} runs, and a sweep allows {MAX_RUNS}: shorten one"
        );
        Ok(Self(keys))
    }

    /// Each run's value for every key.
    pub fn points(&self) -> Vec<Vec<&str>> {
        let slowest_first = self
            .0
            .iter()
            .rev()
            .map(|varied| varied.values.iter().map(String::as_str));
        let points = slowest_first.multi_cartesian_product();
        points.update(|point| point.reverse()).collect()
    }

    /// A point as `--set` arguments.
    pub fn overrides(&self, point: &[&str]) -> impl Iterator<Item = String> {
        (self.0.iter().zip(point)).map(|(varied, value)| format!("{}={value}", varied.key))
    }
}

/// Loads where frames flow, and error ratios for a tester.
fn default_list(design: &Design, replaces_pattern: bool) -> Result<String> {
    let Some(traffic) = design.core.traffic() else {
        return Ok("cable.ber=1e-6,1e-5,1e-4,1e-3".to_owned());
    };
    ensure!(
        replaces_pattern || !matches!(traffic.pattern, Pattern::Trace(_)),
        "a trace has no load to vary: name another key with `--vary`, or give `--patterns`"
    );
    Ok(format!("{LOAD}=0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,1"))
}

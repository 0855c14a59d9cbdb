//! Reads the tables in which the wrappers list a primitive's ports and attributes.
//!
//! Entries are parted by white space. In a name, `x` stands for both `T` and `R`.

use linkloom_verilog::assembly::{Assembly, BlackBox, Tap};

/// Each `NAME` or `NAME<separator>rest`.
fn entries(table: &str, separator: char) -> Vec<(String, Option<&str>)> {
    let mut found: Vec<(String, Option<&str>)> = Vec::new();
    for entry in table.split_whitespace() {
        let (name, rest) = match entry.split_once(separator) {
            Some((name, rest)) => (name, Some(rest)),
            None => (entry, None),
        };
        found.push((name.replace('x', "T"), rest));
        found.extend(name.contains('x').then(|| (name.replace('x', "R"), rest)));
    }
    found
}

/// `NAME` is one bit, and `NAME:8` is eight.
fn ports(table: &str) -> impl Iterator<Item = (String, usize)> {
    let width = |bits: &str| bits.parse().expect("a width is a number");
    let entries = entries(table, ':').into_iter();
    entries.map(move |(name, bits)| (name, bits.map_or(1, width)))
}

pub fn primitive(module: &str, outputs: &str) -> BlackBox {
    BlackBox {
        outputs: ports(outputs).collect(),
        ..BlackBox::new(module, &[])
    }
}

/// Sets each `NAME=value`. A value that is neither a decimal nor a sized number is a string.
pub fn set(primitive: &mut BlackBox, table: &str) {
    for (name, value) in entries(table, '=') {
        let value: &str = value.expect("an attribute has a value");
        match value.contains('\'') || value.parse::<u32>().is_ok() {
            true => primitive.set(&name, value),
            false => primitive.set(&name, format!("\"{value}\"")),
        }
    }
}

/// Gives each `NAME` the same value.
pub fn set_all(primitive: &mut BlackBox, names: &str, value: &str) {
    for name in names.split_whitespace() {
        set(primitive, &format!("{name}={value}"));
    }
}

/// Ties every bit of these inputs of the instance `gt`.
pub fn tie(assembly: &mut Assembly, table: &str, is_high: bool) {
    for (name, width) in ports(table) {
        let zeros: Tap = Tap::constant(width, 0);
        let value: Tap = if is_high { zeros.inverted() } else { zeros };
        assembly.drive(&format!("gt.{name}"), &value);
    }
}

/// Drives inputs of the instance `gt`.
pub fn feed(assembly: &mut Assembly, inputs: &[(&str, &Tap)]) {
    for (names, value) in inputs {
        for (name, _) in ports(names) {
            assembly.drive(&format!("gt.{name}"), value);
        }
    }
}

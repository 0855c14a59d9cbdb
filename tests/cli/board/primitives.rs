//! The vendors' primitives as Yosys declares them, against which our instances are checked.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use super::{ROOT, yosys};
use crate::sandbox::Sandbox;

pub fn stand_in_file(name: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/tests/stand_ins/{name}")).unwrap()
}

pub static DECLARED: LazyLock<Value> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    sandbox.write("gt.v", stand_in_file("GT_CUSTOM.ports.v"));
    let files = "+/xilinx/cells_sim.v +/xilinx/cells_xtra.v +/lattice/cells_bb_ecp5.v gt.v";
    let mut modules = yosys(
        &sandbox,
        &format!("read_verilog -lib -nowb -nooverwrite {files}"),
    );
    // GT11 is GT11_CUSTOM with a bus between the halves of a tile, and one more attribute.
    let mut gt11 = modules["GT11_CUSTOM"].clone();
    gt11["ports"]["COMBUSIN"] = json!({"direction": "input", "bits": vec![0; 16]});
    gt11["ports"]["COMBUSOUT"] = json!({"direction": "output", "bits": vec![0; 16]});
    gt11["parameter_default_values"]["POWER_ENABLE"] = "TRUE".into();
    modules["GT11"] = gt11;
    modules
});

pub fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flat_map(Map::iter)
}

fn width(bits: &Value) -> usize {
    bits.as_array().unwrap().len()
}

/// The bits of a number, or `None` for a string.
fn number_bits(value: &Value) -> Option<usize> {
    let text = value.as_str().unwrap();
    text.bytes()
        .all(|c| c == b'0' || c == b'1')
        .then_some(text.len())
}

/// What is wrong with one instance of a primitive.
pub fn faults(cell: &Value) -> Vec<String> {
    let kind = cell["type"].as_str().unwrap();
    let declared = &DECLARED[kind];
    let mut faults = Vec::new();
    for (name, bits) in fields(&cell["connections"]) {
        if declared["ports"][name]["bits"].as_array().map(Vec::len) != Some(width(bits)) {
            faults.push(format!("{kind} has no port {name} of {} bits", width(bits)));
        }
    }
    // nextpnr ties a DCUA's loose inputs low by itself.
    for (name, port) in fields(&declared["ports"]).filter(|_| kind != "DCUA") {
        if port["direction"] == "input" && cell["connections"][name].is_null() {
            faults.push(format!("{kind}'s input {name} is loose"));
        }
    }
    for (name, value) in fields(&cell["parameters"]) {
        let default = &declared["parameter_default_values"][name];
        let is_switch = |value: &Value| value == "TRUE" || value == "FALSE";
        if default.is_null()
            || number_bits(default) != number_bits(value)
            || is_switch(default) != is_switch(value)
        {
            faults.push(format!(
                "{kind}'s {name} is like {default}, and not {value}"
            ));
        }
    }
    faults
}

/// A module with the primitive's declared ports and attributes, around `body`.
pub fn stand_in(kind: &str, body: &str) -> String {
    let declared = &DECLARED[kind];
    let ports: Vec<_> = fields(&declared["ports"])
        .map(|(name, port)| {
            let direction = port["direction"].as_str().unwrap();
            format!("{direction} wire [{}:0] {name}", width(&port["bits"]) - 1)
        })
        .collect();
    let mut text = format!(
        "`timescale 1ps / 1fs\nmodule {kind} (\n{}\n);\n",
        ports.join(",\n")
    );
    for (name, value) in fields(&declared["parameter_default_values"]) {
        text += &match number_bits(value) {
            Some(bits) => format!("parameter {name} = {bits}'b{};\n", value.as_str().unwrap()),
            None => format!("parameter {name} = {value};\n"),
        };
    }
    format!("{text}{body}\nendmodule\n")
}

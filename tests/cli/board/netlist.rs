//! Constraints and primitives, checked against the netlist that Yosys reads.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::primitives::{DECLARED, faults, fields};
use super::{BOARDS, design, example, generate, sources, yosys};
use crate::sandbox::Sandbox;

/// What a UCF, XDC or LPF file says, read from its text.
#[derive(Default, Debug)]
struct Constraints {
    pins: Vec<(String, String)>,
    /// Every port, net, instance and pin that is named, with `.` between levels.
    named: BTreeSet<String>,
    /// Each clock's name, and where it is defined.
    clocks: BTreeMap<String, String>,
    crossings: BTreeSet<(String, String)>,
}

impl Constraints {
    fn read(text: &str) -> Self {
        let mut it = Constraints::default();
        for line in text.lines() {
            let line = line.replace('/', ".");
            let words: Vec<_> = line
                .split(|c| " \";[]{}|=:".contains(c))
                .filter(|word| !word.is_empty())
                .collect();
            let pair = |a: &str, b: &str| (a.to_owned(), b.to_owned());
            match words[..] {
                ["NET", port, "LOC", pin, ..]
                | ["LOCATE", "COMP", port, "SITE", pin]
                | [
                    "set_property",
                    "-dict",
                    "PACKAGE_PIN",
                    pin,
                    ..,
                    "get_ports",
                    port,
                ] => it.pins.push(pair(port, pin)),
                ["NET", net, "TNM_NET", name]
                | ["create_clock", "-name", name, "-period", _, _, net]
                | ["FREQUENCY", _, net @ name, _, "MHZ"] => it.clocks.extend([pair(name, net)]),
                [
                    "TIMESPEC",
                    _,
                    "FROM",
                    from,
                    "TO",
                    to,
                    _,
                    "ns",
                    "DATAPATHONLY",
                ]
                | [
                    "set_max_delay",
                    "-datapath_only",
                    _,
                    "-from",
                    _,
                    from,
                    "-to",
                    _,
                    to,
                ]
                | ["#", from, "to", to, _, "ns"] => it.crossings.extend([pair(from, to)]),
                ["INST", name, "LOC", _]
                | ["IOBUF", "PORT", name, ..]
                | ["set_false_path", _, "get_ports", name] => {
                    it.named.insert(name.into());
                }
                ["TIMESPEC", _, "PERIOD", name, ..] => {
                    assert!(it.clocks.contains_key(name), "{line}")
                }
                [] | ["#", ..] | ["set_property", _, _, "current_design"] => {}
                _ => panic!("an unknown constraint: {line}"),
            }
        }
        it.named.extend(it.clocks.values().cloned());
        it
    }
}

/// A flattened design, before it is mapped.
struct Netlist<'a> {
    module: &'a Value,
    drivers: BTreeMap<u64, &'a Value>,
}

fn bits(signal: &Value) -> impl Iterator<Item = u64> {
    signal
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_u64)
}

fn ports<'a>(cell: &'a Value, direction: &'a str) -> impl Iterator<Item = u64> {
    let declared = &DECLARED[cell["type"].as_str().unwrap()]["ports"];
    let facing = move |name: &str| {
        cell["port_directions"][name] == direction || declared[name]["direction"] == direction
    };
    fields(&cell["connections"])
        .filter(move |(name, _)| facing(name))
        .flat_map(|(_, signal)| bits(signal))
}

impl<'a> Netlist<'a> {
    fn new(module: &'a Value) -> Self {
        let cells = fields(&module["cells"]).map(|(_, cell)| cell);
        let drivers = cells.flat_map(|cell| ports(cell, "output").map(move |bit| (bit, cell)));
        Netlist {
            module,
            drivers: drivers.collect(),
        }
    }

    /// The signal of a net or of a primitive's pin.
    fn signal(&self, name: &str) -> Option<u64> {
        let (cell, pin) = name.rsplit_once('.').unwrap_or_default();
        let signals = [
            &self.module["netnames"][name]["bits"],
            &self.module["cells"][cell]["connections"][pin],
        ];
        signals.into_iter().flat_map(bits).next()
    }

    /// Back through clock buffers.
    fn source(&self, bit: u64) -> u64 {
        match self.drivers.get(&bit) {
            Some(cell) if cell["type"].as_str().unwrap().contains("BUFG") => {
                self.source(bits(&cell["connections"]["I"]).next().unwrap())
            }
            _ => bit,
        }
    }

    fn clock_of(&self, cell: &Value) -> Option<u64> {
        let is_read = cell["type"].as_str().unwrap().starts_with("$memrd");
        let writes = |other: &&Value| {
            other["type"] == "$memwr_v2"
                && other["parameters"]["MEMID"] == cell["parameters"]["MEMID"]
        };
        let clocked = match is_read {
            true => fields(&self.module["cells"])
                .map(|(_, other)| other)
                .find(writes)?,
            false => cell,
        };
        bits(&clocked["connections"]["CLK"])
            .next()
            .map(|bit| self.source(bit))
    }

    /// Each clock, with the clocks of the registers and memories that feed its own.
    fn paths(&self) -> BTreeMap<u64, BTreeSet<u64>> {
        let mut inputs: BTreeMap<u64, Vec<u64>> = BTreeMap::new();
        for (_, cell) in fields(&self.module["cells"]) {
            if let Some(clock) = bits(&cell["connections"]["CLK"]).next() {
                let data = ports(cell, "input").filter(|&bit| bit != clock);
                inputs.entry(self.source(clock)).or_default().extend(data);
            }
        }
        let launchers = |mut pending: Vec<u64>| {
            let (mut seen, mut found) = (BTreeSet::new(), BTreeSet::new());
            while let Some(bit) = pending.pop() {
                let Some(&cell) = self.drivers.get(&bit) else {
                    continue;
                };
                let kind = cell["type"].as_str().unwrap();
                if seen.insert(cell as *const Value) && kind.starts_with('$') {
                    found.extend(self.clock_of(cell));
                    pending.extend(ports(cell, "input").filter(|_| kind != "$dff"));
                }
            }
            found
        };
        inputs
            .into_iter()
            .map(|(clock, bits)| (clock, launchers(bits)))
            .collect()
    }
}

/// Returns how many pairs of clocks have a path between them.
fn check(board: &str, design: &str) -> usize {
    let sandbox = Sandbox::new();
    let manifest = generate(&sandbox, board, design);
    let (top, files) = (
        format!("{board}__board"),
        sources(board, &manifest).join(" "),
    );
    let script =
        format!("read_verilog {files}; hierarchy -top {top}; proc -noopt; flatten; opt_clean");
    let modules = yosys(&sandbox, &script);
    let (module, netlist) = (&modules[&top], Netlist::new(&modules[&top]));
    let file = format!(
        "{board}/{}",
        manifest["board"]["constraints"].as_str().unwrap()
    );
    let constraints = Constraints::read(&sandbox.read(&file));

    let cells = fields(&module["cells"]).map(|(_, cell)| cell);
    let primitives: Vec<_> = cells
        .filter(|cell| !cell["type"].as_str().unwrap().starts_with('$'))
        .collect();
    assert!(primitives.len() >= 2, "{board} has no transceiver");
    assert_eq!(
        primitives.into_iter().flat_map(faults).collect::<Vec<_>>(),
        [""; 0]
    );

    let (mut located, mut pins): (Vec<_>, Vec<_>) = constraints.pins.iter().cloned().unzip();
    located.sort();
    let mut all_ports: Vec<_> = fields(&module["ports"])
        .map(|(name, _)| name.clone())
        .collect();
    all_ports.sort();
    assert_eq!(located, all_ports, "{board}: each port has one pin");
    assert!(fields(&module["ports"]).all(|(_, port)| port["bits"].as_array().unwrap().len() == 1));
    pins.sort();
    assert!(
        pins.windows(2).all(|two| two[0] != two[1]),
        "{board}: {pins:?}"
    );
    for name in &constraints.named {
        let is_whole = ["netnames", "cells"]
            .iter()
            .any(|kind| !module[kind][name].is_null());
        assert!(
            is_whole || netlist.signal(name).is_some(),
            "{board} has no {name}"
        );
    }

    for port in ["uart_rx", "uart_tx"] {
        assert_eq!(
            netlist.signal(port),
            netlist.signal(&format!("u_core.{port}"))
        );
    }

    let defined = constraints.clocks.iter();
    let names: BTreeMap<_, _> = defined
        .map(|(name, at)| (netlist.source(netlist.signal(at).unwrap()), name))
        .collect();
    let mut crossings = 0;
    for (to, launchers) in netlist.paths() {
        assert!(names.contains_key(&to), "{board}: a clock has no period");
        for from in launchers.into_iter().filter(|&from| from != to) {
            let pair = (names[&from].clone(), names[&to].clone());
            assert!(
                constraints.crossings.contains(&pair),
                "{board}: {pair:?} has no limit"
            );
            crossings += 1;
        }
    }
    for (from, to) in &constraints.crossings {
        assert!(constraints.clocks.contains_key(from) && constraints.clocks.contains_key(to));
    }
    crossings
}

#[test]
fn each_examples_primitives_pins_clocks_and_crossings_are_sound() {
    // Both ways between the oscillator and the word clock, and then the recovered clocks.
    for (board, crossings) in BOARDS.into_iter().zip([2 + 6, 2, 2, 2 + 3]) {
        // Smaller buffers and tables are quicker to read, and move no pin or clock.
        let small = example(board).replace(
            "[network]",
            "[control]\ntester = false\n[network]\nmtu = 16",
        );
        let small = small.replace("[link]", "[link]\nphy_latency = 0");
        assert_eq!(check(board, &small), crossings, "{board}");
    }
}

#[test]
fn raw_testers_the_soft_pcs_and_wide_lanes_are_constrained_too() {
    let bert = "core = 'bert'\nbert = { channels = 2, mode = 'raw', patterns = 'prbs7' }";
    assert_eq!(check("kc705", &design("kc705", bert)), 2 + 2 * 2);
    let bonded = "core = 'aurora'\ncontrol.enabled = false\nlink.lanes = 2\nlink.bytes = 4\n";
    assert_eq!(
        check(
            "kc705",
            &design("kc705", &format!("{bonded}link.pcs = 'soft'"))
        ),
        2 + 2 * 3
    );
    assert_eq!(check("ml410", &design("ml410", bonded)), 2);
}

#[test]
fn the_check_of_primitives_finds_wrong_ports_and_attributes() {
    let cell = serde_json::json!({
        "type": "IBUFDS_GTE2",
        "connections": {"I": [2, 3], "IB": [4], "OUT": [5]},
        "parameters": {"CLKCM_CFG": "1", "SPEED": "FAST"},
    });
    assert_eq!(faults(&cell).len(), 5, "{:?}", faults(&cell));
}

#[test]
fn each_xilinx_top_level_synthesises_for_its_family() {
    for (board, family, primitive, count) in [
        ("ml310", "xc2vp", "GT_CUSTOM", 1),
        ("ml410", "xc4v", "GT11", 16),
        ("kc705", "xc7", "GTXE2_CHANNEL", 1),
    ] {
        let sandbox = Sandbox::new();
        let manifest = generate(
            &sandbox,
            board,
            &design(board, "core = 'aurora'\ncontrol.enabled = false"),
        );
        // Yosys declares neither of the first two.
        let declared = ["GT_CUSTOM", "GT11"].map(|kind| super::primitives::stand_in(kind, ""));
        sandbox.write("declared.v", declared.concat());
        let script = format!(
            "read_verilog -lib declared.v; read_verilog {}; \
             synth_xilinx -flatten -noiopad -family {family} -top {board}__board; check -assert; \
             select -assert-count {count} t:{primitive}; design -reset",
            sources(board, &manifest).join(" ")
        );
        yosys(&sandbox, &script);
    }
}

#[test]
fn every_core_generates_for_every_board_and_passes_lint() {
    let sandbox = Sandbox::new();
    let kinds = [
        "GT_CUSTOM",
        "GT11",
        "GT11CLK_MGT",
        "GTXE2_CHANNEL",
        "IBUFDS_GTE2",
        "DCUA",
        "EXTREFB",
        "IBUFG",
        "IBUFGDS",
        "BUFG",
    ];
    let declared = kinds
        .map(|kind| super::primitives::stand_in(kind, ""))
        .concat();
    sandbox.write("declared.v", declared);
    // We leave a primitive's unused outputs open, and these declarations have no bodies.
    let waivers = "`verilator_config\nlint_off -file \"declared.v\"\nlint_off -rule PINMISSING\n";
    sandbox.write("waivers.vlt", waivers);
    let cores = [
        "core = 'aurora'\nlink.nfc = true\nlink.ufc = true\ncontrol = { bus = 'axi', bus_mhz = 100 }",
        "core = 'bert'\nbert = { channels = 1, patterns = 'prbs7' }",
    ];
    for board in BOARDS {
        let timed =
            format!("name = '{board}'\nboard = '{board}'\ncore = 'router'\nrouter.ports = 2");
        for text in cores
            .map(|core| design(board, core))
            .into_iter()
            .chain([timed])
        {
            let manifest = generate(&sandbox, board, &text);
            let mut lint = super::tool(&sandbox, linkloom_tools::Tool::Verilator);
            lint.args([
                "--lint-only",
                "-Wall",
                "--top-module",
                &format!("{board}__board"),
            ]);
            lint.args(["waivers.vlt", "declared.v"])
                .args(sources(board, &manifest));
            linkloom_tools::run(&mut lint).unwrap_or_else(|error| panic!("{text}\n{error}"));
        }
    }
}

//! The files for software, each read by a tool that is not ours.

use std::collections::BTreeSet;
use std::fs;

use linkloom_tools::{Tool, run};

use super::{LINK, RING, cc, generated, python};

#[test]
fn a_c_compiler_and_systemrdl_compiler_agree_on_every_field() {
    let bert = "name = 'Net'\ncore = 'bert'\ncontrol.bus = 'axi'";
    for design in [RING, &format!("{LINK}control.bus = 'axi'"), bert] {
        let sandbox = generated(design);
        let page = sandbox.read("out/registers/Net.md");
        let mut checks = String::from("#include \"Net_registers.h\"\n");
        let fields = python(&sandbox, "rdl/list_fields.py", &["out/registers/Net.rdl"]);
        for line in fields.lines() {
            let [name, index, field, address, mask] = line.split(',').collect::<Vec<_>>()[..]
            else {
                panic!("{line}");
            };
            // C names a counter once, where SystemRDL names its halves.
            let (name, past) = match name.rsplit_once('_').unwrap() {
                (counter, "LOW") if !name.contains("SUM") => (counter, 0),
                (counter, "HIGH") if !name.contains("SUM") => (counter, 4),
                _ => (name, 0),
            };
            checks += &format!("_Static_assert(NET_{name}{index} + {past} == {address}, \"\");\n");
            assert!(
                page.contains(&format!("| **{}** |", name.split_once('_').unwrap().1)),
                "{name}"
            );
            if field != "VALUE" {
                checks += &format!(
                    "_Static_assert(NET_PUT(NET_{name}_{field}, ~0u) == {mask}u, \"\");\n"
                );
                checks +=
                    &format!("_Static_assert(NET_GET(NET_{name}_{field}, {mask}u) % 2, \"\");\n");
                assert!(page.contains(&format!("| {field} |")), "{field}");
            }
        }
        assert!(fields.lines().count() > 50);
        sandbox.write("checks.c", checks);
        run(cc(&sandbox).args(["-std=c11", "-c", "checks.c"])).unwrap();
        // EDK's compiler is of this age.
        run(cc(&sandbox).args([
            "-std=c89",
            "-Wconversion",
            "-c",
            "out/software/Net_driver.c",
        ]))
        .unwrap();
    }
}

#[test]
fn only_what_the_design_can_use_is_written() {
    let folders = |settings: &str| {
        let files = generated(&format!("{LINK}{settings}")).snapshot("out");
        let others = files
            .into_keys()
            .filter(|it| !it.starts_with("rtl/") && it != "manifest.json" && it != "Net.core");
        others.collect::<Vec<_>>()
    };
    assert_eq!(folders(""), [""; 0]);
    assert_eq!(
        folders("control.uart = true"),
        [
            "registers/Net.md",
            "registers/Net.rdl",
            "software/Net_registers.h"
        ]
    );
}

#[test]
fn the_mpd_describes_the_pcore_that_yosys_reads() {
    for bus in ["plb34", "plb46"] {
        let sandbox = generated(&format!("{LINK}control.bus = '{bus}'"));
        let listed = sandbox.manifest("out")["files"].to_string();
        assert!(!listed.contains("edk"), "{listed}");
        let root = "out/edk/pcores/net_pcore_v1_00_a";
        let mut yosys = Tool::Yosys.find().unwrap().command();
        let script =
            format!("read_verilog -lib {root}/hdl/verilog/net_pcore.v; write_json pcore.json");
        run(yosys
            .current_dir(sandbox.path(""))
            .args(["-q", "-p", &script]))
        .unwrap();
        let netlist: serde_json::Value = serde_json::from_str(&sandbox.read("pcore.json")).unwrap();
        let module = &netlist["modules"]["net_pcore"];

        let mpd = sandbox.read(&format!("{root}/data/net_pcore_v2_1_0.mpd"));
        let declared = |keyword: &str| -> BTreeSet<String> {
            let lines = mpd.lines().filter_map(|line| line.strip_prefix(keyword));
            let summary = |line: &str| {
                format!(
                    "{} {}",
                    line.split(' ').next().unwrap(),
                    line.contains("DIR = O")
                )
            };
            lines.map(summary).collect()
        };
        let found = |key: &str| -> BTreeSet<String> {
            let entries = module[key].as_object().unwrap().iter();
            entries
                .map(|(name, it)| format!("{name} {}", it["direction"] == "output"))
                .collect()
        };
        assert_eq!(declared("PORT "), found("ports"));
        assert_eq!(declared("PARAMETER "), found("parameter_default_values"));
        assert!(mpd.contains("PORT irq = \"\", DIR = O, SIGIS = INTERRUPT"));

        // As libgen does.
        let sources = "bsp/libsrc/driver/src";
        for (file, text) in sandbox.snapshot("out/edk/drivers/net_pcore_v1_00_a/src") {
            sandbox.write(&format!("{sources}/{file}"), text);
        }
        for folder in ["bsp/lib", "bsp/include"] {
            fs::create_dir(sandbox.path(folder)).unwrap();
        }
        let mut make = Tool::Make.find().unwrap().command();
        run(make.current_dir(sandbox.path(sources)).args([
            "include",
            "libs",
            "COMPILER=cc",
            "ARCHIVER=ar",
        ]))
        .unwrap();
        assert!(
            sandbox.path("bsp/lib/libxil.a").exists()
                && sandbox.path("bsp/include/Net_driver.h").exists()
        );
    }
}

//! The keys of remote memory, and the commands on its designs.

use linkloom::circuit::build_rtl;
use linkloom_sim::verilator::lint;

use super::rig::{BARE, design, example};
use crate::sandbox::Sandbox;

fn sandbox(file: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("net.toml", std::fs::read(example(file)).unwrap());
    sandbox
}

#[test]
fn the_examples_check_and_pass_their_simulations() {
    for file in ["htoe.toml", "virtual-dimm.toml"] {
        let sandbox = sandbox(file);
        let text = sandbox.run("check net.toml").succeeds();
        assert!(
            text.contains("02:4C:4C:00:00:01") && !text.contains("warning"),
            "{text}"
        );
        let report = sandbox
            .run("sim net.toml --json --set sim.requests=300")
            .json();
        assert_eq!(report["sent"], report["delivered"]);
    }
}

#[test]
fn a_design_that_maps_nothing_is_simulated_with_a_map_of_its_own() {
    let settings = BARE.replace(' ', " --set ");
    let text = sandbox("virtual-dimm.toml")
        .run(&format!("sim net.toml --set {settings}"))
        .succeeds();
    assert!(
        text.contains("wrote its own") && text.contains("4000 completed"),
        "{text}"
    );
}

#[test]
fn every_size_lints_clean() {
    for settings in [
        "",
        BARE,
        "htoe.peers=3 htoe.ethernet=stream memory.buffers=16 memory.window_slots=1 control.bus=axi",
        "htoe.peers=64 memory.dead_us=2000 memory.buffers=256 memory.host=hypertransport",
    ] {
        lint(&build_rtl(&design("virtual-dimm.toml", settings)).unwrap()).unwrap();
    }
}

#[test]
fn a_node_has_remote_memory_beside_adaptive_routing() {
    lint(&build_rtl(&design("shared-memory.toml", "network.routing=adaptive")).unwrap()).unwrap();
}

#[test]
fn bad_settings_are_refused_by_name() {
    let sandbox = sandbox("virtual-dimm.toml");
    let window = |rest: &str| format!("memory.windows=[{{node=0,local=0x10000,{rest}}}]");
    for (setting, phrase) in [
        ("htoe.peers=65".into(), "from 1 to 64"),
("memory.exports=[{node=1,base=0,size=8192,to=[0]},{node=1,base=4096,size=4096,to=[0],read_only=true}]".into(), "read-only export inside a writable one"),
        ("htoe.nodes=3".into(), "write `peers = 2`"),
        (
            "htoe.macs=['02:00:00:00:00:01','02-00-00-00-00-01']".into(),
            "twice",
        ),
        (
            "htoe.macs=['01:00:00:00:00:01','02:00:00:00:00:02']".into(),
            "no station's",
        ),
        (
            "htoe.macs=['02:00:00:00:00:01']".into(),
            "1 addresses for 2 nodes",
        ),
        ("memory.dead_us=30".into(), "write at least 80"),
        ("switch.delay=9000".into(), "frame_life_us"),
        (
            "sim.faults=[{at=0,action='warm',node=1,peer=1}]".into(),
            "to itself",
        ),
        (window("size=5000,global=0x10000000000"), "a power of two"),
        (
            window("size='1MiB',global=0x10000000000"),
            "no multiple of its size",
        ),
        (window("size='4k',global=0"), "its own memory"),
        (window("size='4k',global=0x20000000000"), "to 0x1ffffffffff"),
        (window("size='4k',global=0x10000000000,sise=1"), "`size`"),
        (
            "memory.exports=[{node=1,base=0,size=4096}]".into(),
            "an export without `to`",
        ),
        (
            window(
                "size='64k',global=0x10000000000},{node=0,local=0x11000,size=4096,global=0x10000000000",
            ),
            "two windows at 0x11000",
        ),
    ] {
        sandbox
            .run(&format!("check net.toml --set {setting}"))
            .is_refused(&[phrase]);
    }
    let text = sandbox
        .run("check net.toml --set memory.exports=[{node=1,base=0xc0000000,size=4096,to=[0]}]")
        .succeeds();
    assert!(text.contains("node 1 does not export"), "{text}");
    Sandbox::new()
        .run("sim net.toml --pcap x.pcap")
        .is_refused(&["htoe"]);
}

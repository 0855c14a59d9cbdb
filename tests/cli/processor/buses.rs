//! Each bus, in Icarus, under masters written in Python.

use super::{LINK, generated, python};
use crate::sandbox::Sandbox;

fn drive(settings: &str, parameters: &[&str], tests: usize) {
    let sandbox = generated(&format!("{LINK}{settings}"));
    let log = python(
        &sandbox,
        "cocotb/bus_client.py",
        &[&["out"], parameters].concat(),
    );
    assert!(log.contains(&format!("PASS={tests} FAIL=0")), "{log}");
}

#[test]
fn cocotbext_axi_drives_axi4_lite() {
    drive(
        "link = { lanes = 3, max_frame = 61 }\ncontrol = { bus = 'axi', bus_mhz = 250, traffic = true }",
        &[],
        4,
    );
}

#[test]
fn the_pcore_serves_plb_v34() {
    let link = "link = { bytes = 4, crc = true, nfc = 'immediate', max_frame = 61 }";
    drive(
        &format!("{link}\ncontrol.bus = 'plb34'"),
        &["C_PLB_NUM_MASTERS=5"],
        4,
    );
}

#[test]
fn the_pcore_serves_plb_v46() {
    drive("link.max_frame = 61\ncontrol.bus = 'plb46'", &[], 4);
    let alone = [
        "C_SPLB_DWIDTH=32",
        "C_SPLB_P2P=1",
        "C_SPLB_NUM_MASTERS=1",
        "C_SPLB_MID_WIDTH=1",
    ];
    drive("control = { bus = 'plb46', frames = false }", &alone, 2);
}

#[test]
fn keys_that_cannot_work_are_refused() {
    let sandbox = Sandbox::new();
    for (settings, phrase) in [
        ("control.bus_mhz = 100", "needs a processor's bus"),
        ("control = { bus = 'axi', bus_mhz = 0 }", "control.bus_mhz"),
        (
            "control.traffic = true\nlink.mode = 'streaming'",
            "carries a stream",
        ),
        ("control.bus = 'axi'\nlink.max_frame = 9000", "at most 8192"),
    ] {
        sandbox.write("net.toml", format!("{LINK}{settings}"));
        sandbox.run("check net.toml").is_refused(&[phrase]);
    }
    sandbox.write(
        "net.toml",
        format!("{LINK}control.bus = 'axi'\nlink.mode = 'streaming'"),
    );
    sandbox.run("generate net.toml -o out").succeeds();
}

#[test]
fn no_port_of_a_bus_can_name_the_design() {
    for bus in ["'axi', bus_mhz = 100", "'plb34'"] {
        let sandbox = generated(&format!(
            "{LINK}control = {{ bus = {bus}, traffic = true }}"
        ));
        for port in sandbox.manifest("out")["ports"].as_array().unwrap() {
            let name = port["name"].as_str().unwrap();
            sandbox
                .run(&format!("check net.toml --set name={name}"))
                .is_refused(&["has a port of that name"]);
        }
    }
}

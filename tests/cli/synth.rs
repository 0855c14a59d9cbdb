//! `linkloom synth`, and the measuring behind it on a circuit whose area is known.

use linkloom::measure::{Family, Method, measure};
use linkloom_verilog::{Direction, Port, Rtl, SourceFile};

use crate::sandbox::{Run, Sandbox};

/// Eight flip-flops, one 4-input function and a 16-bit memory with two ports. `copy` repeats `q`,
/// so a harness that let synthesis fold the outputs together would cancel the flip-flops.
const KNOWN: &str = "
module known (input clk, input [7:0] d, output reg [7:0] q, output [7:0] copy, output all, output stored);
    reg memory [0:15];
    always @(posedge clk) begin
        q <= d;
        memory[d[3:0]] <= d[7];
    end
    assign copy = q;
    assign all = &d[3:0];
    assign stored = memory[d[7:4]];
endmodule";

fn known_rtl(text: &str) -> Rtl {
    let ports = [
        ("clk", Direction::Input, 1),
        ("d", Direction::Input, 8),
        ("q", Direction::Output, 8),
        ("copy", Direction::Output, 8),
        ("all", Direction::Output, 1),
        ("stored", Direction::Output, 1),
    ];
    let port = |(name, direction, width): (&str, _, _)| Port {
        name: name.into(),
        direction,
        width,
    };
    Rtl {
        top: "known".into(),
        ports: ports.map(port).into(),
        files: vec![SourceFile {
            name: "known.v".into(),
            text: text.into(),
        }],
    }
}

#[test]
fn a_known_circuit_has_its_known_area_in_every_family() {
    for (family, memory_luts) in [
        (Family::Xc2vp, 2),
        (Family::Xc4v, 2),
        (Family::Xc7, 4),
        (Family::Ecp5, 6),
    ] {
        let mut method = Method::new(family);
        method.seeds = 0;
        let area = measure(&known_rtl(KNOWN), &method).unwrap().area;
        let found = (area.luts, area.memory_luts, area.flip_flops);
        assert_eq!(found, (memory_luts + 1, memory_luts, 8), "{area:?}");
    }
}

#[test]
fn a_tools_own_complaint_is_passed_on() {
    let error = measure(&known_rtl("module ("), &Method::new(Family::Xc7)).unwrap_err();
    assert!(error.to_string().contains("syntax error"), "{error}");
}

#[test]
fn a_name_cannot_add_to_the_script() {
    let mut rtl = known_rtl(KNOWN);
    rtl.top = "known; stat".into();
    let error = measure(&rtl, &Method::new(Family::Xc7)).unwrap_err();
    assert!(error.to_string().contains("not a plain name"), "{error}");
}

#[test]
fn deep_buffers_are_reported_as_block_ram() {
    let synth = "synth net.toml --json --set router.buffer=512";
    let report = Sandbox::new().run(synth).json();
    assert_eq!(report["family"], "xc7");
    assert_eq!(report["block_rams"], 3, "{report}");
    assert!(report["clock"].is_null());
}

#[test]
fn the_clock_is_the_median_of_three_seeds() {
    let sandbox = Sandbox::new();
    let synth = "synth net.toml --family ecp5 --json --set router.ports=2 --keep";
    let report = Run::of(sandbox.command(synth).arg("kept work")).json();

    let clock = &report["clock"];
    let mut each: Vec<f64> = serde_json::from_value(clock["mhz_by_seed"].clone()).unwrap();
    each.sort_by(f64::total_cmp);
    assert_eq!(each.len(), 3);
    assert_eq!(clock["mhz"], each[1]);

    let delay = |part: &str| clock["critical_path"][part].as_f64().unwrap();
    let period = delay("logic_ns") + delay("routing_ns");
    assert!((period - 1000.0 / each[1]).abs() < 0.05, "{clock}");
    let log = sandbox.read(&format!("kept work/seed{}.log", clock["median_seed"]));
    assert!(log.contains(&format!("{:.2} MHz", each[1])), "{log}");
}

#[test]
fn work_is_not_kept_among_the_users_files() {
    let run = Sandbox::new().run("synth net.toml --keep .");
    run.is_refused(&["could overwrite"]);
}

#[test]
fn options_of_the_ecp5_are_not_ignored_elsewhere() {
    let run = Sandbox::new().run("synth net.toml --seeds 5");
    run.is_refused(&["--family ecp5"]);
}

#[test]
fn the_reference_router_does_not_grow() {
    for (vcs, limit) in [(1, 1100), (2, 1300)] {
        let settings =
            format!("--set router.ports=8 --set router.keep=false --set router.vcs={vcs}");
        let report = Sandbox::new()
            .run(&format!("synth net.toml --json {settings}"))
            .json();
        assert!(report["luts"].as_u64().unwrap() <= limit, "{report}");
    }
}

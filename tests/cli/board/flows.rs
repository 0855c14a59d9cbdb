//! The build scripts and the FuseSoC core. ISE and Vivado are mocks, which check their arguments.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use linkloom_tools::{Tool, run};

use super::{BOARDS, design, example, generate, tool};
use crate::sandbox::{Run, Sandbox};

/// A script in the sandbox's `mocks`.
fn mock(sandbox: &Sandbox, name: &str, body: &str) {
    let path = format!("mocks/{name}");
    sandbox.write(&path, format!("#!/usr/bin/env bash\nset -eu\n{body}\n"));
    fs::set_permissions(sandbox.path(&path), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Finds mocks first, and then the real open tools.
fn build(sandbox: &Sandbox, folder: &str) -> Command {
    let real = Tool::Nextpnr.find().unwrap().path().with_file_name("");
    let path = format!("{}:{}", real.display(), std::env::var("PATH").unwrap());
    fs::create_dir_all(sandbox.path("mocks")).unwrap();
    // Through bash, since a file that another thread's child holds open cannot be executed.
    let mut command = Command::new("bash");
    command
        .arg(format!("{folder}/build.sh"))
        .current_dir(sandbox.path(""));
    command.env("LINKLOOM_TOOLS", "mocks").env("PATH", path);
    command
}

const NUMBERED: &str =
    "core = 'node'\nnode_id = 1\nrouter.ports = 2\nnetwork = { topology = 'ring', size = 3 }";

#[test]
fn the_ecpix5_example_becomes_a_bitstream_that_meets_timing() {
    let sandbox = Sandbox::new();
    generate(&sandbox, "ecpix5", &example("ecpix5"));
    let mode = fs::metadata(sandbox.path("ecpix5/build.sh"))
        .unwrap()
        .permissions()
        .mode();
    assert_ne!(mode & 0o100, 0);

    let printed = Run::of(build(&sandbox, "ecpix5").arg("1")).succeeds();

    assert_eq!(
        printed.matches("PASS at 125.00 MHz").count(),
        2,
        "{printed}"
    );
    assert_eq!(
        printed.matches("PASS at 100.00 MHz").count(),
        1,
        "{printed}"
    );
    let bitstream = fs::read(sandbox.path("ecpix5/ecpix5_node1.bit")).unwrap();
    assert!(
        bitstream
            .windows(4)
            .any(|word| word == [0xff, 0xff, 0xbd, 0xb3]),
        "no preamble"
    );
    let log = sandbox.read("ecpix5/work/ecpix5_node1/nextpnr.log");
    assert!(
        log.contains("constraining clock net 'word_clk'") && !log.contains("ignoring"),
        "{log}"
    );

    // The same report, had one path between clocks been too slow.
    let at = log.rfind("Max delay posedge").unwrap();
    let late = format!("{}Max delay posedge a -> posedge b: 8.01 ns\n", &log[..at]);
    sandbox.write("late.log", late);
    mock(&sandbox, "yosys", "");
    mock(&sandbox, "nextpnr-ecp5", "cp ../../../late.log nextpnr.log");
    Run::of(build(&sandbox, "ecpix5").arg("1")).exits(1, &["8.01 ns", "timing was missed"]);
    assert!(!sandbox.path("ecpix5/ecpix5_node1.bit").exists());
}

#[test]
fn a_core_without_links_is_timed_and_fails_at_a_clock_that_it_cannot_reach() {
    let sandbox = Sandbox::new();
    let design = "name = 'p'\ncore = 'prbs'\nboard = 'ecpix5'\nclock_mhz = 900\nprbs = { width = 8, pattern = 'prbs7' }";
    generate(&sandbox, "p", design);
    Run::of(build(&sandbox, "p").env("SEEDS", "1")).exits(1, &["FAIL at 900", "timing was missed"]);
    assert!(!sandbox.path("p/p.bit").exists());
}

#[test]
fn the_ise_script_runs_each_step_on_the_last_ones_output_and_fails_on_missed_timing() {
    let sandbox = Sandbox::new();
    generate(&sandbox, "my", &design("ml310", NUMBERED));
    fs::rename(sandbox.path("my"), sandbox.path("my folder's")).unwrap();
    let script = || build(&sandbox, "my folder's");
    Run::of(&mut script()).exits(2, &["cannot find xst"]);
    let xst = r#"grep -q '^-top ml310__board$' "$2"; cut -d'"' -f2 design.prj | xargs cat | grep -c '^module ml310__board'
        grep generics "$2" >design.ngc"#;
    mock(&sandbox, "xst", xst);
    mock(
        &sandbox,
        "ngdbuild",
        r#"[[ $2 == xc2vp30-ff896-6 && -s $6 ]]; cp "$7" "$8""#,
    );
    mock(
        &sandbox,
        "map",
        r#"cp "${@: -2:1}" "${@: -3:1}"; touch "${@: -1}""#,
    );
    mock(&sandbox, "par", r#"[[ -f $6 ]]; cp "$4" "$5""#);
    mock(
        &sandbox,
        "trce",
        r#"[[ -f $3 && -f $4 ]]; echo "$VERDICT" >"$6""#,
    );
    mock(&sandbox, "bitgen", r#"cp "$2" "${2%.ncd}.bit""#);

    Run::of(
        script()
            .arg("2")
            .env("VERDICT", "All constraints were met."),
    )
    .succeeds();
    assert!(
        sandbox
            .read("my folder's/ml310_node2.bit")
            .contains("NODE_ID=2")
    );
    Run::of(script().arg("2").env("VERDICT", "1 constraint not met."))
        .exits(1, &["timing was missed"]);
    assert!(!sandbox.path("my folder's/ml310_node2.bit").exists());
    Run::of(script().arg("3")).exits(2, &["from 0 to 2"]);
    mock(&sandbox, "map", "exit 1");
    Run::of(&mut script()).exits(1, &["map failed"]);
}

/// Vivado's commands, as far as the script and the constraints use them.
const VIVADO: &str = r#"
foreach name {set_msg_config opt_design place_design phys_opt_design route_design report_utilization
    report_cdc report_timing_summary set_property current_design get_ports get_pins get_clocks
    create_clock set_max_delay set_false_path} { proc $name args {} }
proc read_verilog files { foreach file $files { close [open $file] } }
proc read_xdc file { source $file }
proc synth_design args { set ::design $args }
proc get_timing_paths {check args} { return $check }
proc get_property {name check} { return [set ::env([string toupper [string trim $check -]])] }
proc write_bitstream {force file} { set out [open $file w]; puts $out $::design; close $out }
set script [lindex $argv 4]
set argv [lrange $argv 6 end]
source $script
"#;

#[test]
fn the_vivado_script_fails_on_negative_or_missing_slack() {
    let sandbox = Sandbox::new();
    generate(&sandbox, "k", &design("kc705", NUMBERED));
    sandbox.write("vivado.tcl", VIVADO);
    let tclsh = Tool::Tclsh.find().unwrap();
    mock(
        &sandbox,
        "vivado",
        &format!("exec {:?} ../../../vivado.tcl \"$@\"", tclsh.path()),
    );
    let with = |setup, hold| Run::of(build(&sandbox, "k").env("SETUP", setup).env("HOLD", hold));

    with("0.000", "0.031").succeeds();
    let expected = "-top kc705__board -part xc7k325tffg900-2 -generic NODE_ID=1\n";
    assert_eq!(sandbox.read("k/kc705_node1.bit"), expected);
    for (setup, hold) in [("-0.001", "0.031"), ("0.5", "-0.02"), ("", "")] {
        assert!(
            with(setup, hold)
                .exits(1, &["timing was missed"])
                .contains("slack")
        );
        assert!(!sandbox.path("k/kc705_node1.bit").exists());
    }
}

#[test]
fn fusesoc_sets_up_every_boards_project_and_shellcheck_passes_its_script() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.v", "module mine; endmodule");
    let fusesoc = |folder: &str, arguments: String| {
        let mut command = tool(&sandbox, Tool::Fusesoc);
        command
            .env("XDG_CACHE_HOME", sandbox.path("cache"))
            .env("XDG_DATA_HOME", sandbox.path("data"));
        run(command
            .args(["--cores-root", folder, "run", "--setup"])
            .args(arguments.split(' ')))
        .unwrap()
    };
    for (board, expected) in
        BOARDS
            .into_iter()
            .zip(["xc2vp30", "xc4vfx60", "xc7k325tffg900-2", "CABGA554"])
    {
        let node = "core = 'node'\nnode_id = 0\nrouter.ports = 1\nnetwork = { topology = 'full', size = 2 }";
        generate(
            &sandbox,
            board,
            &design(board, &format!("{node}\nuser_module = 'mine.v'")),
        );
        fusesoc(
            board,
            format!("--target board --work-root {board}_work {board} --NODE_ID 1"),
        );
        let project: String = sandbox
            .snapshot(&format!("{board}_work"))
            .into_iter()
            .filter(|(name, _)| !name.contains("src/") && !name.ends_with(".yml"))
            .map(|(_, text)| text)
            .collect();
        for word in [
            expected,
            &format!("{board}__board"),
            "mine.v",
            &format!("constraints/{board}."),
            "NODE_ID",
        ] {
            assert!(project.contains(word), "no {word} in:\n{project}");
        }
        run(tool(&sandbox, Tool::Shellcheck).arg(format!("{board}/build.sh"))).unwrap();
    }
    sandbox.run("generate net.toml -o plain").succeeds();
    fusesoc("plain", "--target lint net".into());

    // FuseSoC cannot read such a path, but build.sh can.
    sandbox.write("it's $(mine)/mine.v", "module mine; endmodule");
    let keys = "core = 'aurora'\nuser_module = \"it's $(mine)/mine.v\"";
    generate(&sandbox, "odd", &design("kc705", keys));
    fusesoc("odd", "--target lint kc705".into());
    mock(&sandbox, "vivado", "cp mine.v design.bit");
    Run::of(&mut build(&sandbox, "odd")).succeeds();
    assert_eq!(sandbox.read("odd/kc705.bit"), sandbox.read("mine.v"));
}

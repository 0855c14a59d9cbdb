//! Bad input gets exit status 2, with the file, the line and the mend. Untidy input is ordinary.

use crate::sandbox::{DESIGN, Sandbox};

/// Every command that reads a design refuses it the same way, and writes nothing.
#[track_caller]
fn assert_refused(design: &str, phrases: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.write("net.toml", design);
    for command in ["check", "generate", "sim", "synth"] {
        let run = sandbox.run_without_tools(&format!("{command} net.toml"));
        run.is_refused(phrases);
    }
    assert!(!sandbox.path("build").exists());
}

#[test]
fn a_value_of_the_wrong_type() {
    let phrases = ["net.toml:5:", "`router.ports`", "without quotes"];
    assert_refused(&DESIGN.replace('3', "\"8\""), &phrases);
}

#[test]
fn an_unknown_key() {
    let phrases = ["net.toml:6:", "`widht`", "did you mean `width`?"];
    assert_refused(&format!("{DESIGN}widht = 32"), &phrases);
}

#[test]
fn a_section_that_the_core_does_not_use() {
    let phrases = ["net.toml:6:", "no section `cable`", "remove it"];
    assert_refused(&format!("{DESIGN}[cable]\nber = 0.0"), &phrases);
}

#[test]
fn too_few_or_too_many_ports() {
    for ports in ["0", "10000"] {
        let phrases = ["net.toml:5:", "from 2 to 64"];
        assert_refused(&DESIGN.replace('3', ports), &phrases);
    }
}

#[test]
fn a_keyword_as_the_name() {
    for name in ["module", "interface", "TOP"] {
        let phrases = ["net.toml:1:", "keyword", "choose another"];
        assert_refused(&DESIGN.replace("net", name), &phrases);
    }
}

#[test]
fn a_name_that_is_a_path_or_code() {
    for name in ["../net", "net; shell ls", "net\\nendmodule", ""] {
        let phrases = ["net.toml:1:", "not a plain Verilog identifier"];
        assert_refused(&DESIGN.replace("net", name), &phrases);
    }
}

#[test]
fn the_name_of_any_port_of_the_top_module() {
    let sandbox = Sandbox::new();
    sandbox.run("generate net.toml -o out").succeeds();
    for port in sandbox.manifest("out")["ports"].as_array().unwrap() {
        let name = port["name"].as_str().unwrap();
        let run = sandbox.run(&format!("check net.toml --set name={name}"));
        run.is_refused(&["has a port of that name"]);
    }
}

#[test]
fn broken_toml() {
    let phrases = ["net.toml:6:", "not valid TOML"];
    assert_refused(&format!("{DESIGN}width 32"), &phrases);
}

#[test]
fn an_empty_file() {
    assert_refused("", &["net.toml", "`name` is missing", "`core` is missing"]);
}

#[test]
fn a_huge_file() {
    assert_refused(&"#".repeat(2 << 20), &["net.toml", "limit of 1 MiB"]);
}

#[test]
fn a_very_long_line_gets_a_short_message() {
    let sandbox = Sandbox::new();
    let line = format!("{}keep = '{}'", " ".repeat(70_000), "é".repeat(70_000));
    sandbox.write("net.toml", format!("{DESIGN}{line}"));
    let run = sandbox.run("check net.toml");
    assert!(run.stderr.len() < 2000, "{} bytes", run.stderr.len());
    run.is_refused(&["net.toml:6:", "true or false"]);
}

#[test]
fn a_missing_file() {
    let run = Sandbox::new().run("check gone.toml");
    run.is_refused(&["cannot read", "gone.toml"]);
}

#[test]
fn a_bad_override_is_named_beside_the_files_own_mistakes() {
    let sandbox = Sandbox::new();
    sandbox.write("net.toml", format!("{DESIGN}width = 12"));
    let run = sandbox.run("check net.toml --set router.vc=2");
    run.is_refused(&["--set router.vc=2", "`vcs`?", "net.toml:6:"]);
}

#[test]
fn a_missing_tool() {
    let run = Sandbox::new().run_without_tools("synth net.toml");
    run.is_refused(&["`yosys`", "scripts/setup"]);
}

#[test]
fn files_saved_on_windows_give_the_same_verilog() {
    let sandbox = Sandbox::new();
    sandbox.run("generate net.toml -o clean").succeeds();
    let text = format!("\u{feff}{}", DESIGN.replace('\n', "\r\n"));
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        sandbox.write("windows.toml", bytes);
        sandbox.run("generate windows.toml -o out").succeeds();
        assert_eq!(sandbox.snapshot("out"), sandbox.snapshot("clean"));
    }
}

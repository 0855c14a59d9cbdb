//! `linkloom generate`: what it writes, and what it must leave alone.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::sandbox::{LINKLOOM, Run, Sandbox};

const GENERATE: &str = "generate net.toml -o out";
const LARGER: &str = "generate net.toml -o out --set router.ports=5";
const RENAMED: &str = "generate net.toml -o out --set name=other";

fn generated() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(GENERATE).succeeds();
    sandbox
}

#[track_caller]
fn assert_refused_with_nothing_changed(sandbox: &Sandbox, arguments: &str, phrase: &str) {
    let before = sandbox.snapshot(".");
    sandbox.run(arguments).is_refused(&[phrase]);
    assert_eq!(sandbox.snapshot("."), before);
}

#[test]
fn the_manifest_describes_what_was_written_and_no_tool_is_needed() {
    let sandbox = Sandbox::new();
    sandbox.run_without_tools("generate net.toml").succeeds();

    let manifest = sandbox.manifest("build/net");
    assert_eq!(manifest["top"], "net");
    for port in [
        json!({"name": "clk", "direction": "input", "width": 1}),
        json!({"name": "s2_axis_tdest", "direction": "input", "width": 2}),
        json!({"name": "m2_axis_tdata", "direction": "output", "width": 16}),
    ] {
        let ports = manifest["ports"].as_array().unwrap();
        assert!(ports.contains(&port), "{port}");
    }
    let mut listed: Vec<String> = serde_json::from_value(manifest["files"].clone()).unwrap();
    listed.extend(["manifest.json".into(), "net.core".into()]);
    listed.sort();
    let written = sandbox.snapshot("build/net");
    assert!(written["rtl/net.v"].contains("module net"));
    assert_eq!(written.into_keys().collect::<Vec<_>>(), listed);
}

#[test]
fn output_is_the_same_from_any_folder_and_over_any_earlier_output() {
    let (first, second) = (generated(), Sandbox::new());
    let earlier = format!("{LARGER} --set router.vcs=2 --set router.buffer=512");
    second.run(&earlier).succeeds();
    let mut command = second.command("generate -o out --set sim.seed=9");
    Run::of(command.arg(second.path("net.toml"))).succeeds();
    assert_eq!(first.snapshot("out"), second.snapshot("out"));
}

#[test]
fn a_file_that_is_already_right_is_not_rewritten() {
    let sandbox = generated();
    let modified = || fs::metadata(sandbox.path("out/rtl/net.v"))?.modified();
    let before = modified().unwrap();
    sandbox.run(GENERATE).succeeds();
    assert_eq!(modified().unwrap(), before);
}

#[test]
fn stale_files_go_and_the_users_files_stay() {
    let sandbox = generated();
    sandbox
        .run("generate net.toml -o new --set name=other")
        .succeeds();
    for folder in ["out", "new"] {
        sandbox.write(&format!("{folder}/rtl/net__mine.v"), "// mine");
        sandbox.write(&format!("{folder}/notes.txt"), "mine");
    }
    let run = sandbox.run(RENAMED);
    run.exits(0, &["held the design `net`"]);
    assert_eq!(sandbox.snapshot("out"), sandbox.snapshot("new"));
}

#[test]
fn bad_input_leaves_the_previous_output_whole() {
    let arguments = format!("{GENERATE} --set router.ports=0");
    assert_refused_with_nothing_changed(&generated(), &arguments, "from 2 to 64");
}

#[test]
fn a_write_that_fails_leaves_the_previous_output_whole() {
    let sandbox = generated();
    let before = sandbox.snapshot(".");
    // A limit on file size stands in for a full disk.
    let script = format!("trap '' XFSZ; ulimit -f 4; exec \"$0\" {LARGER}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, LINKLOOM]);
    Run::of(shell.current_dir(sandbox.path("."))).is_refused(&["cannot write"]);
    assert_eq!(sandbox.snapshot("."), before);
}

#[test]
fn a_file_of_the_users_is_never_overwritten() {
    for (path, phrase) in [
        ("out/rtl/net.v", "out/rtl/net.v is not linkloom's"),
        ("out/manifest.json", "out/manifest.json is not linkloom's"),
        ("out/rtl/net.v/inside", "out/rtl/net.v is not a plain file"),
        ("out/rtl", "out/rtl is not a folder"),
        ("out", "cannot create the folder out"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(path, "{}");
        assert_refused_with_nothing_changed(&sandbox, GENERATE, phrase);
    }
}

#[test]
fn an_edited_file_is_neither_overwritten_nor_removed() {
    let sandbox = generated();
    let edited = sandbox.read("out/rtl/net.v") + "// my change\n";
    sandbox.write("out/rtl/net.v", &edited);

    assert_refused_with_nothing_changed(&sandbox, LARGER, "net.v has been edited");
    sandbox.run(RENAMED).exits(0, &["net.v is no longer part"]);
    assert_eq!(sandbox.read("out/rtl/net.v"), edited);
}

#[test]
fn deleted_files_and_converted_line_ends_are_not_edits() {
    let sandbox = generated();
    let original = sandbox.snapshot("out");
    for (path, text) in &original {
        sandbox.write(&format!("out/{path}"), text.replace('\n', "\r\n"));
    }
    fs::remove_file(sandbox.path("out/rtl/net.v")).unwrap();
    sandbox.run(GENERATE).succeeds();
    assert_eq!(sandbox.snapshot("out"), original);
}

#[test]
fn an_edited_manifest_is_not_trusted() {
    let sandbox = generated();
    let original = sandbox.manifest("out");
    let outside = sandbox.path("copy.v");
    for (path, phrase) in [
        ("../copy.v", "outside its folder"),
        (outside.to_str().unwrap(), "outside its folder"),
        ("copy.v", "manifest.json has been edited"),
    ] {
        sandbox.write(&format!("out/{path}"), sandbox.read("out/rtl/net.v"));
        let mut manifest = original.clone();
        manifest["files"].as_array_mut().unwrap().push(path.into());
        manifest["sha256"][path] = original["sha256"]["rtl/net.v"].clone();
        sandbox.write("out/manifest.json", manifest.to_string());
        assert_refused_with_nothing_changed(&sandbox, LARGER, phrase);
    }
}

#[test]
fn no_link_inside_the_folder_is_followed() {
    for path in ["out/rtl", "out/rtl/net.v", "out/manifest.json"] {
        let sandbox = generated();
        fs::rename(sandbox.path(path), sandbox.path("moved")).unwrap();
        symlink(sandbox.path("moved"), sandbox.path(path)).unwrap();
        let phrase = format!("{path} is a symbolic link");
        assert_refused_with_nothing_changed(&sandbox, LARGER, &phrase);
    }
}

#[test]
fn the_folder_itself_may_be_a_link() {
    let sandbox = generated();
    symlink("out", sandbox.path("link")).unwrap();
    sandbox
        .run("generate net.toml -o link --set name=other")
        .succeeds();
    assert_eq!(sandbox.manifest("out")["top"], "other");
}

#[test]
fn simultaneous_runs_leave_one_whole_design() {
    let sandbox = Sandbox::new();
    let named = |name: &str, folder| format!("generate net.toml -o {folder} --set name={name}");
    let children = ["a", "b", "c", "d", "e", "f"].map(|name| {
        let mut command = sandbox.command(&named(name, "out"));
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    });
    for child in children {
        assert!(child.unwrap().wait().unwrap().success());
    }
    let manifest = sandbox.manifest("out");
    let winner = manifest["top"].as_str().unwrap();
    sandbox.run(&named(winner, "alone")).succeeds();
    assert_eq!(sandbox.snapshot("out"), sandbox.snapshot("alone"));
}

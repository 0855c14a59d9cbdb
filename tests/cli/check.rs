//! `linkloom check`, and how every command finds its input and prints.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::sandbox::{Run, Sandbox};

#[test]
fn every_example_is_valid() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let paths = fs::read_dir(examples).unwrap().map(|e| e.unwrap().path());
    let designs: Vec<_> = paths
        .filter(|path| path.extension() == Some("toml".as_ref()))
        .collect();
    assert!(!designs.is_empty());
    for design in designs {
        Run::of(Sandbox::new().command("check").arg(design)).succeeds();
    }
}

#[test]
fn derived_sizes_follow_the_overrides_and_need_no_tool() {
    let sandbox = Sandbox::new();
    let check = "check net.toml --set router.ports=5 --set router.vcs=8 --set router.buffer=1024";

    let report = sandbox.run_without_tools(&format!("{check} --json")).json();
    let expected = json!({
        "queues_per_input": 5,
        "port_bits": 3,
        "buffer_bytes": 5 * 5 * 1024 * 2,
        "block_ram": true,
    });
    assert_eq!(report["derived"], expected);
    let text = sandbox.run(check).succeeds();
    assert!(text.contains("5 per input, not 8"), "{text}");
}

#[test]
fn a_trace_is_found_beside_the_design() {
    let sandbox = Sandbox::new();
    let design = "name = 'a'\ncore = 'router'\nsim.pattern = 'frames.csv'";
    sandbox.write("sub/a.toml", design);
    sandbox.write("sub/frames.csv", "0,1,2,10\n5,7,0,20\n");

    let text = sandbox.run("check sub/a.toml").succeeds();
    assert!(text.contains("2 frames, 30 bytes"), "{text}");
    let run = sandbox.run("check sub/a.toml --set router.ports=4");
    run.is_refused(&["sub/frames.csv:2:", "from 0 to 3"]);
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let sandbox = Sandbox::new();
    for (arguments, status) in [("check net.toml", 0), ("check gone.toml", 2), ("--help", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sandbox.command(arguments);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status));
    }
}

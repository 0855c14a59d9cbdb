//! `linkloom init`

use crate::sandbox::{DESIGN, Sandbox};

#[test]
fn the_starter_design_states_every_default() {
    let sandbox = Sandbox::new();
    sandbox.run("init").succeeds();
    sandbox.write("bare.toml", "name = 'my_router'\ncore = 'router'");

    let defaults = sandbox.run("check bare.toml --json").json();
    assert_eq!(sandbox.run("check design.toml --json").json(), defaults);
    let starter = sandbox.read("design.toml");
    for section in ["router", "sim"] {
        for key in defaults[section].as_object().unwrap().keys() {
            assert!(starter.contains(&format!("\n{key} = ")), "{key}");
        }
    }
}

#[test]
fn an_existing_file_is_never_overwritten() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("init net.toml");
    run.is_refused(&["net.toml already exists"]);
    assert_eq!(sandbox.read("net.toml"), DESIGN);
}

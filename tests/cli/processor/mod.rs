//! What a processor is given: the buses, the driver, the map's files and the pcore.

mod buses;
mod driver;
mod files;
mod services;

use std::path::{Path, PathBuf};
use std::process::Command;

use linkloom_tools::{Tool, run};

use crate::sandbox::Sandbox;

/// Four nodes in a ring, so that there is a way round a dead cable.
pub const RING: &str = "name = 'Net'\ncore = 'node'\nrouter.ports = 2\n\
    network = { topology = 'ring', size = 4, mtu = 70 }\n\
    control = { bus = 'axi', traffic = true, baud = 9765625 }\n";

const LINK: &str = "name = 'Net'\ncore = 'aurora'\n";

/// A sandbox with the design generated in `out`.
fn generated(design: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("net.toml", design);
    sandbox.run("generate net.toml -o out").succeeds();
    sandbox
}

fn test_file(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests")
        .join(relative)
}

fn python(sandbox: &Sandbox, script: &str, arguments: &[&str]) -> String {
    let (iverilog, python) = (Tool::Iverilog.find().unwrap(), Tool::Python.find().unwrap());
    let mut command = iverilog.command_beside(&python);
    command
        .current_dir(sandbox.path(""))
        .env("PYTHONDONTWRITEBYTECODE", "1");
    run(command.arg(test_file(script)).args(arguments)).unwrap()
}

/// The C compiler that Rust itself links with, with every warning fatal.
fn cc(sandbox: &Sandbox) -> Command {
    let mut command = Command::new("cc");
    command.current_dir(sandbox.path(""));
    command.args("-O1 -Wall -Wextra -Wshadow -pedantic -Werror -Iout/software".split(' '));
    command
}

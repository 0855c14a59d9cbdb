//! Runs Verilator and its makefile.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use linkloom_tools::{Program, Tool, run};
use linkloom_verilog::Rtl;
use tempfile::TempDir;

use super::{cache, sharing};

const LIBRARY: &str = "model.so";
const CONTROL_FILE: &str = "sharing.vlt";
const GLUE: [(&str, &str); 3] = [
    ("build.mk", include_str!("../../cpp/build.mk")),
    ("model.h", include_str!("../../cpp/model.h")),
    ("model.cpp", include_str!("../../cpp/model.cpp")),
];

/// How Verilator and then the C++ compiler optimise.
pub const SPEED_FLAGS: [&str; 6] = [
    "-O3",
    "--x-assign",
    "fast",
    "--x-initial",
    "fast",
    "-Wno-fatal",
];
pub const MAKE_FLAGS: [&str; 2] = ["OPT_FAST=-O1", "OPT_GLOBAL=-O1"];

/// conda's compiler has a newer C++ library than the one that this process has already loaded, so
/// a model keeps its own copy to itself.
const LINK_FLAGS: &str = if cfg!(target_os = "linux") {
    "-shared -s -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL"
} else {
    "-shared"
};

#[derive(Clone, Copy, Debug)]
pub struct BuildOptions {
    /// Whether the model can record waveforms, which slows it down.
    pub wave: bool,
    /// How many compilers may run at once.
    pub jobs: NonZeroUsize,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            wave: false,
            jobs: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
        }
    }
}

fn verilator_flags(wave: bool) -> Vec<&'static str> {
    let mut flags: Vec<&str> = vec![
        "--cc",
        "--exe",
        "model.cpp",
        "--prefix",
        "Vmodel",
        "--Mdir",
        ".",
        "-o",
        LIBRARY,
    ];
    flags.extend(SPEED_FLAGS);
    flags.extend([
        "-CFLAGS",
        "-fPIC -fvisibility=hidden",
        "-LDFLAGS",
        LINK_FLAGS,
    ]);
    flags.extend(wave.then_some("--trace-fst"));
    flags
}

/// Writes the Verilog to a new folder, and gives the command that reads it there. The folder is
/// not in the cache, whose path may hold spaces, which Verilator's makefile refuses.
fn stage(rtl: &Rtl, verilator: &Program) -> Result<(TempDir, Command)> {
    let folder: TempDir = tempfile::tempdir()?;
    let mut command: Command = verilator.command_beside(verilator);
    command
        .current_dir(&folder)
        .args(["--top-module", &rtl.top]);
    for file in &rtl.files {
        fs::write(folder.path().join(&file.name), &file.text)?;
        command.arg(&file.name);
    }
    Ok((folder, command))
}

/// Fails with Verilator's report if `verilator --lint-only -Wall` has anything to say.
pub fn lint(rtl: &Rtl) -> Result<()> {
    let (_folder, mut command) = stage(rtl, &Tool::Verilator.find()?)?;
    run(command.args(["--lint-only", "-Wall"]))?;
    Ok(())
}

/// The shared library that simulates `rtl`, from the cache if it is there.
pub fn shared_library(rtl: &Rtl, options: BuildOptions) -> Result<PathBuf> {
    let (verilator, make) = (Tool::Verilator.find()?, Tool::Make.find()?);
    let version: String = run(verilator.command_beside(&verilator).arg("--version"))?;
    let flags: Vec<&str> = verilator_flags(options.wave);
    let toolchain = (
        version,
        verilator.path().canonicalize()?,
        &flags,
        MAKE_FLAGS,
        GLUE,
    );
    let sources: Vec<&str> = rtl.files.iter().map(|file| file.text.as_str()).collect();
    let control: Option<String> = sharing::control_file(rtl);
    let inputs = (&toolchain, &rtl.top, sources, &control);

    let entry: PathBuf = cache::entry("model", inputs, |entry| {
        let (folder, mut verilate) = stage(rtl, &verilator)?;
        let ports: String = rtl
            .ports
            .iter()
            .map(|port| format!("&top.{},\n", port.name))
            .collect();
        for (name, text) in GLUE.into_iter().chain([("ports.inc", ports.as_str())]) {
            fs::write(folder.path().join(name), text)?;
        }
        if let Some(control) = &control {
            fs::write(folder.path().join(CONTROL_FILE), control)?;
            verilate.arg(CONTROL_FILE);
        }
        run(verilate
            .args(&flags)
            .args(control.iter().flat_map(|_| sharing::FLAGS)))?;

        let make_goal = |goal: &str, destination: &Path| {
            let mut command: Command = verilator.command_beside(&make);
            command
                .current_dir(&folder)
                .env("DESTINATION", destination)
                .env_remove("MAKEFLAGS");
            run(command
                .arg("-fbuild.mk")
                .args(MAKE_FLAGS)
                .arg(format!("-j{}", options.jobs))
                .arg(goal))
        };
        let runtime: PathBuf = cache::entry("runtime", &toolchain, |entry| {
            Ok(make_goal("runtime", entry).map(drop)?)
        })?;
        for object in fs::read_dir(runtime)? {
            let object = object?;
            fs::copy(object.path(), folder.path().join(object.file_name()))?;
        }
        make_goal(LIBRARY, entry)?;
        fs::copy(folder.path().join(LIBRARY), entry.join(LIBRARY))?;
        Ok(())
    })?;
    Ok(entry.join(LIBRARY))
}

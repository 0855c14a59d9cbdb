//! A temporary folder to run `linkloom` in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const LINKLOOM: &str = env!("CARGO_BIN_EXE_linkloom");

/// What a new sandbox holds as `net.toml`. A line added to it is line 6, in `[router]`.
pub const DESIGN: &str = "name = \"net\"\ncore = \"router\"\n\n[router]\nports = 3\n";

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Sandbox(tempfile::tempdir().unwrap());
        sandbox.write("net.toml", DESIGN);
        sandbox
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn manifest(&self, folder: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{folder}/manifest.json"))).unwrap()
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(LINKLOOM);
        command.args(arguments.split(' ')).current_dir(&self.0);
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs as if no external tool were installed.
    pub fn run_without_tools(&self, arguments: &str) -> Run {
        let (mut command, nowhere) = (self.command(arguments), self.path("no-tools"));
        command.env("PATH", &nowhere);
        Run::of(command.env("LINKLOOM_TOOLS", &nowhere))
    }

    /// Everything under a folder, hidden files included, by relative path.
    pub fn snapshot(&self, relative: &str) -> BTreeMap<String, String> {
        let mut found = BTreeMap::new();
        collect(&self.path(relative), "", &mut found);
        found
    }
}

fn collect(folder: &Path, prefix: &str, found: &mut BTreeMap<String, String>) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}{}", entry.file_name().display());
        if let Ok(target) = fs::read_link(entry.path()) {
            found.insert(name, format!("link to {}", target.display()));
        } else if entry.path().is_dir() {
            collect(&entry.path(), &format!("{name}/"), found);
        } else {
            found.insert(name, fs::read_to_string(entry.path()).unwrap());
        }
    }
}

#[derive(Debug)]
#[must_use]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Run {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Asserts success, and returns standard output.
    #[track_caller]
    pub fn succeeds(self) -> String {
        self.exits(0, &[]).clone()
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.succeeds()).unwrap()
    }

    /// Asserts exit status 2, with every one of `phrases` in the message.
    #[track_caller]
    pub fn is_refused(&self, phrases: &[&str]) {
        assert_eq!(self.exits(2, phrases), "");
    }

    /// Asserts the status and the `phrases` on standard error, and returns standard output.
    #[track_caller]
    pub fn exits(&self, status: i32, phrases: &[&str]) -> &String {
        let message = &self.stderr;
        assert_eq!(self.status, Some(status), "{}{message}", self.stdout);
        for phrase in phrases {
            assert!(message.contains(phrase), "no {phrase:?} in:\n{message}");
        }
        &self.stdout
    }
}

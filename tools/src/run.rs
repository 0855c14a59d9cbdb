//! Runs a program to its end and explains a failure.

use std::io;
use std::process::{Command, ExitStatus};

/// How much of each output stream an error keeps.
const TAIL_LINES: usize = 25;

/// A program that did not start or did not succeed.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("cannot start {program}")]
    Start { program: String, source: io::Error },
    #[error("{program} failed ({status}); its output ends:\n{tail}")]
    Failed {
        program: String,
        status: ExitStatus,
        tail: String,
    },
}

/// Runs `command` and returns what it printed: standard output, then standard error.
pub fn run(command: &mut Command) -> Result<String, RunError> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = match command.output() {
        Ok(output) => output,
        Err(source) => return Err(RunError::Start { program, source }),
    };
    let streams = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    if output.status.success() {
        return Ok(streams.concat());
    }
    let tail: Vec<_> = streams.iter().flat_map(|text| last_lines(text)).collect();
    Err(RunError::Failed {
        program,
        status: output.status,
        tail: tail.join("\n"),
    })
}

fn last_lines(text: &str) -> impl Iterator<Item = &str> {
    let surplus = text.lines().count().saturating_sub(TAIL_LINES);
    text.lines().skip(surplus)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str) -> Result<String, RunError> {
        run(Command::new("sh").args(["-c", script]))
    }

    #[test]
    fn success_returns_both_streams() {
        assert_eq!(shell("echo out; echo err >&2").unwrap(), "out\nerr\n");
    }

    #[test]
    fn failure_keeps_the_end_of_both_streams() {
        let error = shell("seq 1000; echo broken >&2; exit 3").unwrap_err();
        let message = error.to_string();
        assert!(message.ends_with("999\n1000\nbroken"), "{message}");
        assert!(!message.contains("500"), "{message}");
    }
}

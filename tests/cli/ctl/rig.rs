//! A simulation that serves its UART, and pseudo-terminals that a test plays itself.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use linkloom_registers::letter::{Order, Unframer, frame, orders_in};
use serde_json::Value;
use serialport::{SerialPort, TTYPort};

use crate::sandbox::{Run, Sandbox};

/// Port `p` joins the nodes whose numbers differ in bit `p`.
pub const CUBE: &str = r#"
name = "cube"
core = "node"
router.ports = 3
network = { topology = "hypercube", size = 8, mtu = 64 }
control = { uart = true, tester = true }
[sim]
load = 0.05
bytes = [1, 100]
"#;

pub fn signal(child: &Child, name: &str) {
    let kill = format!("kill -{name} {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
}

pub struct Served {
    pub sandbox: Sandbox,
    pub port: String,
    sim: Child,
    _messages: BufReader<ChildStderr>,
}

impl Served {
    /// `options` follow `--serve`, each after a space.
    pub fn new(design: &str, options: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("net.toml", design);
        let mut command = sandbox.command(&format!("sim net.toml --json --serve{options}"));
        let mut sim = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut messages, mut line) = (BufReader::new(sim.stderr.take().unwrap()), String::new());
        messages.read_line(&mut line).unwrap();
        let port = line
            .trim_end()
            .strip_prefix("serving on ")
            .expect(&line)
            .to_owned();
        Served {
            sandbox,
            port,
            sim,
            _messages: messages,
        }
    }

    pub fn ctl(&self, arguments: &str) -> Run {
        self.sandbox.run(&ctl_on(&self.port, arguments))
    }

    /// What a command prints for `--json`, beside this exit status.
    #[track_caller]
    pub fn report(&self, arguments: &str, status: i32) -> Value {
        serde_json::from_str(self.ctl(&format!("{arguments} --json")).exits(status, &[])).unwrap()
    }

    #[track_caller]
    pub fn read(&self, node: &str, registers: &str) -> Vec<u64> {
        let report = self.report(&format!("read --node {node} {registers}"), 0);
        let values = column(&report["registers"], "value");
        values
            .as_array()
            .unwrap()
            .iter()
            .map(|value| value.as_u64().unwrap())
            .collect()
    }

    pub fn stop(mut self) -> Value {
        signal(&self.sim, "INT");
        serde_json::from_reader(self.sim.stdout.take().unwrap()).unwrap()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.sim.kill();
        let _ = self.sim.wait();
    }
}

/// A busy machine can keep a simulation waiting for many seconds.
pub fn ctl_on(port: &str, arguments: &str) -> String {
    format!("ctl --port {port} --design net.toml --timeout 20 {arguments}")
}

/// One key of each object in a list.
pub fn column(rows: &Value, key: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[key].clone())
        .collect()
}

/// What has arrived, if anything does within the port's timeout.
pub fn drain(port: &mut TTYPort) -> Vec<u8> {
    let mut bytes = [0; 4096];
    let count = port.read(&mut bytes).unwrap_or(0);
    bytes[..count].to_vec()
}

/// A pseudo-terminal whose other end a thread plays, until it is dropped.
pub struct Device {
    pub port: String,
    is_done: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Device {
    /// `answer` is called every few milliseconds, with what has arrived.
    pub fn new(mut answer: impl FnMut(Vec<u8>) -> Vec<u8> + Send + 'static) -> Self {
        let (mut near, far) = TTYPort::pair().unwrap();
        near.set_timeout(Duration::from_millis(2)).unwrap();
        let (port, is_done) = (far.name().unwrap(), Arc::new(AtomicBool::new(false)));
        let must_end = is_done.clone();
        let thread = std::thread::spawn(move || {
            while !must_end.load(Ordering::Relaxed) {
                let bytes = answer(drain(&mut near));
                let _ = near.write_all(&bytes);
            }
            drop(far);
        });
        Device {
            port,
            is_done,
            thread: Some(thread),
        }
    }

    /// Stands between `ctl` and a simulation, and passes on the requests that `passes` lets by.
    pub fn relay(to: &str, mut passes: impl FnMut(&[Order]) -> bool + Send + 'static) -> Self {
        let mut sim = serialport::new(to, 115_200)
            .exclusive(false)
            .open_native()
            .unwrap();
        let mut unframer = Unframer::default();
        Self::new(move |typed| {
            for letter in typed.into_iter().filter_map(|byte| unframer.push(byte)) {
                if passes(&Vec::from_iter(orders_in(&letter))) {
                    sim.write_all(&frame(&letter)).unwrap();
                }
            }
            drain(&mut sim)
        })
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.is_done.store(true, Ordering::Relaxed);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

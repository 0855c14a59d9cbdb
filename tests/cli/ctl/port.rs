//! What is on the serial port, or beyond a link, is not what it should be.

use std::cell::RefCell;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use linkloom::circuit::build_rtl;
use linkloom::load::DesignArgs;
use linkloom_plan::{Core, Design};
use linkloom_sim::cluster::{Cluster, Setup};
use linkloom_sim::verilator::{BuildOptions, Library};
use linkloom_sim::{Console, Observer};
use serialport::{SerialPort, TTYPort};

use super::rig::{CUBE, Device, ctl_on, drain};
use crate::sandbox::Sandbox;

#[track_caller]
fn assert_refused_soon(port: &str, phrase: &str) {
    let started = Instant::now();
    Sandbox::new()
        .run(&format!("ctl --port {port} status"))
        .is_refused(&[port, phrase]);
    assert!(started.elapsed() < Duration::from_secs(15));
}

#[test]
fn a_wrong_device_is_refused() {
    assert_refused_soon("absent", "No such file");
    assert_refused_soon("net.toml", "it is not a device");
    assert_refused_soon("/dev/null", "as a serial port");
    assert_refused_soon(
        &Device::new(|typed| typed).port,
        "sends back what it is sent",
    );
}

#[test]
fn a_silent_board_is_called_silent() {
    assert_refused_soon(&Device::new(|_| Vec::new()).port, "is silent");
}

#[test]
fn endless_garbage_is_called_garbage() {
    let babbler = Device::new(|_| rand::random::<[u8; 16]>().to_vec());
    assert_refused_soon(&babbler.port, "garbage");
}

#[test]
fn a_command_says_what_it_lacks() {
    let sandbox = Sandbox::new();
    sandbox.write("cube.toml", CUBE);
    for (arguments, phrase) in [
        ("ctl status", "--port"),
        ("ctl --port absent cables", "--design FILE"),
        (
            "ctl --port absent --design net.toml routes",
            "is for a cluster",
        ),
        ("ctl --port absent bert --ber 2", "between 0 and 1"),
        ("sim net.toml --serve", "has no UART"),
        ("sim cube.toml --serve --serve-node 8", "no node 8"),
        (
            "sim cube.toml --set sim.swap_plugs=[[0,1]]",
            "not two ports",
        ),
        (
            "sim cube.toml --set sim.swap_plugs=[[[0,1],[0,3]]]",
            "port 3 of node 0",
        ),
    ] {
        sandbox.run(arguments).is_refused(&[phrase]);
    }
}

struct Terminal<'a> {
    near: RefCell<TTYPort>,
    is_ready: Sender<()>,
    is_stopped: &'a AtomicBool,
}

impl Console for Terminal<'_> {
    fn node(&self) -> usize {
        0
    }
    fn announce(&self) {
        self.is_ready.send(()).unwrap();
    }
    fn show(&self, bytes: &[u8]) {
        self.near.borrow_mut().write_all(bytes).unwrap();
    }
    fn typed(&self) -> Vec<u8> {
        drain(&mut self.near.borrow_mut())
    }
    fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }
}

/// `sim` builds one design, so this test runs the cluster itself.
#[test]
fn a_board_of_another_design_among_the_others_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("net.toml", CUBE);
    let [ours, theirs] = [64, 128].map(|mtu| {
        let (file, overrides) = (sandbox.path("net.toml"), vec![format!("network.mtu={mtu}")]);
        DesignArgs { file, overrides }.load().unwrap()
    });
    let build =
        |design: &Design| Library::build(&build_rtl(design).unwrap(), BuildOptions::default());
    let libraries = [&ours, &theirs].map(|design| build(design).unwrap());
    let Core::Node {
        node,
        network,
        traffic,
        scenario,
    } = &ours.core
    else {
        panic!("the cube is a cluster");
    };
    let setup = Setup {
        node,
        network,
        traffic,
        scenario,
    };
    let (mut near, far) = TTYPort::pair().unwrap();
    near.set_timeout(Duration::ZERO).unwrap();
    let ((is_ready, ready), is_stopped) = (mpsc::channel(), &AtomicBool::new(false));
    let libraries = &libraries;
    let run = std::thread::scope(|scope| {
        scope.spawn(move || {
            let terminal = Terminal {
                near: near.into(),
                is_ready,
                is_stopped,
            };
            let cluster = Cluster::new(
                |node| &libraries[usize::from(node == 3)],
                setup,
                Observer::default(),
            );
            cluster.unwrap().serve(&libraries[0], &terminal).unwrap();
        });
        ready.recv().unwrap();
        let run = sandbox.run(&ctl_on(&far.name().unwrap(), "cables"));
        is_stopped.store(true, Ordering::Relaxed);
        run
    });
    let hash = theirs.hash();
    let lines = [(1, 1), (2, 0), (7, 2)].map(|(node, port)| {
        format!("  node {node} port {port} goes to a board of another design ({hash:08x}), expected node 3\n")
    });
    let expected = format!(
        "9 of 12 cables as designed\n{}  node 3 was not found\n",
        lines.concat()
    );
    assert_eq!(run.exits(1, &[]), &expected);
}

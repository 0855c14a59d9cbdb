//! The router: 8 ports, 16 bits, 16-word buffers and no `tkeep` unless a row says otherwise.

use std::time::Instant;

use anyhow::{Result, ensure};
use linkloom_cores::router::{Router, RouterShape};

use crate::Group;
use crate::table::{Example, Peer, median_of_five, row};

pub const GROUPS: &[Group] = &[
    ("router, 1 VC", one_channel),
    ("router, 2 VCs", two_channels),
    ("router, tool times", tool_times),
];

fn reference() -> Example {
    Example::new("router8.toml")
}

/// Every input always offers 16-word frames to uniformly random outputs.
fn saturated(design: &Example) -> Example {
    design.with("sim.pattern=uniform sim.load=1 sim.bytes=32 sim.cycles=2000000")
}

/// `peers` are for LUTs, flip-flops, Virtex-4 LUTs, MHz, latency in nanoseconds and saturation.
fn circuit(design: &Example, peers: [Peer; 6]) -> Result<()> {
    let (area, mhz) = (design.synth("xc7")?, design.mhz()?);
    let cycles: f64 = design
        .with("sim.load=0.01 sim.bytes=2")
        .sim()?
        .at("/latency/p50")?;
    row("LUTs", area.at("/luts")?, peers[0]);
    row("flip-flops", area.at("/flip_flops")?, peers[1]);
    row(
        "Virtex-4 LUT4s",
        design.synth("xc4v")?.at("/luts")?,
        peers[2],
    );
    row("clock, MHz", mhz, peers[3]);
    row("latency, cycles", cycles, Peer::Least(2.0, "ProNoC"));
    row("latency, ns", cycles * 1000.0 / mhz, peers[4]);
    row(
        "saturation",
        saturated(design).sim()?.at("/throughput")?,
        peers[5],
    );
    Ok(())
}

fn one_channel() -> Result<()> {
    let peers: [Peer; 6] = [
        Peer::Least(1478.0, "verilog-axis"),
        Peer::Least(896.0, "ProNoC"),
        Peer::Least(2503.0, "verilog-axis"),
        Peer::Most(138.0, "verilog-axis"),
        Peer::Least(27.0, "ProNoC"),
        Peer::Most(0.618, "ProNoC"),
    ];
    circuit(&reference(), peers)?;
    let deep: Example = reference().with("router.buffer=512");
    row("clock with 512-word buffers, MHz", deep.mhz()?, Peer::None);
    Ok(())
}

fn two_channels() -> Result<()> {
    let peers: [Peer; 6] = [
        Peer::Least(3404.0, "ProNoC"),
        Peer::Least(1624.0, "ProNoC"),
        Peer::Least(6021.0, "ProNoC"),
        Peer::Most(67.0, "Stanford"),
        Peer::Least(33.0, "ProNoC"),
        Peer::Most(0.705, "ProNoC"),
    ];
    circuit(&reference().with("router.vcs=2"), peers)
}

fn tool_times() -> Result<()> {
    let generate = || {
        let folder = tempfile::tempdir()?;
        Ok(reference()
            .with("router.ports=56")
            .run(&["generate", "-o", &folder.path().to_string_lossy()])?
            .1)
    };
    row(
        "generate, 56 ports, s",
        median_of_five(generate)?,
        Peer::Least(6.8, "rust-hdl's emitter, a bare crossbar"),
    );
    let ours: f64 = median_of_five(|| saturated(&reference()).sim()?.at("/cycles_per_second"))?;
    row(
        "sim, saturated, cycles/s",
        ours,
        Peer::Most(
            median_of_five(rust_hdl_speed)?,
            "rust-hdl's simulator, this router",
        ),
    );
    row(
        "",
        ours,
        Peer::Most(42_000.0, "rust-hdl's simulator, a bare crossbar"),
    );
    Ok(())
}

/// Cycles a second of the same router in rust-hdl's simulator, kept full but with nothing checked.
fn rust_hdl_speed() -> Result<f64> {
    const CYCLES: usize = 2000;
    let mut router: Router = Router::new(RouterShape {
        ports: 8,
        width: 16,
        vcs: 1,
        buffer: 16,
        keep: false,
    });
    let mut words: [usize; 8] = [0; 8];
    let started: Instant = Instant::now();
    for _ in 0..CYCLES {
        for (p, input) in router.s_axis.iter_mut().enumerate() {
            input.tvalid.next = true;
            input.tdata.next = words[p].into();
            input.tlast.next = words[p] % 16 == 15;
            input.tdest.next = (words[p] / 16 * (p + 1) % 8).into();
            router.m_axis[p].tready.next = true;
            words[p] += usize::from(input.tready.val());
        }
        for level in [false, true] {
            router.clock.next = level.into();
            ensure!(
                rust_hdl::prelude::simulate(&mut router, 100),
                "the router does not settle"
            );
        }
    }
    Ok(CYCLES as f64 / started.elapsed().as_secs_f64())
}

//! A node with registers, with adaptive routing, and with traffic classes.

use anyhow::Result;

use crate::Group;
use crate::table::{Example, Figures, Peer, row};

pub const GROUPS: &[Group] = &[
    ("node with registers, area and clock", managed),
    ("adaptive routing", adaptive),
    ("traffic classes", classes),
];

fn area_and_clock(design: &Example) -> Result<()> {
    let area: Figures = design.synth("xc2vp")?;
    row("Virtex-II Pro LUT4s", area.at("/luts")?, Peer::None);
    row("block RAMs", area.at("/block_rams")?, Peer::None);
    row("clock, MHz", design.mhz()?, Peer::None);
    Ok(())
}

fn managed() -> Result<()> {
    area_and_clock(&Example::new("rcc.toml").with("control.uart=true control.tester=true"))
}

fn adaptive() -> Result<()> {
    let torus: Example = Example::new("adaptive.toml");
    let throughput = |design: Example| design.sim()?.at("/throughput");
    let book_sim: Peer = Peer::Most(0.408, "BookSim, dimension order");
    row(
        "4x4x4 torus, transpose",
        throughput(torus.clone())?,
        book_sim,
    );
    let ordered: &str = "network.routing=ordered";
    row(
        "the same, ordered",
        throughput(torus.with(ordered))?,
        book_sim,
    );
    let dragonfly: Example =
        torus.with("network.topology=dragonfly network.size=[4,5] router.ports=4 sim.cycles=20000");
    for pattern in ["tornado", "uniform"] {
        let design: Example = dragonfly.with(&format!("sim.pattern={pattern}"));
        let direct: Peer = Peer::Most(throughput(design.with(ordered))?, "our direct routes");
        row(
            &format!("dragonfly, {pattern}"),
            throughput(design)?,
            direct,
        );
    }
    area_and_clock(&torus)
}

fn classes() -> Result<()> {
    let ring: Example = Example::new("classes.toml");
    let (alone, beside) = (
        ring.with("sim.endpoint_loads=[0.05,0,0]").sim()?,
        ring.sim()?,
    );
    let rate = |class: usize| beside.at(&format!("/endpoints/{class}/throughput"));
    row(
        "shares at weights of 3 and 1",
        rate(1)? / rate(2)?,
        Peer::None,
    );
    row(
        "payload of all classes",
        beside.at("/throughput")?,
        Peer::None,
    );
    for (company, figures) in [("alone", &alone), ("beside bulk", &beside)] {
        let worst: f64 = figures.at("/endpoints/0/latency/max")?;
        row(
            &format!("top class {company}, most cycles"),
            worst,
            Peer::None,
        );
    }
    area_and_clock(&ring)
}

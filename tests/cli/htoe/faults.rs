//! A lossy network, resets, dead peers, and frames that are not what they seem.

use linkloom::circuit::build_rtl;
use linkloom::htoe::table_writes;
use linkloom_sim::Random;
use linkloom_sim::htoe::ethernet::Frame;
use linkloom_sim::htoe::memory::Memory;
use linkloom_sim::htoe::packet::{Packet, Status};
use linkloom_sim::htoe::switch::junk;
use linkloom_sim::verilator::{BuildOptions, Library};
use rand::SeedableRng;

use super::rig::*;

#[test]
fn memory_equals_the_reference_with_a_tenth_of_frames_lost() {
    let report = Rig::five(&format!("{LOSSY} switch.junk=0.1")).passes();
    assert_eq!(
        (report.sent, report.delivered, report.link_resets),
        (10_000, 10_000, 0)
    );
    assert!(report.switch.dropped > 500 && report.replays > 500 && report.aborted == 0);
}

#[test]
fn four_nodes_adding_10_000_each_leave_40_000() {
    let report = Rig::five(&format!("{LOSSY} sim.pattern=counter sim.requests=10000")).passes();
    assert_eq!((report.counter, report.delivered), (Some(40_000), 40_000));
}

#[test]
fn the_checks_notice_an_adapter_that_takes_frames_out_of_order() {
    let mut rtl = build_rtl(&design("virtual-dimm.toml", BARE)).unwrap();
    let parser = rtl
        .files
        .iter_mut()
        .find(|file| file.name.ends_with("__parser.v"))
        .unwrap();
    let check = parser
        .text
        .lines()
        .find(|line| line.contains("assign arrival_is_expected"))
        .unwrap();
    parser.text = parser
        .text
        .replace(check, "assign arrival_is_expected = 1'b1;");
    let library = Library::build(&rtl, BuildOptions::default()).unwrap();
    let mut rig = mapped_pair(&format!("{LOSSY} sim.requests=500"), [&library; 2]);
    assert!(!rig.random_traffic().passed);
}

/// With the map of `virtual-dimm.toml`, whichever designs they are.
fn mapped_pair(settings: &str, libraries: [&Library; 2]) -> Rig {
    let mut rig = Rig::new("virtual-dimm.toml", settings, &libraries);
    for (node, writes) in table_writes(&rig.htoe, &rig.htoe.memory.map)
        .iter()
        .enumerate()
    {
        rig.net.write_tables(node, writes).unwrap();
    }
    rig
}

#[test]
fn axi_and_hypertransport_hosts_serve_each_other_through_loss() {
    let settings = format!("{LOSSY} switch.junk=0.1 sim.requests=1500");
    for pair in [
        [&*AXI_PAIR; 2],
        [&*AXI_PAIR, &*BARE_PAIR],
        [&*BARE_PAIR, &*AXI_PAIR],
    ] {
        assert_eq!(mapped_pair(&settings, pair).passes().delivered, 1500);
    }
}

#[test]
fn each_kind_of_reset_disturbs_only_its_own_links() {
    let faults = [
        "{at=1000,action='warm',node=0,peer=1}",
        "{at=3000,action='cold',node=2,peer=4}",
        "{at=25000,action='reset',node=3}",
        "{at=26000,action='warm',node=1,peer=0}",
    ];
    let settings = format!(
        "switch.drop=0.02 sim.requests=6000 sim.faults=[{}]",
        faults.join(",")
    );
    let report = Rig::five(&settings).passes();
    assert_eq!((report.link_resets, report.sent), (2 + 2 + 8 + 2, 30_000));
    assert!(report.poisoned > 0 && report.reported_lost > 0);
}

#[test]
fn a_node_that_is_unplugged_or_stalls_takes_no_other_link_with_it() {
    for (begin, end) in [("unplug", "plug"), ("stall", "resume")] {
        let faults =
            format!("[{{at=900,action='{begin}',node=1}},{{at=80000,action='{end}',node=1}}]");
        let report = Rig::five(&format!("sim.faults={faults}")).passes();
        assert!(report.link_resets >= 8 && report.poisoned > 0, "{report:?}");
    }
}

#[test]
fn a_dead_peer_poisons_each_open_request_and_its_writes_are_reported() {
    let mut rig = Rig::five("").up();
    rig.send(0, Packet::write(at(1, 0), &[1]).posted());
    rig.run(500);
    rig.net.switch.is_unplugged[1] = true;
    let start = rig.net.cycle;
    (0..5).for_each(|_| rig.send(0, Packet::write(at(1, 0), &[2]).posted()));
    (0..9).for_each(|n| rig.send(0, Packet::read(at(1, 0), n + 1).named(3 * n, n)));
    let mut answers: Vec<_> = (0..9).map(|_| rig.answer(0)).collect();
    assert!(rig.net.cycle - start < DEAD + 4096);
    answers.sort_by_key(Packet::tag);
    for (n, answer) in answers.iter().enumerate() {
        assert_eq!((answer.status(), answer.unit()), (Status::Poison, 3 * n));
        assert_eq!(answer.data, vec![u32::MAX; n + 1]);
    }
    assert_eq!(
        (
            rig.get(0, "peer1_writes_lost"),
            rig.get(0, "peer1_unconfirmed")
        ),
        (1, 5)
    );
    assert_eq!(rig.get(0, "peer2_writes_lost"), 0);
    assert_eq!(rig.ask(0, Packet::flush()).status(), Status::Poison);
    assert_eq!(
        rig.ask(0, Packet::read(at(1, 0), 1)).status(),
        Status::Poison
    );

    rig.net.switch.is_unplugged[1] = false;
    rig.wait_for_links();
    assert_eq!(rig.ask(0, Packet::read(at(1, 0), 1)).data, [1]);
    assert_eq!(
        (
            rig.get(0, "peer1_writes_lost"),
            rig.get(1, "peer0_restarted")
        ),
        (1, 0)
    );
    rig.net.pulse(0, "cold_reset", 1 << 1).unwrap();
    rig.run(10);
    rig.wait_for_links();
    assert_eq!(
        (
            rig.get(0, "peer1_writes_lost"),
            rig.get(1, "peer0_restarted")
        ),
        (0, 1)
    );
}

#[test]
fn a_write_that_a_held_cold_reset_loses_is_reported() {
    let mut rig = Rig::five("").up();
    rig.net.stations[0].set("cold_reset", 1 << 1).unwrap();
    rig.run(200);
    rig.send(0, Packet::write(at(1, 0), &[1]).posted());
    rig.run(200);
    rig.net.stations[0].set("cold_reset", 0).unwrap();
    rig.wait_for_links();
    assert_eq!(rig.get(0, "peer1_writes_lost"), 1);
    assert_eq!(rig.ask(0, Packet::flush()).status(), Status::Poison);
}

/// A frame with a posted write from node 0 to node 1, which node 1 has not had.
fn stolen_write(rig: &mut Rig) -> Vec<u8> {
    rig.run(200);
    rig.net.switch.is_unplugged[0] = true;
    rig.send(0, Packet::write(at(1, 0), &[0xbad; 16]).posted());
    rig.next_frame_with_packets(0)
}

#[test]
fn a_frame_from_before_a_reset_is_never_applied_after_it() {
    for (node, port) in [
        (1, "warm_reset"),
        (1, "cold_reset"),
        (1, "rst"),
        (0, "warm_reset"),
    ] {
        let mut rig = Rig::five("").up();
        // It is the session's first, so its position is just what the next session expects.
        let frame = stolen_write(&mut rig);
        match port {
            "rst" => rig.net.stations[node].reset().unwrap(),
            _ => rig.net.pulse(node, port, 1 << (1 - node)).unwrap(),
        }
        rig.net.switch.is_unplugged[0] = false;
        assert!(rig.net.run_until(200, |net| !net.is_up(1, 0)));
        for _ in 0..6 * LIFE / 50 {
            rig.net
                .switch
                .queue(1, frame.clone().into(), rig.net.cycle, false);
            rig.run(50);
        }
        assert!(rig.net.all_are_up(), "after {port}");
        assert_eq!(rig.host(1).memory, Memory::default(), "after {port}");
    }
}

#[test]
fn random_truncated_oversized_and_foreign_frames_change_nothing() {
    let mut rig = Rig::five("").up();
    let real = stolen_write(&mut rig);
    let mut random = Random::seed_from_u64(1);
    let mut frames: Vec<Frame> = (1..real.len())
        .map(|cut| real[..cut].to_vec().into())
        .collect();
    frames.extend((0..200).map(|_| junk(&real, &mut random).into()));
    frames.push(Frame {
        bytes: real.clone(),
        has_bad_fcs: true,
    });
    for frame in frames {
        let cycles = frame.bytes.len() as u64 / 8 + 12;
        rig.net.switch.queue(1, frame, rig.net.cycle, false);
        rig.run(cycles);
    }
    rig.run(500);
    assert_eq!(rig.net.switch.counts.expired, 0);
    assert!(rig.host(1).arrivals.is_empty() && rig.net.all_are_up());

    // The frame that they were made from is still good.
    rig.net.switch.queue(1, real.into(), rig.net.cycle, false);
    rig.run(200);
    assert_eq!(rig.host(1).arrivals.len(), 1);
    rig.net.switch.is_unplugged[0] = false;
    assert_eq!(rig.ask(0, Packet::read(at(1, 60), 1)).data, [0xbad]);
}

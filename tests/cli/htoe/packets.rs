//! Single packets: their bytes, their mapping, who may send them, and how long they take.

use linkloom::htoe::table_writes;
use linkloom_cores::htoe::tables::{TableWrite, export_entry, table_address, window_entry};
use linkloom_plan::htoe::Map;
use linkloom_registers::memory::export;
use linkloom_sim::htoe::memory::Memory;
use linkloom_sim::htoe::packet::{Atomic, Kind, NON_POSTED, Packet, Status};

use super::rig::*;

const WRITES: usize = 20_000;

fn bare_pair() -> Rig {
    Rig::new("virtual-dimm.toml", BARE, &[&*BARE_PAIR; 2])
}

fn write(rig: &mut Rig, node: usize, writes: Vec<TableWrite>) {
    let pairs: Vec<_> = writes.iter().map(|it| (it.address, it.data)).collect();
    rig.net.write_tables(node, &pairs).unwrap();
    rig.run(4);
}

fn raw(bytes: [u8; 8], data: Vec<u32>) -> Packet {
    let header = u64::from_le_bytes(bytes);
    Packet {
        extension: 0,
        header,
        data,
    }
}

#[test]
fn the_published_vectors_cross_unchanged() {
    let read = [0x15, 0x02, 0xc5, 0x83, 0x78, 0x56, 0x34, 0x12];
    let response = [0x30, 0x42, 0xc5, 0x03, 0, 0, 0, 0];
    let posted = [0x2d, 0x02, 0x00, 0x00, 0x10, 0x00, 0x00, 0x00];
    assert_eq!(
        Packet::read(0x12_3456_7880, 16).named(2, 5),
        raw(read, vec![])
    );
    assert_eq!(
        Packet::write(0x1000, &[7]).posted().named(2, 0),
        raw(posted, vec![7])
    );

    let mut rig = bare_pair().up();
    write(&mut rig, 0, window_entry(0, 0, 1 << 40, 0, 0));
    write(&mut rig, 1, export_entry(0, 0, 1 << 40, 1, false));
    rig.send(0, raw(read, vec![]));
    let frame = rig.next_frame_with_packets(0);
    assert_eq!(frame[..16], *b"\x02LL\0\0\x01\x02LL\0\0\0\x88\xb5\x51\x03");
    assert_eq!((frame.len(), &frame[32..40]), (64, &read[..]));
    let answer = rig.answer(0);
    assert_eq!(answer.header.to_le_bytes(), response);
    assert_eq!(answer.word(7), Memory::default().word(0x12_3456_78b8));
    let seen = &rig.host(1).arrivals[0];
    assert_eq!(
        (seen.kind(), seen.address(), seen.count()),
        (Kind::Read, 0x12_3456_7880, 15)
    );

    rig.send(0, raw(posted, vec![0xfeed]));
    assert_eq!(rig.next_frame_with_packets(0)[32..40], posted);
    rig.run(200);
    assert_eq!(
        rig.host(1).arrivals[1],
        raw(posted, vec![0xfeed]).named(0, 0)
    );
}

#[test]
fn only_what_is_exported_can_be_touched_and_the_tables_change_while_running() {
    let mut rig = bare_pair().up();
    let far = 0xabcd_ef00_0004_0000;
    let all_kinds = |address| {
        let add = Packet::atomic(address, Atomic::Add(1));
        [
            Packet::read(address, 5),
            Packet::write(address, &[1, 2]),
            add,
        ]
    };
    let refused = |rig: &mut Rig, request: Packet, status| {
        let answer = rig.ask(0, request.clone().named(9, 30));
        assert_eq!(
            (answer.status(), answer.unit(), answer.tag()),
            (status, 9, 30)
        );
        assert_eq!(answer.data, vec![u32::MAX; request.answer_length()]);
    };
    all_kinds(far)
        .into_iter()
        .for_each(|request| refused(&mut rig, request, Status::MasterAbort));

    write(&mut rig, 0, window_entry(2, far, 0x4000, 0, 0x8000));
    rig.send(0, Packet::write(far, &[1]).posted());
    all_kinds(far)
        .into_iter()
        .for_each(|request| refused(&mut rig, request, Status::TargetAbort));
    // The same low bits without the extension are another address.
    refused(&mut rig, Packet::read(0x4_0000, 1), Status::MasterAbort);

    write(&mut rig, 1, export_entry(3, 0x9000, 0x1000, 0, false));
    refused(&mut rig, Packet::read(far + 0x1000, 1), Status::TargetAbort);
    write(&mut rig, 1, export_entry(3, 0x9000, 0x1000, 1, false));
    for outside in [
        Packet::read(far + 0xffc, 1),
        Packet::read(far + 0x2000, 1),
        Packet::write(far + 0x1ffc, &[1, 2]),
        Packet::write_bytes(far + 0x1ffc, u32::MAX, &[1, 2]),
        Packet::atomic(far + 0x1ffc, Atomic::Add(1)),
    ] {
        refused(&mut rig, outside, Status::TargetAbort);
    }
    write(&mut rig, 1, export_entry(3, 0x9000, 0x1000, 1, true));
    for request in all_kinds(far + 0x1000).into_iter().skip(1) {
        refused(&mut rig, request, Status::TargetAbort);
    }
    assert!(rig.host(1).arrivals.is_empty());

    let last_word = Packet::read(far + 0x1ff8, 2);
    assert_eq!(
        rig.ask(0, last_word.clone()).word(0),
        Memory::default().word(0x9ff8)
    );
    rig.net
        .write_tables(1, &[(table_address(export::ENABLED, 3), 0)])
        .unwrap();
    refused(&mut rig, last_word, Status::TargetAbort);
    assert_eq!(rig.host(1).memory, Memory::default());
}

#[test]
fn many_requesters_use_one_tag_at_once() {
    let mut rig = Rig::five("").up();
    rig.host(0).latency = 300..=900;
    for (node, unit) in (1..5).flat_map(|node| (0..12).map(move |unit| (node, unit))) {
        rig.send(
            node,
            Packet::read(at(0, 64 * (12 * node + unit) as u64), 2).named(unit, 7),
        );
    }
    for (node, _) in (1..5).flat_map(|node| (0..12).map(move |unit| (node, unit))) {
        let answer = rig.answer(node);
        let wanted = Memory::default().word(64 * (12 * node + answer.unit()) as u64);
        assert_eq!((answer.tag(), answer.word(0)), (7, wanted));
    }
}

#[test]
fn a_flush_waits_for_every_memory_that_was_written() {
    let mut rig = Rig::five("").up();
    assert_eq!(rig.ask(0, Packet::flush()).status(), Status::Normal);
    for node in 1..4 {
        rig.host(node).latency = 700 * node..=700 * node;
        rig.send(0, Packet::write(at(node as u64, 8), &[5, 0]).posted());
    }
    rig.send(0, Packet::fence());
    let answer = rig.ask(0, Packet::flush().named(3, 4));
    assert_eq!(
        (answer.kind(), answer.status(), answer.tag()),
        (Kind::TargetDone, Status::Normal, 4)
    );
    assert!((1..4).all(|node| rig.host(node).memory.word(8) == 5));
}

#[test]
fn a_peer_that_takes_no_requests_delays_nobody_until_its_queue_is_full() {
    let mut rig = Rig::five("");
    rig.host(1).withholds[NON_POSTED] = true;
    let mut rig = rig.up();
    (0..12).for_each(|tag| rig.send(0, Packet::read(at(1, 0), 1).named(1, tag)));
    let start = rig.net.cycle;
    assert_eq!(rig.ask(0, Packet::read(at(2, 0), 1)).unit(), 0);
    assert!(rig.net.cycle - start < 500);

    (12..20).for_each(|tag| rig.send(0, Packet::read(at(1, 0), 1).named(1, tag)));
    rig.send(0, Packet::read(at(2, 0), 1));
    let answers: Vec<_> = (0..21).map(|_| rig.answer(0)).collect();
    assert!((DEAD / 2..DEAD + 2000).contains(&(rig.net.cycle - start)));
    let expected = |it: &Packet| [Status::Normal, Status::Poison][it.unit()];
    assert!(answers.iter().all(|it| it.status() == expected(it)));
}

#[test]
fn an_idle_adapter_starts_a_frame_in_3_cycles() {
    let mut rig = Rig::five("").up();
    rig.run(200);
    rig.send(0, Packet::read(at(1, 0), 16));
    let sends = |net: &mut linkloom_sim::htoe::network::Network| {
        net.stations[0].get("m_axis_tvalid").unwrap() == 1
    };
    assert!(rig.net.run_until(10, sends));
    assert_eq!(rig.net.cycle - rig.host(0).last_departure, 3);
    assert_eq!(rig.next_frame_with_packets(0).len(), 64);
}

#[test]
fn a_read_over_xgmii_takes_under_500_ns_and_writes_carry_over_8_gbps() {
    let mut rig = bare_pair();
    rig.net.is_back_to_back = true;
    for (node, writes) in table_writes(&rig.htoe, &Map::for_trial(2, 1))
        .iter()
        .enumerate()
    {
        rig.net.write_tables(node, writes).unwrap();
    }
    let mut rig = rig.up();
    rig.run(200);
    rig.ask(1, Packet::read(1 << 32, 16));
    let read_ns = 6.4 * (rig.net.cycle - 1 - rig.host(1).last_departure) as f64;

    let start = rig.net.cycle;
    (0..WRITES).for_each(|_| rig.send(1, Packet::write(1 << 32, &[3; 16]).posted()));
    assert!(
        rig.net
            .run_until(4 * DEAD, |net| net.stations[0].host.arrivals.len() > WRITES)
    );
    let gbps = 10.0 * 8.0 * WRITES as f64 / (rig.net.cycle - start) as f64;
    println!("{read_ns:.0} ns, {gbps:.3} Gb/s");
    assert!(read_ns < 500.0 && gbps > 8.3);
}

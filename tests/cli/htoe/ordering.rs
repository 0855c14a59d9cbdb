//! HyperTransport's ordering table, from node 0 to node 1.

use linkloom_sim::htoe::packet::{NON_POSTED, POSTED, Packet, RESPONSE, Status};

use super::rig::*;

/// Whether the later packet arrives while the earlier one's channel has no credit.
fn passes(later: usize, pass_pw: bool, earlier: usize) -> bool {
    let mut rig = Rig::five("");
    rig.host(1).withholds[earlier] = true;
    rig.host(0).is_stalled = true;
    let mut rig = rig.up();
    // A response needs a request to answer.
    (0..2).for_each(|tag| rig.send(1, Packet::read(at(0, 0), 1).named(1, tag)));
    rig.run(400);
    let requests = rig.host(0).arrivals.clone();
    let packet = |channel: usize, mark: usize| match channel {
        POSTED => Packet::write(at(1, 0), &[mark as u32]).posted(),
        NON_POSTED => Packet::write(at(1, 0), &[mark as u32]).named(1, mark),
        _ => requests[mark].answer(Status::Normal, vec![mark as u32]),
    };
    rig.send(0, packet(earlier, 0));
    rig.send(0, packet(later, 1).with(15, 1, pass_pw.into()));
    rig.run(600);
    let marks =
        |rig: &mut Rig| -> Vec<u32> { rig.host(1).arrivals.iter().map(|it| it.data[0]).collect() };
    let has_passed = marks(&mut rig) == [1];
    rig.host(1).withholds[earlier] = false;
    rig.run(100);
    assert_eq!(marks(&mut rig), if has_passed { [1, 0] } else { [0, 1] });
    let arrived = &rig.host(1).arrivals[usize::from(!has_passed)];
    assert_eq!(arrived.bits(15, 1), usize::from(pass_pw));
    has_passed
}

/// Where the table says "may", each cell pins what the adapter does, and that both packets arrive.
macro_rules! cells {
    ($($name:ident: $later:ident, $pass_pw:literal, $earlier:ident => $passes:literal;)*) => {$(
        #[test]
        fn $name() {
            assert_eq!(passes($later, $pass_pw, $earlier), $passes);
        }
    )*};
}

cells! {
    posted_must_not_pass_posted: POSTED, false, POSTED => false;
    posted_must_pass_non_posted: POSTED, false, NON_POSTED => true;
    posted_must_pass_response: POSTED, false, RESPONSE => true;
    passing_posted_may_pass_posted: POSTED, true, POSTED => false;
    passing_posted_must_pass_non_posted: POSTED, true, NON_POSTED => true;
    passing_posted_must_pass_response: POSTED, true, RESPONSE => true;
    non_posted_must_not_pass_posted: NON_POSTED, false, POSTED => false;
    non_posted_may_pass_non_posted: NON_POSTED, false, NON_POSTED => false;
    non_posted_may_pass_response: NON_POSTED, false, RESPONSE => true;
    passing_non_posted_may_pass_posted: NON_POSTED, true, POSTED => false;
    passing_non_posted_may_pass_non_posted: NON_POSTED, true, NON_POSTED => false;
    passing_non_posted_may_pass_response: NON_POSTED, true, RESPONSE => true;
    response_must_not_pass_posted: RESPONSE, false, POSTED => false;
    response_must_pass_non_posted: RESPONSE, false, NON_POSTED => true;
    response_may_pass_response: RESPONSE, false, RESPONSE => false;
    passing_response_may_pass_posted: RESPONSE, true, POSTED => false;
    passing_response_must_pass_non_posted: RESPONSE, true, NON_POSTED => true;
    passing_response_may_pass_response: RESPONSE, true, RESPONSE => false;
}

#[test]
fn posted_writes_flow_past_a_full_queue_of_requests() {
    let mut rig = Rig::five("");
    rig.host(1).withholds[NON_POSTED] = true;
    let mut rig = rig.up();
    (0..32).for_each(|tag| rig.send(0, Packet::read(at(1, 0), 1).named(1, tag)));
    (0..300).for_each(|n| rig.send(0, Packet::write(at(1, 0), &[n]).posted()));
    rig.run(5000);
    assert_eq!(rig.host(1).arrivals.len(), 300);
    rig.host(1).withholds[NON_POSTED] = false;
    assert!((0..32).all(|_| rig.answer(0).data == [299]));
}

#[test]
fn a_reader_that_sees_the_flag_sees_the_data() {
    let mut rig = Rig::five(LOSSY).up();
    rig.host(1).latency = 0..=30;
    let (data, flag) = (at(1, 0x40), at(1, 0x800));
    for round in 1..=60 {
        rig.send(0, Packet::write(data, &[round; 16]).posted());
        rig.send(0, Packet::write(flag, &[round]).posted());
        let start = rig.net.cycle;
        while rig.ask(2, Packet::read(flag, 1)).data != [round] {
            assert!(rig.net.cycle < start + DEAD);
        }
        assert_eq!(rig.ask(2, Packet::read(data, 16)).data, [round; 16]);
    }
    assert!(rig.net.switch.counts.dropped > 20);
}

#[test]
fn a_flag_read_from_the_writer_follows_its_data() {
    let mut rig = Rig::five(LOSSY).up();
    for round in 1..=60 {
        rig.send(0, Packet::write(at(1, 0), &[round, 0]).posted());
        rig.host(0).memory.set_word(0, round.into());
        assert_eq!(rig.ask(1, Packet::read(at(0, 0), 1)).data, [round]);
        assert_eq!(rig.host(1).memory.word(0), u64::from(round));
    }
}

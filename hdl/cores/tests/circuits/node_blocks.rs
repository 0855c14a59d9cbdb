//! The node matches rust-hdl's simulator, and its Verilog is portable.

use linkloom_cores::collective::Forest;
use linkloom_cores::endpoint::Crossing;
use linkloom_cores::lane::ChannelShape;
use linkloom_cores::node::{Adaptive, Hop, Node, NodeShape};
use linkloom_cores::packet::PacketShape;
use linkloom_sim::lockstep::{compare, scramble};
use rand::Rng;

use crate::support::{assert_portable, either, verilog};

/// Every frame for another node leaves by link 0, on a channel that depends on its destination.
fn shape(nodes: usize, bytes: usize, links: usize, vcs: usize, endpoints: usize) -> NodeShape {
    let row = |node| {
        (0..nodes)
            .map(|to| {
                (to != node).then_some(Hop {
                    port: 0,
                    vc: to % vcs,
                    detours: 0,
                })
            })
            .collect()
    };
    NodeShape {
        channel: ChannelShape {
            bytes,
            lanes: 1,
            delay: 4,
        },
        links,
        vcs,
        least_buffer: 0,
        adaptive: None,
        weights: vec![0],
        mtu: 16,
        endpoints,
        user_clock: false,
        hosts: nodes,
        design_hash: 1,
        control: None,
        forest: None,
        counter_master: None,
        memory: None,
        routes: (0..nodes).map(row).collect(),
    }
}

/// With adaptive routing and two classes.
fn with_services(mut shape: NodeShape) -> NodeShape {
    (shape.routes.iter_mut().flatten().flatten()).for_each(|hop| hop.detours = 2);
    let adaptive = Adaptive {
        after: vec![[0, 3]; shape.links],
        is_indirect: false,
        is_random: true,
    };
    NodeShape {
        adaptive: Some(adaptive),
        weights: vec![0, 2],
        ..shape
    }
}

#[test]
fn the_verilog_is_portable() {
    for shape in [
        NodeShape {
            user_clock: true,
            ..with_services(shape(5, 2, 3, 1, 3))
        },
        shape(1, 2, 1, 1, 1),
        NodeShape {
            mtu: 1024,
            ..shape(64, 2, 8, 1, 1)
        },
        NodeShape {
            mtu: 8192,
            hosts: 60,
            user_clock: true,
            ..shape(100, 4, 3, 3, 3)
        },
        NodeShape {
            mtu: 18,
            ..shape(5, 2, 32, 1, 4)
        },
    ] {
        assert_portable(&verilog(&Node::new(&shape)));
    }
}

/// Two links are cabled to each other, so packets for other nodes go round and round.
#[test]
fn a_whole_node_in_loopback() {
    let (mut delivered, mut replays) = (0, 0);
    compare(
        Node::new(&with_services(shape(3, 2, 2, 1, 2))),
        2200,
        |node, random| {
            for link in 0..2 {
                let (data, k) = (
                    node.phy[1 - link].tx_data.val(),
                    node.phy[1 - link].tx_k.val(),
                );
                (node.phy[link].rx_data.next, node.phy[link].rx_k.next) = (data, k);
                if random.random_bool(0.005) && node.link_up.val().all() {
                    scramble(&mut node.phy[link].rx_data, random);
                }
            }
            node.rst.next = !node.s_axis.tready.val()
                && node.link[0].status.val() == 0
                && delivered == 0
                && random.random_bool(0.1);
            node.s_axis.tvalid.next = random.random_bool(0.3);
            node.s_axis.tlast.next = random.random_bool(0.15);
            node.s_axis.tdest.next = if node.link_up.val().all() {
                random.random_range(0..8)
            } else {
                0
            }
            .into();
            node.m_axis.tready.next = random.random_bool(0.8);
            scramble(&mut node.s_axis.tdata, random);
            scramble(&mut node.s_axis.tkeep, random);
            delivered += usize::from(node.m_axis.tvalid.val());
            replays += node.link_replay.val().count_ones();
            Some(&mut node.clock)
        },
    )
    .unwrap();
    assert!(
        delivered > 100 && replays > 0,
        "{delivered} words, {replays} replays"
    );
}

#[test]
fn the_crossing_to_a_user_clock() {
    let packets = PacketShape {
        bytes: 2,
        node_bits: 3,
        vcs: 1,
        endpoints: 1,
        mtu: 16,
        least_sequence_bits: 4,
        has_unordered: true,
    };
    let (mut sent, mut received, mut resets) = (0, 0, 0);
    compare(Crossing::new(packets), 3000, |crossing, random| {
        crossing.rst.next = random.random_bool(0.005);
        (crossing.s_axis.tvalid.next, crossing.s_axis.tlast.next) = random.random();
        (crossing.sent.tready.next, crossing.received.tvalid.next) = random.random();
        crossing.m_axis.tready.next = random.random();
        scramble(&mut crossing.s_axis.tdata, random);
        scramble(&mut crossing.s_axis.tkeep, random);
        scramble(&mut crossing.s_axis.tdest, random);
        scramble(&mut crossing.received.tdata, random);
        sent += usize::from(crossing.sent.tvalid.val());
        received += usize::from(crossing.m_axis.tvalid.val());
        resets += usize::from(crossing.user_rst.val());
        let clocks = [&mut crossing.clock, &mut crossing.user_clk];
        Some(either(clocks, random.random_range(0..2)))
    })
    .unwrap();
    assert!(sent > 100 && received > 100 && resets > 0);
}

#[test]
fn a_node_with_collectives_and_a_global_counter_is_portable() {
    let tree = Forest::edges(0, &[0, 1], &[vec![1], vec![]]);
    let shape = NodeShape {
        forest: Some(Forest {
            bytes: 8,
            trees: vec![tree],
        }),
        counter_master: Some(1),
        routes: vec![Vec::new(); 2],
        ..shape(2, 2, 1, 1, 1)
    };
    assert_portable(&verilog(&Node::new(&shape)));
}

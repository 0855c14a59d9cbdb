//! The registers of the global counter and the collectives, and one-way latency, on a ring.

use linkloom_registers::{descriptor, time, traffic, tree, tree_edge};

use super::RING;
use super::driver::Ring;

fn run(ring: &mut Ring, cycles: usize) {
    (0..cycles).for_each(|_| ring.step());
}

fn locks(ring: &mut Ring) -> [[u32; 3]; 4] {
    [0, 1, 2, 3].map(|node| {
        let lock = ring.access(node, time::LOCK.address(0), None);
        [time::IS_VALID, time::IS_MASTER, time::UPSTREAM].map(|field| field.get(lock))
    })
}

/// The least and greatest latency that `to` records of three frames.
fn latencies(ring: &mut Ring, from: usize, to: usize) -> [u32; 2] {
    let control = traffic::CONTROL.address(0);
    let taken = traffic::TAKE_STREAM.put(1) | traffic::MEASURE.put(traffic::ONE_WAY);
    for written in [0, taken] {
        (0..4).for_each(|node| _ = ring.access(node, control, Some(written)));
        run(ring, 100);
    }
    let frame = descriptor::LENGTH.put(8)
        | descriptor::DESTINATION.put(to as u32)
        | descriptor::IS_LAST.put(1);
    ring.access(from, descriptor::FRAME.address(0), Some(frame));
    ring.access(from, descriptor::DISPATCH.address(0), Some(200));
    ring.access(
        from,
        control,
        Some(taken | traffic::RUN.put(1) | traffic::PASSES.put(3)),
    );
    run(ring, 1000);
    assert_eq!(ring.access(to, traffic::LATENCY_COUNT.address(0), None), 3);
    [traffic::LATENCY_MIN, traffic::LATENCY_MAX].map(|it| ring.access(to, it.address(0), None))
}

#[test]
fn registers_show_the_services_and_the_generator_times_one_way() {
    let mut ring = Ring::new(&format!(
        "{RING}global_counter.enabled = true\ncollectives.trees = 1\n"
    ));
    // Each node then has a time of its own.
    for node in [0, 2, 1, 3] {
        ring.nodes[node].reset();
        run(&mut ring, 3000);
    }
    run(&mut ring, 15_000);
    assert_eq!(
        locks(&mut ring).map(|[valid, master, _]| (valid, master)),
        [(1, 1), (1, 0), (1, 0), (1, 0)]
    );
    let exchange = ring.access(1, time::EXCHANGE.address(0), None);
    assert!(
        (70..=76).contains(&time::ROUND_TRIP_CYCLES.get(exchange)),
        "{exchange:#x}"
    );
    let read = ring.access(2, time::COUNT_LOW.address(0), None);
    assert!((1..16).contains(&(ring.get(0, "global_count") - read)));
    assert_eq!(ring.access(2, time::COUNT_HIGH.address(0), None), 0);

    // A hop is the line's 31 cycles and a node's 11, give or take a status on its way.
    let [here, _] = latencies(&mut ring, 1, 1);
    for (from, to, hops) in [(0, 1, 1), (1, 0, 1), (1, 3, 2)] {
        let [least, most] = latencies(&mut ring, from, to);
        assert!(
            least.abs_diff(here + 42 * hops) <= 4 && most < least + 10,
            "{from} to {to}: {here} {least} {most}"
        );
    }

    let named = time::MASTER_NUMBER.put(2) | time::IS_NAMED.put(1);
    (0..4).for_each(|node| _ = ring.access(node, time::MASTER.address(0), Some(named)));
    run(&mut ring, 16_000);
    let locks = locks(&mut ring);
    assert!(
        locks[2] == [1, 1, 2] && locks.iter().all(|lock| lock[0] == 1),
        "{locks:?}"
    );

    let parent = ring.access(1, tree_edge::NEIGHBOUR.address(tree_edge::PARENT), None);
    assert_eq!(
        (
            tree_edge::IS_USED.get(parent),
            tree_edge::FAR_NODE.get(parent)
        ),
        (1, 0)
    );
    assert_eq!(
        tree::AWAITED.get(ring.access(0, tree::WAITING.address(0), None)),
        0b1110
    );
}

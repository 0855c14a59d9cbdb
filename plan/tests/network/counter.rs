//! The keys of the global counter.

use crate::support::{cluster, read};

#[test]
fn a_master_switches_it_on_and_is_part_of_the_design() {
    let built = [
        "",
        "enabled = false, master = 3",
        "enabled = true",
        "master = 3",
    ]
    .map(|keys| {
        let (node, network) = cluster(&format!("global_counter = {{ {keys} }}"));
        (
            node.global_counter.map(|it| it.master),
            node.design_hash(&network),
        )
    });
    assert_eq!(built.map(|it| it.0), [None, None, Some(0), Some(3)]);
    assert!(built[0].1 == built[1].1 && built[1].1 != built[2].1 && built[2].1 != built[3].1);
}

#[test]
fn bad_keys_are_named() {
    for (keys, message) in [
        ("global_counter.master = 64", "from 0 to 63"),
        (
            "global_counter.master = 0\ncable.length_m = 1000",
            "use clocks within 75 ppm",
        ),
        ("sim.clock_ppm = [0, 101]", "at most 100"),
    ] {
        let problems = read(keys).unwrap_err().to_string();
        assert!(problems.contains(message), "{keys}: {problems}");
    }
}

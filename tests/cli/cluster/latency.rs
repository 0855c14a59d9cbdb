//! A hop, timed at the symbol ports of nodes that are wired straight to each other.

use linkloom_sim::symbol_port::SymbolPins;

use super::rig::{ROW, Rig, setup};

/// K27.7 and K29.7.
const START: u32 = 0xfb;
const END: u32 = 0xfd;

#[test]
fn a_hop_takes_11_cycles_at_both_ends_of_any_packet() {
    let rig = Rig::new(ROW, "network.mtu=1024", |_| {});
    let (design, library) = (rig.design(""), &rig.library);
    let cables = &setup(&design).network.cables;
    let pin = |name: &str| library.pin(name).unwrap();
    let phy = [0, 1].map(|port| SymbolPins::find(library, &format!("phy{port}")).unwrap());
    let mut nodes = [0_u8, 1, 2].map(|id| {
        let mut node = library.instantiate();
        node.set(pin("node_id"), id);
        node.set(pin("m_axis_tready"), true);
        node.set(pin("s_axis_tkeep"), 3_u8);
        node.set(pin("s_axis_tdest"), 2_u8);
        node.reset();
        node
    });

    // The gap after each frame covers its way, and the first gap covers bring-up.
    for words in [0, 1, 32, 512] {
        let mut shortest = [u64::MAX; 2];
        // A status or clock compensation may get in the way of one frame, but not of all.
        for _ in 0..4 {
            let mut seen = [[0; 3]; 2];
            for cycle in 0..1801 {
                nodes[0].set(pin("s_axis_tvalid"), cycle < words);
                nodes[0].set(pin("s_axis_tlast"), cycle + 1 == words);
                for (from, to) in cables
                    .iter()
                    .flat_map(|cable| [(cable.a, cable.b), (cable.b, cable.a)])
                {
                    let symbols = phy[from.1].sent(&nodes[from.0], 0);
                    phy[to.1].receive(&mut nodes[to.0], |_, _| symbols.into());
                    if let Some(end) = [START, END]
                        .iter()
                        .position(|&byte| (symbols.k, symbols.data & 0xff) == (1, byte))
                    {
                        seen[end][from.0] = cycle;
                    }
                }
                for node in &mut nodes {
                    node.settle();
                    node.rise();
                }
            }
            shortest = [0, 1].map(|end| shortest[end].min(seen[end][1] - seen[end][0]));
        }
        assert_eq!(
            shortest,
            [if words == 0 { 0 } else { 11 }; 2],
            "{words} words"
        );
    }
}

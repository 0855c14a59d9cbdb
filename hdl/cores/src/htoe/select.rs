//! A multiplexer built as a tree, so that its depth grows as the logarithm of its choices.
//!
//! Ports: `chosen` is `choice[index]`. An index past the last goes round again.
//! Timing: combinational.

use linkloom_verilog::dialect::*;

use crate::primitives::index_bits;

#[derive(LogicBlock, Default)]
pub struct Select {
    about: About,
    pub index: Wire<In>,
    pub choice: Vec<Wire<In>>,
    pub chosen: Wire<Out>,
    /// Node `n` chooses between nodes `2n + 1` and `2n + 2`, by bit `deciding[n]` of the index.
    node: Vec<Wire<Local>>,
    deciding: Vec<Int>,
    choices: Int,
    forks: Int,
}

impl Select {
    pub fn new(choices: usize, width: usize) -> Self {
        let (bits, forks) = (index_bits(choices), choices.next_power_of_two() - 1);
        Self {
            about: About::new("select", format!("One of {choices} words of {width} bits.")),
            index: Wire::new(bits),
            choice: wires(choices, width),
            chosen: Wire::new(width),
            node: wires(2 * forks + 1, width),
            deciding: (1..=forks)
                .map(|place| Int(bits - 1 - place.ilog2() as usize))
                .collect(),
            choices: Int(choices),
            forks: Int(forks),
        }
    }
}

impl Logic for Select {
    #[hdl_gen]
    fn update(&mut self) {
        for n in 0..self.node.len() {
            if n >= self.forks.val() {
                self.node[n].next = self.choice[(n - self.forks.val()) % self.choices.val()].val();
            } else if self.index.val().get_bit(self.deciding[n].val()) {
                self.node[n].next = self.node[2 * n + 2].val();
            } else {
                self.node[n].next = self.node[2 * n + 1].val();
            }
        }
        self.chosen.next = self.node[0].val();
    }
}

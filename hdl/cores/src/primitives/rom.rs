//! A memory whose contents are part of the bitstream.
//!
//! Ports: `data` is the word that was at `address` at the last edge.
//! Reset: none.

use std::fmt::Write;

use linkloom_verilog::dialect::*;

use super::index_bits;

#[derive(LogicBlock, Default)]
pub struct Rom {
    about: About,
    pub clock: Signal<In, Clock>,
    pub address: Wire<In>,
    pub data: Wire<Out>,
    _words: Vec<u32>,
}

impl Rom {
    /// The number of `words` is a power of two, and at least 2.
    pub fn new(words: Vec<u32>, width: usize) -> Self {
        Self {
            about: About::new(
                "rom",
                format!(
                    "{} constant words of {width} bits. A read takes one clock edge.",
                    words.len()
                ),
            ),
            address: Wire::new(index_bits(words.len())),
            data: Wire::new(width),
            _words: words,
            ..Self::default()
        }
    }
}

impl Logic for Rom {
    fn update(&mut self) {
        if self.clock.pos_edge() {
            self.data.next = self._words[self.address.val().to_u128() as usize].into();
        }
    }

    fn hdl(&self) -> Verilog {
        let width: usize = self.data.width();
        let (top_bit, last_word) = (width - 1, self._words.len() - 1);
        let mut code: String = format!(
            "reg [{top_bit}:0] words [0:{last_word}];\nreg [{top_bit}:0] word_read;\n\n\
             always @(posedge clk) begin\n    word_read <= words[address];\nend\n\n\
             assign data = word_read;\n\ninitial word_read = {width}'d0;\n\ninitial begin\n"
        );
        for (address, word) in self._words.iter().enumerate() {
            writeln!(code, "    words[{address}] = {width}'h{word:x};")
                .expect("a string takes any text");
        }
        Verilog::Wrapper(Wrapper {
            code: code + "end",
            cores: String::new(),
        })
    }

    fn timing(&self) -> Vec<TimingInfo> {
        vec![TimingInfo {
            name: "rom".to_owned(),
            clock: "clock".to_owned(),
            inputs: vec!["address".to_owned()],
            outputs: vec!["data".to_owned()],
        }]
    }
}

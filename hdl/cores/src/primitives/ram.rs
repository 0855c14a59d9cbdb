//! A memory with one write port and one read port.
//!
//! Ports: `write` stores `write_data` at `write_address`; `read_data` is the word at
//! `read_address`. Addresses must be below the depth.
//! Timing: distributed RAM reads at once and ignores `read`. Block RAM reads at the next edge where
//! `read` is high; reading a word at the edge that writes it is not allowed.
//! Reset: none. It holds zeros after configuration.

use linkloom_verilog::dialect::*;

use super::index_bits;

/// Deeper memories go into block RAM. Past this depth, distributed RAM needs slow, wide
/// multiplexers on the LUT4 families.
const DEEPEST_DISTRIBUTED: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RamStyle {
    #[default]
    Distributed,
    Block,
}

impl RamStyle {
    pub fn for_depth(depth: usize) -> Self {
        if depth > DEEPEST_DISTRIBUTED {
            Self::Block
        } else {
            Self::Distributed
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct Ram {
    about: About,
    pub clock: Signal<In, Clock>,
    pub write: Signal<In, Bit>,
    pub write_address: Wire<In>,
    pub write_data: Wire<In>,
    pub read: Wire<In>,
    pub read_address: Wire<In>,
    pub read_data: Wire<Out>,
    _style: RamStyle,
    _words: Vec<Word>,
}

impl Ram {
    pub fn new(depth: usize, width: usize, style: RamStyle) -> Self {
        let (name, timing) = match style {
            RamStyle::Distributed => ("lut_ram", "Distributed RAM: a read takes no clock edge."),
            RamStyle::Block => ("block_ram", "Block RAM: a read takes one clock edge."),
        };
        Self {
            about: About::new(name, format!("{depth} words of {width} bits. {timing}")),
            clock: Signal::default(),
            write: Signal::default(),
            write_address: Wire::new(index_bits(depth)),
            write_data: Wire::new(width),
            read: Wire::new(usize::from(style == RamStyle::Block)),
            read_address: Wire::new(index_bits(depth)),
            read_data: Wire::new(width),
            _style: style,
            _words: vec![Word::default(); depth],
        }
    }
}

impl Logic for Ram {
    fn update(&mut self) {
        let edge: bool = self.clock.pos_edge();
        let read_at: usize = self.read_address.val().to_u128() as usize;
        if edge && self.read.val().any() {
            self.read_data.next = self._words[read_at];
        }
        if edge && self.write.val() {
            self._words[self.write_address.val().to_u128() as usize] = self.write_data.val();
        }
        if self._style == RamStyle::Distributed {
            self.read_data.next = self._words[read_at];
        }
    }

    fn hdl(&self) -> Verilog {
        let (depth, width) = (self._words.len(), self.write_data.width());
        let (top_bit, last_word) = (width - 1, depth - 1);
        let (style, read_port) = match self._style {
            RamStyle::Distributed => (
                "distributed",
                "assign read_data = words[read_address];".to_owned(),
            ),
            RamStyle::Block => (
                "block",
                format!(
                    "reg [{top_bit}:0] word_read;\n\n\
                     always @(posedge clk) begin\n    if (read) word_read <= words[read_address];\nend\n\n\
                     assign read_data = word_read;\n\n\
                     initial word_read = {width}'d0;"
                ),
            ),
        };
        let code: String = format!(
            "(* ram_style = \"{style}\", no_rw_check *)\n\
             reg [{top_bit}:0] words [0:{last_word}];\n\n\
             always @(posedge clk) begin\n    if (write) words[write_address] <= write_data;\nend\n\n\
             {read_port}\n\n\
             integer word_index;\n\
             initial begin\n    \
             for (word_index = 0; word_index < {depth}; word_index = word_index + 1)\n        \
             words[word_index] = {width}'d0;\nend"
        );
        Verilog::Wrapper(Wrapper {
            code,
            cores: String::new(),
        })
    }

    fn timing(&self) -> Vec<TimingInfo> {
        let mut inputs: Vec<&str> = vec!["write", "write_address", "write_data", "read"];
        inputs.extend((self._style == RamStyle::Block).then_some("read_address"));
        vec![TimingInfo {
            name: "ram".to_owned(),
            clock: "clock".to_owned(),
            inputs: inputs.into_iter().map(str::to_owned).collect(),
            outputs: vec!["read_data".to_owned()],
        }]
    }
}

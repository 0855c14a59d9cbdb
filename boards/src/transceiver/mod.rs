//! Each family's transceivers, behind the same ports.
//!
//! A wrapper takes `system_clk`, `rst`, `tick` and `tock` from the timebase, `word_clk`, and
//! `word_clk_runs`. Each of its lanes has four pads and, with byte 0 and bit 0 first:
//!
//! | Lane | Ports |
//! |---|---|
//! | Coded | The [symbol port](linkloom_cores::lane::SymbolPort) |
//! | Raw | The [raw port](linkloom_cores::lane::RawPort), and `rx_align`: high while nothing is heard |
//!
//! Sending and receiving are reset apart, so the word clock and the core run with no cable.

mod dcua;
mod gt11;
mod gt11_primitive;
mod gt_custom;
mod gtxe2;
mod primitive;

use anyhow::Result;
use linkloom_catalogue::{Board, Kind};
use linkloom_cores::primitives::Synchroniser;
use linkloom_plan::Transceivers;
use linkloom_verilog::assembly::{Assembly, Library, Part, Tap};

use crate::glue::{Sequence, Step, SymbolStage};
use crate::sheet::{Sheet, level};

const COMMON_INPUTS: [&str; 6] = [
    "system_clk",
    "rst",
    "tick",
    "tock",
    "word_clk",
    "word_clk_runs",
];

/// What a family has added to a top level.
pub struct Added {
    pub word_clk: Tap,
    /// The PLL behind `word_clk` is locked.
    pub is_steady: Tap,
    /// The instances that take the common inputs.
    pub wrappers: Vec<String>,
    /// For each of the core's lanes, what its pins begin with.
    pub lanes: Vec<String>,
}

pub struct Wanted<'a> {
    pub board: &'a Board,
    pub settings: &'a Transceivers,
    pub word_mhz: f64,
    pub is_raw: bool,
}

pub fn add(library: &mut Library, sheet: &mut Sheet, wanted: &Wanted) -> Result<Added> {
    match wanted.board.transceiver {
        Kind::GtCustom => gt_custom::add(library, sheet, wanted),
        Kind::Gt11 => gt11::add(library, sheet, wanted),
        Kind::Gtxe2 => gtxe2::add(library, sheet, wanted),
        Kind::Dcua => dcua::add(library, sheet, wanted),
    }
}

/// The inputs that every wrapper has.
#[derive(Clone)]
pub struct Common([Tap; 6]);

impl Common {
    pub fn new(system_clk: &Tap, top: &Assembly, word_clk: &Tap) -> Self {
        let [rst, tick, tock] =
            ["rst", "tick", "tock"].map(|it| top.tap(&format!("timebase.{it}")));
        let runs: Tap = top.tap("word_clock.is_running");
        Self([system_clk.clone(), rst, tick, tock, word_clk.clone(), runs])
    }

    fn declare(wrapper: &mut Assembly) -> Self {
        Self(COMMON_INPUTS.map(|name| wrapper.input(name, 1)))
    }

    pub fn pass_to(&self, assembly: &mut Assembly, instance: &str) {
        let inputs: Vec<(&str, &Tap)> = COMMON_INPUTS.into_iter().zip(&self.0).collect();
        assembly.connect(instance, &inputs);
    }

    fn system_clk(&self) -> &Tap {
        &self.0[0]
    }

    fn word_clk(&self) -> &Tap {
        &self.0[4]
    }

    fn word_clk_runs(&self) -> &Tap {
        &self.0[5]
    }
}

/// A wrapper while it is being drawn.
struct Wrapper<'a, 'o> {
    library: &'a mut Library<'o>,
    it: Assembly,
    common: Common,
}

impl<'a, 'o> Wrapper<'a, 'o> {
    fn new(library: &'a mut Library<'o>, name: &str, summary: &str) -> Self {
        let mut it: Assembly = Assembly::new(name, summary);
        let common: Common = Common::declare(&mut it);
        Self {
            library,
            it,
            common,
        }
    }

    fn finish(self) -> Result<Part> {
        Ok(self.library.assembly(self.it)?)
    }

    /// Adds a reset sequence, and returns its controls. A receiver passes its `rx_align`.
    fn sequence(
        &mut self,
        name: &str,
        steps: &[Step],
        conditions: &[Tap],
        rx_align: Option<&Tap>,
    ) -> Result<Tap> {
        let module: &str = if rx_align.is_some() {
            "rx_reset"
        } else {
            "tx_reset"
        };
        let part: Part = (self.library).block(&Sequence::new(module, conditions.len(), steps))?;
        self.it.add(name, &part);
        let [clk, rst, tick, tock, ..] = &self.common.0;
        let inputs = [
            ("clk", clk),
            ("rst", rst),
            ("tick", tick),
            ("tock", tock),
            ("conditions", &Tap::join(conditions.iter().cloned())),
            ("is_content", &rx_align.map_or(level(true), Tap::inverted)),
        ];
        self.it.connect(name, &inputs);
        Ok(self.it.tap(&format!("{name}.controls")))
    }

    /// `value`, on `clock`. It is low after configuration.
    fn synchronised(&mut self, name: &str, value: &Tap, clock: &Tap) -> Result<Tap> {
        let part: Part = self.library.block(&Synchroniser::new(value.width()))?;
        self.it.add(name, &part);
        self.it
            .connect(name, &[("clk", clock), ("unsettled", value)]);
        Ok(self.it.tap(&format!("{name}.settled")))
    }

    /// A reset, on the word clock. It is high after configuration.
    fn word_reset(&mut self, name: &str, reset: &Tap) -> Result<Tap> {
        let clock: Tap = self.common.word_clk().clone();
        Ok(self
            .synchronised(name, &reset.inverted(), &clock)?
            .inverted())
    }

    /// Gives a coded lane its data ports, and returns the data and the K flags to send.
    fn symbols(&mut self, heard: Heard) -> Result<[Tap; 2]> {
        let (bytes, alarms) = (heard.k.width(), Tap::join(heard.alarms));
        let part: Part = self
            .library
            .block(&SymbolStage::new(bytes, alarms.width()))?;
        let it: &mut Assembly = &mut self.it;
        it.add("stage", &part);
        let (data, k) = (it.input("tx_data", 8 * bytes), it.input("tx_k", bytes));
        let inputs = [
            ("clk", self.common.word_clk()),
            ("tx_data", &data),
            ("tx_k", &k),
            ("heard_data", &heard.data),
            ("heard_k", &heard.k),
            ("bad_code", &heard.bad_code),
            ("bad_disparity", &heard.bad_disparity),
            ("alarms", &alarms),
            ("is_ready", &Tap::join(heard.is_ready)),
        ];
        it.connect("stage", &inputs);
        for port in ["rx_data", "rx_k", "rx_error", "fault"] {
            it.output(port, &it.tap(&format!("stage.{port}")));
        }
        Ok([it.tap("stage.sent_data"), it.tap("stage.sent_k")])
    }

    /// Gives a lane, whose ports begin with `lane`, the primitive's RX P, RX N, TX P and TX N.
    fn serial_pads(&mut self, lane: &str, pins: [&str; 4]) {
        for (port, pin) in ["rx_p", "rx_n"].into_iter().zip(pins) {
            let pad: Tap = self.it.input(&format!("{lane}{port}"), 1);
            self.it.drive(pin, &pad);
        }
        for (port, pin) in ["tx_p", "tx_n"].into_iter().zip(&pins[2..]) {
            self.it.output(&format!("{lane}{port}"), &self.it.tap(pin));
        }
    }
}

/// What a transceiver that does 8b/10b reports, first symbol lowest.
struct Heard {
    data: Tap,
    k: Tap,
    bad_code: Tap,
    bad_disparity: Tap,
    alarms: Vec<Tap>,
    /// The sender, and the receiver.
    is_ready: [Tap; 2],
}

impl Heard {
    /// From the low bits of the outputs that Xilinx's families share, on the instance `gt`.
    fn low_first(it: &Assembly, bytes: usize, alarms: Vec<Tap>, is_ready: [Tap; 2]) -> Self {
        Self {
            data: it.tap("gt.RXDATA").bits(0, 8 * bytes),
            k: it.tap("gt.RXCHARISK").bits(0, bytes),
            bad_code: it.tap("gt.RXNOTINTABLE").bits(0, bytes),
            bad_disparity: it.tap("gt.RXDISPERR").bits(0, bytes),
            alarms,
            is_ready,
        }
    }
}

//! A raw line into one channel of the `bert` core, with the clock that is recovered from it.

use anyhow::Result;

use super::bert::Path;
use super::known_line::KnownLine;
use super::{ChannelReport, Phase};
use crate::line::LineSettings;
use crate::verilator::{Library, Model, Pin};

/// The receiver reports in batches of 8 words, so its count of words is this uncertain.
const SLACK_WORDS: u64 = 16;

pub struct RawPath {
    line: KnownLine,
    width: u64,
    /// What the recovered clock brings in this cycle, if it has an edge.
    arriving: Option<u128>,
    words_since_clear: u64,
    injected: u64,
    tx_raw: Pin,
    rx_raw: Pin,
    rx_clk: Pin,
}

impl RawPath {
    pub fn new(library: &Library, channel: usize, settings: &LineSettings) -> Result<Self> {
        let pin = |name: &str| library.pin(&format!("line{channel}_{name}"));
        let tx_raw: Pin = pin("tx_raw")?;
        let width: u64 = library.width(tx_raw) as u64;
        // Nothing aligns a raw receiver's words with the sender's.
        let bit_offset: u64 = settings.seed % width;
        Ok(Self {
            line: KnownLine::new(settings, bit_offset as usize),
            width,
            arriving: None,
            words_since_clear: 0,
            injected: 0,
            tx_raw,
            rx_raw: pin("rx_raw")?,
            rx_clk: pin("rx_clk")?,
        })
    }
}

impl Path for RawPath {
    fn send(&mut self, sender: Option<&Model>, phase: Phase) {
        self.arriving = sender.map(|model| {
            let word: u64 = model.get(self.tx_raw) as u64;
            self.line.carry(word).deliver(phase, &mut self.injected)
        });
        self.words_since_clear += u64::from(sender.is_some());
        if phase == Phase::Clear {
            self.words_since_clear = 0;
        }
    }

    fn present(&mut self, receiver: &mut Model, _: bool, _: Phase) {
        receiver.set(self.rx_clk, false);
        if let Some(word) = self.arriving {
            receiver.set(self.rx_raw, word);
        }
    }

    fn raise_clock(&self, receiver: &mut Model) {
        receiver.set(self.rx_clk, self.arriving.is_some());
    }

    fn delay_cycles(&self) -> u64 {
        self.line.delay_cycles()
    }

    fn logic_cycles(&self) -> u64 {
        0
    }

    fn injected(&self) -> u64 {
        self.injected
    }

    fn miscount(&self, report: &ChannelReport) -> Option<String> {
        report.miscount(
            self.words_since_clear * self.width,
            SLACK_WORDS * self.width,
        )
    }
}

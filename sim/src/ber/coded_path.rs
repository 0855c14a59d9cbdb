//! An 8b/10b line into one Aurora channel of the `bert` core.

use anyhow::Result;

use super::bert::Path;
use super::{ChannelReport, Phase};
use crate::line::{Line, LineSettings, Received};
use crate::symbol_port::SymbolPins;
use crate::verilator::{Library, Model, Pin};

/// More cycles than a word spends in Aurora's logic at both ends.
const AURORA_CYCLES: u64 = 8;

pub struct CodedPath {
    line: Line,
    channel: usize,
    /// In both directions: an error on the way out can restart the link too.
    is_flawless: bool,
    flipped_before: u64,
    injected: u64,
    /// Bad symbols that the tester must have counted, and that it may have.
    bad_while_counting: u64,
    bad_ever: u64,
    channel_up: Pin,
    phy: SymbolPins,
}

impl CodedPath {
    pub fn new(library: &Library, channel: usize, settings: &LineSettings) -> Result<Self> {
        Ok(Self {
            line: Line::new(settings),
            channel,
            is_flawless: settings.ber == 0.0 && settings.burst_rate == 0.0,
            flipped_before: 0,
            injected: 0,
            bad_while_counting: 0,
            bad_ever: 0,
            channel_up: library.pin("channel_up")?,
            phy: SymbolPins::find(library, &format!("phy{channel}"))?,
        })
    }
}

impl Path for CodedPath {
    fn send(&mut self, sender: Option<&Model>, phase: Phase) {
        if let Some(model) = sender {
            self.line.send(self.phy.sent(model, 0));
        }
        match phase {
            Phase::Clear => self.flipped_before = self.line.bits_flipped(),
            Phase::Snapshot => self.injected = self.line.bits_flipped() - self.flipped_before,
            Phase::Locking | Phase::Quiet | Phase::Counting => {}
        }
    }

    fn present(&mut self, receiver: &mut Model, runs: bool, phase: Phase) {
        if !runs {
            return;
        }
        let is_up: bool = receiver.get(self.channel_up) >> self.channel & 1 == 1;
        self.line.allow_realignment(self.phy.may_realign(receiver));
        self.phy.receive(receiver, |_, invert| {
            let word: Received = self.line.receive(invert);
            let bad: u64 = u64::from(is_up) * u64::from(word.error.count_ones());
            self.bad_ever += bad;
            self.bad_while_counting += u64::from(phase == Phase::Counting) * bad;
            word
        });
    }

    fn delay_cycles(&self) -> u64 {
        self.line.delay_cycles() as u64
    }

    fn logic_cycles(&self) -> u64 {
        AURORA_CYCLES
    }

    fn injected(&self) -> u64 {
        self.injected
    }

    /// Decoding spreads one flipped line bit over a byte, so only the code errors can be foretold.
    fn miscount(&self, report: &ChannelReport) -> Option<String> {
        let (counted, bad) = (report.code_errors.unwrap_or(0), self.bad_while_counting);
        if report.bits == 0 {
            Some("did not lock".to_owned())
        } else if !(bad..=self.bad_ever).contains(&counted) {
            Some(format!(
                "counted {counted} code errors, but {bad} symbols were bad"
            ))
        } else if self.is_flawless && report.errors + report.lock_losses > 0 {
            Some("had errors on a flawless cable: is `cable.ppm` too high?".to_owned())
        } else {
            None
        }
    }
}

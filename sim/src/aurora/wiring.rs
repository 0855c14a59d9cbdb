//! The lines between two ends, for either kind of transceiver.

use anyhow::Result;
use rand::Rng;

use crate::line::{Cable, Line, LineSettings, RawLine};
use crate::symbol_port::SymbolPins;
use crate::traffic::random_stream;
use crate::verilator::{Library, Model, Pin};

/// `tx_raw`, `rx_clk`, `rx_raw` and `rx_lost` of one lane.
type RawPins = [Pin; 4];

/// The lines are listed by sending end, then by lane.
pub enum Wiring {
    Symbols(SymbolPins, [Vec<Line>; 2]),
    Raw(Vec<RawPins>, [Vec<RawLine>; 2]),
}

impl Wiring {
    /// `settings` gives each lane's line from end 0 to end 1.
    pub fn new(library: &Library, settings: impl Fn(usize) -> LineSettings) -> Result<Self> {
        let raw_pins = |lane: usize| -> Option<RawPins> {
            let pin = |signal: &str| library.optional_pin(&format!("line{lane}_{signal}"));
            Some([
                pin("tx_raw")?,
                pin("rx_clk")?,
                pin("rx_raw")?,
                pin("rx_lost")?,
            ])
        };
        let raw: Vec<RawPins> = (0..).map_while(raw_pins).collect();
        let both_ways = |lanes: usize, bytes: usize| -> [Vec<LineSettings>; 2] {
            let forward = (0..lanes).map(|lane| LineSettings {
                bytes,
                ..settings(lane)
            });
            [
                forward.clone().collect(),
                forward.map(|line| line.reversed()).collect(),
            ]
        };
        let Some([tx_raw, ..]) = raw.first() else {
            let pins: SymbolPins = SymbolPins::find(library, "phy")?;
            return Ok(Self::Symbols(
                pins,
                both_ways(pins.lanes, pins.bytes).map(|way| way.iter().map(Line::new).collect()),
            ));
        };
        let bits: usize = library.width(*tx_raw);
        let line = |line: &LineSettings| {
            RawLine::new(
                line,
                random_stream(line.seed, "offset", 0).random_range(0..bits),
            )
        };
        let lines = both_ways(raw.len(), bits / linkloom_code8b10b::GROUP_BITS)
            .map(|way| way.iter().map(line).collect());
        Ok(Self::Raw(raw, lines))
    }

    /// The cables that `end` sends on.
    pub fn cables(&mut self, end: usize) -> Vec<&mut Cable> {
        match self {
            Self::Symbols(_, lines) => lines[end].iter_mut().map(|line| &mut **line).collect(),
            Self::Raw(_, lines) => lines[end].iter_mut().map(|line| &mut **line).collect(),
        }
    }

    pub fn delay_cycles(&self) -> usize {
        match self {
            Self::Symbols(_, [lines, _]) => {
                lines.iter().map(Line::delay_cycles).fold(0, usize::max)
            }
            Self::Raw(_, [lines, _]) => lines.iter().map(RawLine::delay_cycles).fold(0, usize::max),
        }
    }

    /// Runs a cycle of the sender. Raw bits bring their own clock, so they arrive now too.
    pub fn send(&mut self, end: usize, sender: &Model, receiver: &mut Model) {
        match self {
            Self::Symbols(pins, lines) => pins.send(sender, &mut lines[end]),
            Self::Raw(pins, lines) => {
                for (&[tx_raw, rx_clk, rx_raw, rx_lost], line) in pins.iter().zip(&mut lines[end]) {
                    line.send(sender.get(tx_raw) as u64);
                    let received = line.receive();
                    receiver.set(rx_raw, received.bits);
                    receiver.set(rx_lost, received.lost);
                    for level in [false, true] {
                        receiver.set(rx_clk, level);
                        receiver.evaluate();
                    }
                }
            }
        }
    }

    pub fn receive(&mut self, end: usize, receiver: &mut Model) {
        if let Self::Symbols(pins, lines) = self {
            pins.receive_from(receiver, &mut lines[1 - end]);
        }
    }
}

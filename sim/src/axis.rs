//! Drives and watches AXI4-Stream ports.

use std::collections::BTreeMap;

use anyhow::Result;
use rand::Rng;
use rand::distr::Bernoulli;

use crate::Random;
use crate::traffic::Frame;
use crate::verilator::{Library, Model, Pin};

/// The signals of one stream. Those that a core lacks are `None`.
#[derive(Clone, Copy)]
pub struct Pins {
    data: Pin,
    keep: Option<Pin>,
    valid: Pin,
    ready: Option<Pin>,
    last: Option<Pin>,
    /// `tdest` going in, `tid` coming out.
    address: Option<Pin>,
    user: Option<Pin>,
    pub word_bytes: usize,
}

impl Pins {
    pub fn find(library: &Library, prefix: &str) -> Result<Self> {
        let optional = |signal: &str| library.optional_pin(&format!("{prefix}_{signal}"));
        let data: Pin = library.pin(&format!("{prefix}_tdata"))?;
        Ok(Self {
            data,
            keep: optional("tkeep"),
            valid: library.pin(&format!("{prefix}_tvalid"))?,
            ready: optional("tready"),
            last: optional("tlast"),
            address: optional("tdest").or(optional("tid")),
            user: optional("tuser"),
            word_bytes: library.width(data) / 8,
        })
    }

    /// The same stream, with each word taken as a frame of its own.
    pub fn word_by_word(self) -> Self {
        Self { last: None, ..self }
    }

    /// How many numbers `tdest` or `tid` can hold.
    pub fn addresses(&self, library: &Library) -> usize {
        1 << self.address.map_or(0, |pin| library.width(pin))
    }

    pub fn has_keep(&self) -> bool {
        self.keep.is_some()
    }

    fn write(&self, model: &mut Model, beat: Beat) {
        model.set(self.data, beat.data);
        for (pin, value) in [
            (self.keep, beat.keep),
            (self.last, beat.last.into()),
            (self.address, beat.address),
        ] {
            if let Some(pin) = pin {
                model.set(pin, value);
            }
        }
    }

    fn read(&self, model: &Model) -> Beat {
        let or = |pin: Option<Pin>, absent: u32| pin.map_or(absent, |pin| model.get(pin) as u32);
        Beat {
            data: model.get(self.data),
            keep: or(self.keep, low_bits(self.word_bytes)),
            last: or(self.last, 1) == 1,
            address: or(self.address, 0),
            user: or(self.user, 0) == 1,
        }
    }
}

fn low_bits(count: usize) -> u32 {
    (1 << count) - 1
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Beat {
    data: u128,
    keep: u32,
    last: bool,
    address: u32,
    user: bool,
}

/// Decides in each cycle whether a port holds back.
pub struct Stalls {
    chance: Option<Bernoulli>,
    random: Random,
}

impl Stalls {
    pub fn new(chance: f64, random: Random) -> Self {
        Self {
            chance: Bernoulli::new(chance).ok().filter(|_| chance > 0.0),
            random,
        }
    }

    pub fn strikes(&mut self) -> bool {
        self.chance.is_some_and(|chance| self.random.sample(chance))
    }
}

/// Sends frames into a design.
pub struct Source {
    pins: Pins,
    stalls: Stalls,
    frame: Option<Frame>,
    sent_bytes: usize,
    is_valid: bool,
    pub total_bytes: u64,
}

impl Source {
    pub fn new(pins: Pins, stalls: Stalls) -> Self {
        Self {
            pins,
            stalls,
            frame: None,
            sent_bytes: 0,
            is_valid: false,
            total_bytes: 0,
        }
    }

    pub fn frame(&self) -> Option<&Frame> {
        self.frame.as_ref()
    }

    /// Whether a word is on offer that the design has not taken.
    pub fn is_waiting(&self) -> bool {
        self.is_valid
    }

    /// The bytes of the word on offer.
    pub fn offered_bytes(&self) -> Option<&[u8]> {
        let frame: &Frame = self.frame.as_ref().filter(|_| self.is_valid)?;
        frame.bytes[self.sent_bytes..]
            .chunks(self.pins.word_bytes)
            .next()
    }

    /// How far behind its schedule the word on offer is in `cycle`.
    pub fn lateness(&self, cycle: u64) -> u64 {
        let words: u64 = (self.sent_bytes / self.pins.word_bytes) as u64;
        (self.frame.as_ref()).map_or(0, |frame| cycle.saturating_sub(frame.due + words))
    }

    /// Gives up the frame in progress, as logic that is reset does.
    pub fn abandon(&mut self) {
        (self.frame, self.sent_bytes, self.is_valid) = (None, 0, false);
    }

    /// Sets the inputs for a cycle, and asks for a frame if it has none.
    pub fn drive(&mut self, model: &mut Model, next_frame: impl FnOnce() -> Option<Frame>) {
        if self.is_valid {
            return;
        }
        if self.frame.is_none() {
            self.frame = next_frame();
        }
        // Whatever the protocol leaves undefined is noise, so that a design cannot lean on it.
        let noise: u64 = self.stalls.random.random();
        let mut beat: Beat = Beat {
            data: (noise as u128) << 64 | noise as u128,
            keep: noise as u32,
            last: noise >> 63 == 1,
            address: (noise >> 32) as u32,
            user: false,
        };
        if let Some(frame) = self.frame.as_ref().filter(|_| !self.stalls.strikes()) {
            let rest: &[u8] = &frame.bytes[self.sent_bytes..];
            let count: usize = rest.len().min(self.pins.word_bytes);
            let data: u128 = rest[..count]
                .iter()
                .rev()
                .fold(beat.data, |data, &byte| data << 8 | u128::from(byte));
            beat = Beat {
                data,
                keep: low_bits(count),
                last: count == rest.len(),
                address: frame.destination as u32,
                user: false,
            };
            self.is_valid = true;
        }
        self.pins.write(model, beat);
        model.set(self.pins.valid, self.is_valid);
    }

    /// Whether a word moves at the coming edge. `started` is told if it is a frame's first.
    pub fn sample(&mut self, model: &Model, started: impl FnOnce(&Frame)) -> bool {
        let moves: bool = self.is_valid && self.pins.ready.is_none_or(|ready| model.is_high(ready));
        if let Some(frame) = self.frame.as_ref().filter(|_| moves) {
            if self.sent_bytes == 0 {
                started(frame);
            }
            self.is_valid = false;
            self.total_bytes += self
                .pins
                .word_bytes
                .min(frame.bytes.len() - self.sent_bytes) as u64;
            self.sent_bytes += self.pins.word_bytes;
            if self.sent_bytes >= frame.bytes.len() {
                (self.frame, self.sent_bytes) = (None, 0);
            }
        }
        moves
    }
}

/// A frame that has come out of a design.
pub struct Arrival<'a> {
    pub source: usize,
    pub bytes: &'a [u8],
    /// When its first word became valid.
    pub cycle: u64,
    /// `tuser` was set on its last word.
    pub is_marked: bool,
}

/// Takes frames out of a design, and holds it to the stream's rules.
pub struct Sink {
    pins: Pins,
    stalls: Stalls,
    is_ready: bool,
    /// The word that was valid and not taken in the last cycle.
    held: Option<Beat>,
    /// The cycle and `tid` of the first word of the frame in progress.
    opening: Option<(u64, u32)>,
    bytes: Vec<u8>,
    /// Long frames come in pieces of this many bytes, between which other senders' may come.
    piece_bytes: Option<usize>,
    /// Frames between two pieces, by `tid`: each one's first cycle, and its bytes so far.
    parked: BTreeMap<u32, (u64, Vec<u8>)>,
    /// While set, the sink takes nothing.
    pub is_stopped: bool,
    pub total_bytes: u64,
    /// The first rule that the design broke.
    pub violation: Option<String>,
}

impl Sink {
    pub fn new(pins: Pins, stalls: Stalls) -> Self {
        Self {
            pins,
            stalls,
            is_ready: true,
            held: None,
            opening: None,
            bytes: Vec::new(),
            piece_bytes: None,
            parked: BTreeMap::new(),
            is_stopped: false,
            total_bytes: 0,
            violation: None,
        }
    }

    /// A sink for a network that splits frames into pieces of `bytes`, and that ends a frame
    /// which it has cut short with a marked word of no meaning.
    pub fn in_pieces_of(self, bytes: usize) -> Self {
        Self {
            piece_bytes: Some(bytes),
            ..self
        }
    }

    /// The senders whose frames have begun and not ended.
    pub fn open_frames(&self) -> impl Iterator<Item = usize> {
        let current = self.opening.map(|(_, source)| source);
        (self.parked.keys().copied().chain(current)).map(|source| source as usize)
    }

    pub fn drive(&mut self, model: &mut Model) {
        if let Some(ready) = self.pins.ready {
            self.is_ready = !self.is_stopped && !self.stalls.strikes();
            model.set(ready, self.is_ready);
        }
    }

    /// Forgets the frame in progress, as logic that is reset does.
    pub fn abandon(&mut self) {
        (self.held, self.opening) = (None, None);
        self.bytes.clear();
        self.parked.clear();
    }

    /// Whether the design offers a word. `arrived` is told if a frame ends at the coming edge.
    pub fn sample(&mut self, model: &Model, cycle: u64, arrived: impl FnOnce(Arrival)) -> bool {
        let beat: Option<Beat> = model
            .is_high(self.pins.valid)
            .then(|| self.pins.read(model));
        let held: Option<Beat> = self.held.take();
        self.require(
            held.is_none() || held == beat,
            cycle,
            "a word changed or vanished before it was taken",
        );
        let Some(beat) = beat else { return false };
        if self.piece_bytes.is_some() {
            self.turn_to(beat.address);
        }
        let (first_cycle, source) = *self.opening.get_or_insert((cycle, beat.address));
        if !self.is_ready {
            self.held = Some(beat);
            return true;
        }
        let count: usize = beat.keep.count_ones() as usize;
        let is_whole: bool = count == self.pins.word_bytes;
        self.require(
            is_whole || (beat.last && beat.keep == low_bits(count)),
            cycle,
            "`tkeep` has a gap",
        );
        self.require(
            beat.address == source,
            cycle,
            "`tid` changed within a frame",
        );
        if !(beat.user && self.piece_bytes.is_some()) {
            self.bytes
                .extend_from_slice(&beat.data.to_le_bytes()[..count]);
            self.total_bytes += count as u64;
        }
        if beat.last {
            arrived(Arrival {
                source: source as usize,
                bytes: &self.bytes,
                cycle: first_cycle,
                is_marked: beat.user,
            });
            self.bytes.clear();
            self.opening = None;
        }
        true
    }

    /// Takes up the frame from `sender`, if the one in progress is between two pieces.
    fn turn_to(&mut self, sender: u32) {
        if let Some((cycle, source)) = self.opening {
            let is_between = |piece: usize| self.bytes.len().is_multiple_of(piece);
            if source == sender || !self.piece_bytes.is_some_and(is_between) {
                return;
            }
            (self.parked).insert(source, (cycle, std::mem::take(&mut self.bytes)));
            self.opening = None;
        }
        if let Some((cycle, bytes)) = self.parked.remove(&sender) {
            (self.opening, self.bytes) = (Some((cycle, sender)), bytes);
        }
    }

    fn require(&mut self, holds: bool, cycle: u64, otherwise: &str) {
        if !holds && self.violation.is_none() {
            self.violation = Some(format!("in cycle {cycle}, {otherwise}"));
        }
    }
}

//! One end of an Aurora link: its model, its traffic, and what it has counted.

use std::collections::VecDeque;

use anyhow::Result;
use linkloom_plan::Traffic;
use rand::Rng;

use crate::Random;
use crate::axis::{Pins, Sink, Source, Stalls};
use crate::scoreboard::{Bytes, Scoreboard};
use crate::timing::Departure;
use crate::traffic::{Fabric, Schedule, random_stream};
use crate::verilator::{Library, Model, Pin};

/// In a stream, a flipped bit may show only as a later word's disparity error. The words this
/// close before a mark are not held against the design.
const DETECTION_WORDS: usize = 8;

/// The chance in each cycle that a user flow control message is offered.
const MESSAGE_CHANCE: f64 = 0.002;

/// The sender's number, and which of these the traffic is, make a scoreboard's route.
const FRAMES: usize = 0;
const MESSAGES: usize = 1;

/// Pulses of each error output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct ErrorCounts {
    pub soft_errors: u64,
    pub hard_errors: u64,
    pub frame_errors: u64,
    pub overflows: u64,
}

pub struct End<'a> {
    pub model: Model,
    number: usize,
    pub(super) word_bytes: usize,
    pub(super) schedule: Schedule<'a>,
    pub(super) source: Source,
    pub(super) sink: Sink,
    messages: Option<Messages>,
    is_stream: bool,
    /// Stream words that a mark may yet excuse, with their cycles.
    recent_words: VecDeque<(Vec<u8>, u64)>,
    rst: Pin,
    channel_up: Pin,
    status: Pin,
    error_pins: [Option<Pin>; 4],
    pub(super) errors: [u64; 4],
    /// Frames, words of a stream, and messages that arrived marked.
    pub(super) marked: u64,
    /// Cycles of this end's clock since traffic began.
    pub(super) cycle: u64,
    /// How many more cycles `rst` stays high.
    pub reset_cycles: u64,
}

impl<'a> End<'a> {
    pub(super) fn new(
        library: &Library,
        model: Model,
        number: usize,
        traffic: &'a Traffic,
        is_stream: bool,
    ) -> Result<Self> {
        let (input, output) = (
            Pins::find(library, "s_axis")?,
            Pins::find(library, "m_axis")?,
        );
        let fabric: Fabric = Fabric {
            ports: 2,
            dimensions: Vec::new(),
            addresses: 2,
            word_bytes: input.word_bytes,
            whole_words: is_stream,
        };
        let stalls = |chance: f64, side: &str| {
            Stalls::new(chance, random_stream(traffic.seed, side, number))
        };
        let has_messages: bool = library.optional_pin("s_ufc_valid").is_some();
        Ok(Self {
            model,
            number,
            word_bytes: input.word_bytes,
            schedule: Schedule::new(traffic, fabric, number),
            source: Source::new(input, stalls(traffic.source_stall, "source")),
            sink: Sink::new(
                if is_stream {
                    output.word_by_word()
                } else {
                    output
                },
                stalls(traffic.sink_stall, "sink"),
            ),
            messages: has_messages
                .then(|| Messages::new(library, random_stream(traffic.seed, "messages", number)))
                .transpose()?,
            is_stream,
            recent_words: VecDeque::new(),
            rst: library.pin("rst")?,
            channel_up: library.pin("channel_up")?,
            status: library.pin("status")?,
            error_pins: ["soft_error", "hard_error", "frame_error", "overflow"]
                .map(|name| library.optional_pin(name)),
            errors: [0; 4],
            marked: 0,
            cycle: 0,
            reset_cycles: 0,
        })
    }

    pub fn is_up(&self) -> bool {
        self.model.is_high(self.channel_up)
    }

    /// The step of bring-up.
    pub fn status(&self) -> usize {
        self.model.get(self.status) as usize
    }

    /// Runs one cycle, and says whether the user's side of the design had anything to do.
    pub(super) fn step(
        &mut self,
        scoreboard: &mut Scoreboard,
        now: u64,
        has_traffic: bool,
    ) -> bool {
        let in_reset: bool = self.reset_cycles > 0;
        self.model.set(self.rst, in_reset);
        let is_offering: bool = has_traffic && !in_reset;
        self.source.drive(&mut self.model, || {
            is_offering.then(|| self.schedule.next_frame(self.cycle))?
        });
        self.sink.drive(&mut self.model);
        if let Some(messages) = &mut self.messages {
            messages.drive(
                &mut self.model,
                is_offering && !self.schedule.is_finished(self.cycle),
            );
        }
        self.model.settle();
        let is_busy: bool = self.sample(scoreboard, now);
        self.model.rise();
        if in_reset {
            // The user's logic shares the reset.
            self.source.abandon();
            self.sink.abandon();
            self.reset_cycles -= 1;
        }
        self.cycle += u64::from(has_traffic);
        is_busy
    }

    fn sample(&mut self, scoreboard: &mut Scoreboard, now: u64) -> bool {
        let (sent, received) = ((self.number, FRAMES), (1 - self.number, FRAMES));
        let is_holding_back: bool = self.source.frame().is_some() && !self.source.is_waiting();
        let word: Option<Vec<u8>> = self
            .source
            .offered_bytes()
            .filter(|_| self.is_stream)
            .map(<[u8]>::to_vec);
        let departure: Departure = Departure {
            cycle: now,
            waited: self.source.lateness(self.cycle),
        };
        let accepted: bool = self.source.sample(&self.model, |frame| {
            if !self.is_stream {
                scoreboard.expect(sent, frame.bytes.clone(), departure);
            }
        });
        if let Some(word) = word.filter(|_| accepted) {
            scoreboard.expect(sent, word.into(), departure);
        }

        let offered: bool = self.sink.sample(&self.model, now, |arrival| {
            if arrival.is_marked {
                self.marked += 1 + self.recent_words.drain(..).count() as u64;
            } else if self.is_stream {
                self.recent_words
                    .push_back((arrival.bytes.to_vec(), arrival.cycle));
            } else {
                scoreboard.check(received, arrival.bytes, arrival.cycle);
            }
        });
        self.release_words(scoreboard, DETECTION_WORDS);

        if let Some(messages) = &mut self.messages {
            self.marked += messages.sample(&self.model, scoreboard, self.number);
        }
        for (pin, count) in self.error_pins.iter().zip(&mut self.errors) {
            *count += u64::from(pin.is_some_and(|pin| self.model.is_high(pin)));
        }
        is_holding_back || accepted || offered
    }

    /// Checks all the stream words that are held back but the last `keep`.
    pub(super) fn release_words(&mut self, scoreboard: &mut Scoreboard, keep: usize) {
        let surplus: usize = self.recent_words.len().saturating_sub(keep);
        for (word, cycle) in self.recent_words.drain(..surplus) {
            scoreboard.check((1 - self.number, FRAMES), &word, cycle);
        }
    }
}

/// Sends and receives user flow control messages, which the scoreboard treats as frames.
struct Messages {
    /// `data`, `size`, `valid`, then `ready` going in and `error` coming out.
    input: [Pin; 4],
    output: [Pin; 4],
    random: Random,
    is_offered: bool,
}

impl Messages {
    fn new(library: &Library, random: Random) -> Result<Self> {
        let pins = |side: &str, last: &str| -> Result<[Pin; 4]> {
            let pin = |signal: &str| library.pin(&format!("{side}_ufc_{signal}"));
            Ok([pin("data")?, pin("size")?, pin("valid")?, pin(last)?])
        };
        Ok(Self {
            input: pins("s", "ready")?,
            output: pins("m", "error")?,
            random,
            is_offered: false,
        })
    }

    fn drive(&mut self, model: &mut Model, may_offer: bool) {
        let [data, size, valid, _] = self.input;
        if !self.is_offered {
            self.is_offered = may_offer && self.random.random_bool(MESSAGE_CHANCE);
            model.set(data, self.random.random::<u128>());
            model.set(size, self.random.random::<u8>());
            model.set(valid, self.is_offered);
        }
    }

    /// Returns 1 if a marked message arrived.
    fn sample(&mut self, model: &Model, scoreboard: &mut Scoreboard, end: usize) -> u64 {
        let message = |[data, size, ..]: [Pin; 4]| {
            model.get(data).to_le_bytes()[..2 * (model.get(size) as usize + 1)].to_vec()
        };
        if self.is_offered && model.is_high(self.input[3]) {
            self.is_offered = false;
            let bytes: Bytes = message(self.input).into();
            scoreboard.expect((end, MESSAGES), bytes, Departure::default());
        }
        let [.., valid, error] = self.output.map(|pin| model.is_high(pin));
        if valid && !error {
            scoreboard.judge((1 - end, MESSAGES), &message(self.output));
        }
        u64::from(valid && error)
    }
}

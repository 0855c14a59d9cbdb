//! One of a node's links: its symbol port, the line that arrives there, and what it has counted.

use anyhow::Result;
use linkloom_plan::{CableChange, End};

use crate::line::{Line, LineSettings, Received, Symbols};
use crate::symbol_port::SymbolPins;
use crate::verilator::{Library, Model, Pin};

/// The words that a node sent in one batch, for each port.
pub type Outbox = Vec<Vec<Symbols>>;

/// The values of `link{p}_status`.
const STEPS: [&str; 8] = [
    "in reset",
    "aligning",
    "acknowledging",
    "bonding",
    "verifying",
    "greeting",
    "refused, since the far end is another design",
    "up",
];

/// The direction of a cable that arrives at a port.
pub struct Incoming {
    pub cable: usize,
    pub from: End,
    pub line: Line,
    pub is_plugged: bool,
    /// Its error ratio while its sender is not tuned.
    ber: f64,
    tuning: Option<usize>,
    pub tamper: Option<Box<dyn FnMut(Symbols) -> Symbols + Send>>,
}

impl Incoming {
    pub fn new(cable: usize, from: End, settings: &LineSettings) -> Self {
        Self {
            cable,
            from,
            line: Line::new(settings),
            is_plugged: true,
            ber: settings.ber,
            tuning: None,
            tamper: None,
        }
    }

    pub fn change(&mut self, change: CableChange) {
        match change {
            CableChange::Unplug => self.line.unplug(),
            CableChange::Plug => self.line.plug(),
            CableChange::ErrorRatio(ber) => {
                self.ber = ber;
                return self.line.set_ber(ber);
            }
        }
        self.is_plugged = change == CableChange::Plug;
    }

    /// Follows the sender's pre-emphasis. `ratios` has the error ratio for each.
    pub fn tune(&mut self, tuning: Option<usize>, ratios: &[f64]) {
        if std::mem::replace(&mut self.tuning, tuning) != tuning {
            let tuned: Option<&f64> = tuning.and_then(|step| ratios.get(step));
            self.line.set_ber(*tuned.unwrap_or(&self.ber));
        }
    }

    /// Puts what the far end sent in the last batch on the line.
    pub fn carry(&mut self, heard: &[Outbox]) {
        for &word in &heard[self.from.0][self.from.1] {
            self.line
                .send(self.tamper.as_mut().map_or(word, |tamper| tamper(word)));
        }
    }
}

pub struct Link {
    pub pins: SymbolPins,
    /// A spare link has none.
    pub incoming: Option<Incoming>,
    status: Pin,
    peer: [Pin; 2],
    /// `is_set` and `preemphasis`.
    tuning: Option<(Pin, Pin)>,
    /// Words sent that held no control symbol.
    pub data_words: u64,
    pub replays: u64,
}

impl Link {
    /// A link that hears an open cable until it is given one.
    pub fn new(library: &Library, model: &mut Model, port: usize) -> Result<Self> {
        let pins: SymbolPins = SymbolPins::find(library, &format!("phy{port}"))?;
        pins.receive(model, |_, _| Received {
            error: (1 << pins.bytes) - 1,
            fault: true,
            ..Received::default()
        });
        let pin = |signal: &str| library.pin(&format!("link{port}_{signal}"));
        let tuning = |signal: &str| library.optional_pin(&format!("tuning{port}_{signal}"));
        Ok(Self {
            pins,
            tuning: tuning("is_set").zip(tuning("preemphasis")),
            incoming: None,
            status: pin("status")?,
            peer: [pin("peer_node")?, pin("peer_port")?],
            data_words: 0,
            replays: 0,
        })
    }

    #[inline]
    pub fn receive(&mut self, model: &mut Model) {
        if let Some(incoming) = &mut self.incoming {
            self.pins
                .receive_from(model, std::slice::from_mut(&mut incoming.line));
        }
    }

    #[inline]
    pub fn send(&mut self, model: &Model, sent: &mut Vec<Symbols>) {
        if self.incoming.is_some() {
            let word: Symbols = self.pins.sent(model, 0);
            self.data_words += u64::from(word.k == 0);
            sent.push(word);
        }
    }

    /// The pre-emphasis that has been set in place of the design's.
    pub fn tuning(&self, model: &Model) -> Option<usize> {
        let (is_set, preemphasis) = self.tuning?;
        (model.is_high(is_set)).then(|| model.get(preemphasis) as usize)
    }

    /// How far bring-up has come, in words.
    pub fn step(&self, model: &Model) -> &'static str {
        STEPS[model.get(self.status) as usize]
    }

    /// Who the link says that it was greeted by.
    pub fn peer(&self, model: &Model) -> End {
        self.peer.map(|pin| model.get(pin) as usize).into()
    }
}

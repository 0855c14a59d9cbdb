//! Drives `s_collective` and watches `m_collective`.

use anyhow::Result;

use super::script::{Request, number};
use crate::axis::Stalls;
use crate::verilator::{Library, Model, Pin};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    pub tree: usize,
    /// `m_collective_tuser`.
    pub outcome: u8,
    pub source: usize,
    pub bytes: Vec<u8>,
}

struct Pins {
    data: Pin,
    keep: Pin,
    valid: Pin,
    ready: Pin,
    last: Pin,
    dest: Pin,
    user: Pin,
}

impl Pins {
    fn find(library: &Library, prefix: &str) -> Result<Self> {
        let pin = |signal: &str| library.pin(&format!("{prefix}_t{signal}"));
        Ok(Self {
            data: pin("data")?,
            keep: pin("keep")?,
            valid: pin("valid")?,
            ready: pin("ready")?,
            last: pin("last")?,
            dest: pin("dest")?,
            user: pin("user")?,
        })
    }
}

pub struct Streams {
    requests: Pins,
    answers: Pins,
    source: Pin,
    word_bytes: usize,
    /// The source's and the sink's.
    pub(super) stalls: [Option<Stalls>; 2],
    /// The tree, the request, and how many of its bytes have gone.
    sending: Option<(usize, Request, usize)>,
    is_offering: bool,
    arriving: Vec<u8>,
}

impl Streams {
    pub fn new(library: &Library) -> Result<Self> {
        let requests: Pins = Pins::find(library, "s_collective")?;
        Ok(Self {
            word_bytes: library.width(requests.keep),
            requests,
            answers: Pins::find(library, "m_collective")?,
            source: library.pin("m_collective_tid")?,
            stalls: [None, None],
            sending: None,
            is_offering: false,
            arriving: Vec::new(),
        })
    }

    pub fn is_sending(&self) -> bool {
        self.sending.is_some()
    }

    pub fn send(&mut self, tree: usize, request: Request) {
        self.sending = Some((tree, request, 0));
    }

    pub fn abandon(&mut self, model: &mut Model) {
        (self.sending, self.is_offering) = (None, false);
        self.arriving.clear();
        model.set(self.requests.valid, false);
    }

    /// Sets the pins for the coming edge. Gives an answer whose last word moves at it.
    pub fn step(&mut self, model: &mut Model, is_stopped: bool) -> Option<Answer> {
        let pins: &Pins = &self.requests;
        self.is_offering |=
            self.sending.is_some() && !self.stalls[0].as_mut().is_some_and(Stalls::strikes);
        model.set(pins.valid, self.is_offering);
        if let Some((tree, request, sent)) = self.sending.as_mut().filter(|_| self.is_offering) {
            let rest: &[u8] = &request.bytes[*sent..];
            let word: &[u8] = &rest[..rest.len().min(self.word_bytes)];
            let is_last: bool = word.len() == rest.len();
            model.set(pins.data, number(word));
            model.set(pins.keep, (1_u8 << word.len()) - 1);
            model.set(pins.last, is_last);
            model.set(pins.dest, *tree as u64);
            model.set(pins.user, request.code);
            if model.is_high(pins.ready) {
                *sent += word.len();
                self.is_offering = false;
                self.sending.take_if(|_| is_last);
            }
        }

        let pins: &Pins = &self.answers;
        let is_ready: bool = !is_stopped && !self.stalls[1].as_mut().is_some_and(Stalls::strikes);
        model.set(pins.ready, is_ready);
        if !is_ready || !model.is_high(pins.valid) {
            return None;
        }
        let kept = (0..self.word_bytes).filter(|byte| model.get(pins.keep) >> byte & 1 == 1);
        self.arriving
            .extend(kept.map(|byte| (model.get(pins.data) >> (8 * byte)) as u8));
        model.is_high(pins.last).then(|| Answer {
            tree: model.get(pins.dest) as usize,
            outcome: model.get(pins.user) as u8,
            source: model.get(self.source) as usize,
            bytes: std::mem::take(&mut self.arriving),
        })
    }
}

//! What can be chosen about a line.

/// The byte of the received word that a comma is put in when the receiver aligns to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommaByte {
    Fixed(usize),
    /// Drawn again at each alignment.
    Random,
}

/// What a receiver hears with no cable in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenCable {
    Silence,
    Noise,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineSettings {
    /// Symbols in a word: 2 or 4.
    pub bytes: usize,
    /// Cycles through both transceivers.
    pub latency: usize,
    pub length_m: f64,
    pub line_rate_gbps: f64,
    /// The chance that a line bit flips.
    pub ber: f64,
    /// The chance that a burst starts at a line bit.
    pub burst_rate: f64,
    /// A burst flips its first bit, and each of the others with a chance of one half.
    pub burst_bits: u64,
    /// The two wires are swapped, which inverts every bit.
    pub swapped: bool,
    pub sender_ppm: f64,
    pub receiver_ppm: f64,
    pub comma_byte: CommaByte,
    /// How many commas in a row, off the present boundary and on one other, move the boundary.
    pub commas_to_realign: u32,
    /// Whether the transceiver has an input for `rx_align`.
    pub obeys_align: bool,
    /// Extra delay, as between bonded lanes.
    pub skew_symbols: usize,
    /// How far the elastic buffer may stray from half full, either way.
    pub slack_symbols: usize,
    pub open_cable: OpenCable,
    /// Whether an open cable and a realignment raise `fault`. A buffer error always does.
    pub reports_loss: bool,
    pub seed: u64,
}

impl Default for LineSettings {
    fn default() -> Self {
        Self {
            bytes: 2,
            latency: 30,
            length_m: 1.0,
            line_rate_gbps: 3.125,
            ber: 0.0,
            burst_rate: 0.0,
            burst_bits: 16,
            swapped: false,
            sender_ppm: 0.0,
            receiver_ppm: 0.0,
            comma_byte: CommaByte::Fixed(0),
            commas_to_realign: 1,
            obeys_align: true,
            skew_symbols: 0,
            slack_symbols: 16,
            open_cable: OpenCable::Silence,
            reports_loss: true,
            seed: 1,
        }
    }
}

impl LineSettings {
    /// The other direction of the same cable, with errors of its own.
    pub fn reversed(&self) -> Self {
        Self {
            sender_ppm: self.receiver_ppm,
            receiver_ppm: self.sender_ppm,
            seed: !self.seed,
            ..*self
        }
    }

    pub(super) fn word_bits(&self) -> usize {
        assert!(matches!(self.bytes, 2 | 4), "a word has 2 or 4 symbols");
        self.bytes * linkloom_code8b10b::GROUP_BITS
    }

    /// Both transceivers and the cable, rounded up.
    pub(super) fn flight_cycles(&self) -> usize {
        self.latency + linkloom_plan::cable_cycles(self.length_m, self.line_rate_gbps, self.bytes)
    }
}

//! One step of a reflected CRC over a word as wide as the CRC, of which only some bytes may count.
//!
//! Ports: `result` is `state` after the bytes of `data` whose bits of `keep` are set; those come
//! first. Seeding and the final inversion are the user's.
//! Timing: combinational.

use linkloom_verilog::dialect::*;

/// A CRC that takes each byte's lowest bit first, starts at all ones, and is sent inverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CrcKind {
    pub bytes: usize,
    /// With the highest power's coefficient in bit 0, and x^n left out.
    pub reflected_polynomial: u32,
}

impl CrcKind {
    pub const X25: Self = Self {
        bytes: 2,
        reflected_polynomial: 0x8408,
    };
    pub const ETHERNET: Self = Self {
        bytes: 4,
        reflected_polynomial: 0xedb8_8320,
    };

    pub fn bits(self) -> usize {
        8 * self.bytes
    }

    /// The state after one whole word, given the old state XORed with that word.
    pub fn advance(self, mixed: u32) -> u32 {
        self.advance_by(self.bits(), mixed)
    }

    fn advance_by(self, bits: usize, mixed: u32) -> u32 {
        (0..bits).fold(mixed, |state, _| {
            (state >> 1) ^ ((state & 1) * self.reflected_polynomial)
        })
    }

    /// The state after any message and its own CRC.
    pub fn residue(self) -> Const {
        Const::new(self.bits(), self.advance(u32::MAX >> (32 - self.bits())))
    }
}

/// `result` is `state` after all of `data`, which is no wider. Combinational.
#[derive(LogicBlock, Default)]
pub struct CrcWord {
    about: About,
    pub state: Wire<In>,
    pub data: Wire<In>,
    pub result: Wire<Out>,
    mixed: Wire<Local>,
    /// For each bit of `result`, the bits of `mixed` that it is the parity of.
    taps: Vec<Const>,
}

impl CrcWord {
    pub fn new(kind: CrcKind, width: usize) -> Self {
        let row = |bit: usize| {
            Word::from_bits(
                (0..kind.bits()).map(|from| kind.advance_by(width, 1 << from) >> bit & 1 == 1),
            )
        };
        let summary: String = format!(
            "{width} bits of the reflected CRC-{} with polynomial {:#x}.",
            kind.bits(),
            kind.reflected_polynomial
        );
        Self {
            about: About::new("crc_word", summary),
            state: Wire::new(kind.bits()),
            data: Wire::new(width),
            result: Wire::new(kind.bits()),
            mixed: Wire::new(kind.bits()),
            taps: (0..kind.bits()).map(|bit| row(bit).into()).collect(),
        }
    }
}

impl Logic for CrcWord {
    #[hdl_gen]
    fn update(&mut self) {
        self.mixed.next = self.state.val() ^ self.data.val();
        for bit in 0..self.taps.len() {
            self.result.next = self
                .result
                .val()
                .replace_bit(bit, (self.mixed.val() & self.taps[bit].val()).xor());
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct CrcStep {
    about: About,
    pub state: Wire<In>,
    pub data: Wire<In>,
    pub keep: Wire<In>,
    pub result: Wire<Out>,

    /// A short word is moved to the top, where the zeros below it change nothing.
    mixed: Wire<Local>,
    untouched: Wire<Local>,
    whole: CrcWord,
    bytes: Int,
}

impl CrcStep {
    pub fn new(kind: CrcKind) -> Self {
        Self {
            about: About::new(
                "crc_step",
                "One step of a CRC over the bytes of a word that `keep` marks.",
            ),
            state: Wire::new(kind.bits()),
            data: Wire::new(kind.bits()),
            keep: Wire::new(kind.bytes),
            result: Wire::new(kind.bits()),
            mixed: Wire::new(kind.bits()),
            untouched: Wire::new(kind.bits()),
            whole: CrcWord::new(kind, kind.bits()),
            bytes: Int(kind.bytes),
        }
    }
}

impl Logic for CrcStep {
    #[hdl_gen]
    fn update(&mut self) {
        self.mixed.next = 0.into();
        self.untouched.next = self.state.val();
        for b in 0..self.bytes.val() {
            if self.keep.val().get_bit(b) {
                self.mixed.next =
                    (self.state.val() ^ self.data.val()) << (8 * (self.bytes.val() - 1 - b));
                self.untouched.next = self.state.val() >> (8 * (b + 1));
            }
        }
        self.whole.state.next = self.mixed.val();
        self.whole.data.next = 0.into();
        self.result.next = self.whole.result.val() ^ self.untouched.val();
    }
}

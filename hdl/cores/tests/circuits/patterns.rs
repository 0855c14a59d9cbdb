//! The test patterns a bit at a time, written from their definitions and not from the circuits.

use linkloom_cores::prbs::Pattern;

#[derive(Clone, Copy, Debug)]
pub struct Standard {
    pub pattern: Pattern,
    pub degree: usize,
    tap: usize,
    pub inverted: bool,
    /// The 64 bits that follow `degree` ones, before inversion, the earliest on the left.
    pub vector: u64,
}

const fn standard(pattern: Pattern, taps: (usize, usize), inverted: bool, vector: u64) -> Standard {
    Standard {
        pattern,
        degree: taps.0,
        tap: taps.1,
        inverted,
        vector,
    }
}

pub const STANDARDS: [Standard; 7] = [
    standard(Pattern::PRBS7, (7, 6), true, 0x020C_28F2_2CEA_7D0E),
    standard(Pattern::PRBS9, (9, 5), false, 0x07BE_2E64_129D_A3CF),
    standard(Pattern::PRBS11, (11, 9), false, 0x0060_3C19_8FF6_05C2),
    standard(Pattern::PRBS15, (15, 14), true, 0x0002_000C_0028_00F0),
    standard(Pattern::PRBS20, (20, 3), false, 0x1C71_C8DC_8D28_D282),
    standard(Pattern::PRBS23, (23, 18), true, 0x0000_3E00_0FFC_03E0),
    standard(Pattern::PRBS31, (31, 28), true, 0x0000_000E_0000_00FC),
];

pub struct Serial {
    standard: Standard,
    /// The latest bit is bit 0.
    state: u32,
}

impl Standard {
    /// The sequence that follows `state`, or a lone one if that is empty.
    pub fn after(self, state: u32) -> Serial {
        Serial {
            standard: self,
            state: (state & (u32::MAX >> (32 - self.degree))).max(1),
        }
    }

    /// Whether `bits`, as on the line, are a stretch of this pattern.
    pub fn made(self, bits: &[bool]) -> bool {
        let follows =
            |t: usize| bits[t] == bits[t - self.degree] ^ bits[t - self.tap] ^ self.inverted;
        (self.degree..bits.len()).all(follows) && bits.contains(&true) && bits.contains(&false)
    }
}

impl Serial {
    pub fn word(&mut self, width: usize) -> u128 {
        let Standard {
            degree,
            tap,
            inverted,
            ..
        } = self.standard;
        (0..width).fold(0, |word, place| {
            let bit = (self.state >> (degree - 1) ^ self.state >> (tap - 1)) & 1;
            self.state = self.state << 1 | bit;
            word | u128::from(bit ^ u32::from(inverted)) << place
        })
    }
}

pub fn bits_of(word: u128, width: usize) -> impl Iterator<Item = bool> {
    (0..width).map(move |place| word >> place & 1 == 1)
}

//! The test patterns, and the arithmetic that turns a serial definition into a word a clock.

use linkloom_verilog::dialect::Word;

/// The sequence b[t] = b[t - degree] ^ b[t - tap], and how it is put on the line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pattern {
    degree: usize,
    tap: usize,
    /// The standard sends the complement.
    pub(super) inverted: bool,
    /// Each word is the last one moved on by a single bit.
    slides: bool,
}

impl Pattern {
    pub const PRBS7: Self = Self::prbs(7, 6, true);
    pub const PRBS9: Self = Self::prbs(9, 5, false);
    pub const PRBS11: Self = Self::prbs(11, 9, false);
    pub const PRBS15: Self = Self::prbs(15, 14, true);
    pub const PRBS20: Self = Self::prbs(20, 3, false);
    pub const PRBS23: Self = Self::prbs(23, 18, true);
    pub const PRBS31: Self = Self::prbs(31, 28, true);
    /// Kritikos's pattern: a window that slides along PRBS15. It needs words of 15 bits or more,
    /// and a link that keeps their boundaries.
    pub const WINDOW: Self = Self {
        slides: true,
        ..Self::prbs(15, 14, false)
    };

    const fn prbs(degree: usize, tap: usize, inverted: bool) -> Self {
        Self {
            degree,
            tap,
            inverted,
            slides: false,
        }
    }

    pub fn degree(self) -> usize {
        self.degree
    }

    /// Words before the pattern repeats at this width.
    pub fn period_in_words(self, width: usize) -> u64 {
        let period: u64 = (1 << self.degree) - 1;
        let stride: u64 = self.stride(width) as u64;
        let shared = (1..=stride).filter(|&n| stride.is_multiple_of(n) && period.is_multiple_of(n));
        period / shared.max().unwrap_or(1)
    }

    fn stride(self, width: usize) -> usize {
        if self.slides { 1 } else { width }
    }

    /// For each bit of the next word, which of the last `history` bits it is the parity of.
    pub(super) fn taps(self, width: usize, history: usize) -> Vec<Word> {
        assert!(
            !self.slides || width >= self.degree,
            "a sliding window must hold the whole state"
        );
        let mut bits: Vec<Word> = (0..history).map(|i| Word::new(history, 1) << i).collect();
        for t in history..history + self.stride(width) {
            bits.push(bits[t - self.degree] ^ bits[t - self.tap]);
        }
        bits.split_off(bits.len() - width)
    }

    /// The last `history` bits on the line, once the word that follows `degree` ones is out.
    pub(super) fn opening(self, width: usize, history: usize) -> Word {
        let mut bits: Vec<bool> = vec![true; history];
        for t in history..history + width {
            bits.push(bits[t - self.degree] ^ bits[t - self.tap]);
        }
        Word::from_bits(bits[width..].iter().map(|bit| bit ^ self.inverted))
    }

    /// How many neighbouring bits of the word to watch to be sure of seeing both levels. One does,
    /// unless the width shares so large a factor with the period that a bit can stand still.
    pub(super) fn bits_to_watch(self, width: usize) -> usize {
        if self.period_in_words(width) < self.degree as u64 {
            self.degree
        } else {
            1
        }
    }
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let window: &str = if self.slides { "a window on " } else { "" };
        let inverted: &str = if self.inverted { ", inverted" } else { "" };
        write!(
            f,
            "{window}x^{} + x^{} + 1{inverted}",
            self.degree, self.tap
        )
    }
}

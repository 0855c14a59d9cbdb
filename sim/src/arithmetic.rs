//! What a reduction must give, by Rust's own arithmetic, and operands that are likely to show a fault.

use linkloom_plan::{Operand, Operator};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::Random;

macro_rules! of_integers {
    ($integer:ty, $unsigned:ty, $operator:expr, $a:expr, $b:expr) => {{
        let (a, b) = ($a as $integer, $b as $integer);
        let result: $integer = match $operator {
            Operator::Sum => a.wrapping_add(b),
            Operator::Min => a.min(b),
            Operator::Max => a.max(b),
            Operator::And => a & b,
            Operator::Or => a | b,
            Operator::Xor => a ^ b,
        };
        result as $unsigned as u64
    }};
}

macro_rules! of_floats {
    ($float:ty, $operator:expr, $a:expr, $b:expr) => {{
        let (a, b) = (<$float>::from_bits($a as _), <$float>::from_bits($b as _));
        // Rust leaves open which zero is the smaller. IEEE 754 says the negative one.
        let result: $float = match $operator {
            Operator::Min if a == b => std::cmp::min_by(a, b, <$float>::total_cmp),
            Operator::Max if a == b => std::cmp::max_by(a, b, <$float>::total_cmp),
            Operator::Min => a.min(b),
            Operator::Max => a.max(b),
            _ => a + b,
        };
        result.to_bits() as u64
    }};
}

/// Operands and results are given by their bits.
pub fn combine(operator: Operator, operand: Operand, a: u64, b: u64) -> u64 {
    match operand {
        Operand::U32 => of_integers!(u32, u32, operator, a, b),
        Operand::I32 => of_integers!(i32, u32, operator, a, b),
        Operand::U64 => of_integers!(u64, u64, operator, a, b),
        Operand::I64 => of_integers!(i64, u64, operator, a, b),
        Operand::F32 => of_floats!(f32, operator, a, b),
        Operand::F64 => of_floats!(f64, operator, a, b),
    }
}

/// The same bits, or two NaNs, whose bits Rust leaves open.
pub fn is_same(operand: Operand, a: u64, b: u64) -> bool {
    let is_nan = |bits: u64| match operand {
        Operand::F32 => f32::from_bits(bits as u32).is_nan(),
        Operand::F64 => f64::from_bits(bits).is_nan(),
        _ => false,
    };
    a == b || (is_nan(a) && is_nan(b))
}

/// The bits of a float of this size's exponent and fraction.
fn layout(operand: Operand) -> (u32, u32) {
    if operand.bytes() == 4 {
        (8, 23)
    } else {
        (11, 52)
    }
}

/// Zeros, subnormals, the largest numbers, infinities, NaNs, ties, and the neighbours of each.
/// They are also the extremes of the integers.
pub fn edge_values(operand: Operand) -> Vec<u64> {
    let (exponent_bits, fraction_bits) = layout(operand);
    let (top, one, place) = (
        (1 << exponent_bits) - 1,
        (1 << (exponent_bits - 1)) - 1,
        u64::from(fraction_bits),
    );
    let exponents = [
        0,
        1,
        2,
        one - place - 2,
        one - place - 1,
        one - 1,
        one,
        top - place - 2,
        top - 1,
        top,
    ];
    let fractions: [u64; 4] = [0, 1, 1 << (fraction_bits - 1), (1 << fraction_bits) - 1];
    let magnitudes = exponents
        .into_iter()
        .flat_map(|exponent| fractions.map(|fraction| exponent << fraction_bits | fraction));
    magnitudes
        .flat_map(|magnitude| [magnitude, magnitude | 1 << (exponent_bits + fraction_bits)])
        .collect()
}

/// One of the operands of a sum, whose others are drawn with the same `scale`. With probability
/// `oddity` it is an edge value.
pub fn draw(operand: Operand, scale: u64, oddity: f64, random: &mut Random) -> u64 {
    if random.random_bool(oddity) {
        return *edge_values(operand).choose(random).expect("there are some");
    }
    let (exponent_bits, fraction_bits) = layout(operand);
    let bits: u64 = random.random::<u64>() >> (64 - 8 * operand.bytes());
    if !matches!(operand, Operand::F32 | Operand::F64) {
        return bits;
    }
    // Only exponents that are close make the rounding, and so the order, matter.
    let (top, spread): (u64, u64) = ((1 << exponent_bits) - 1, 1 << random.random_range(0..7));
    let exponent: u64 = (scale % top).saturating_sub(random.random_range(0..spread));
    bits & !(top << fraction_bits) | exponent << fraction_bits
}

//! What a count of errors says about an error ratio, if errors are independent of each other.

use linkloom_plan::ErrorTest;
use serde::Serialize;
use statrs::function::gamma::gamma_lr;

/// The mean of a Poisson process that gives more than `errors` with a chance of `confidence`.
pub fn most_errors_expected(errors: u64, confidence: f64) -> f64 {
    // Bisection, because statrs's own inverse gives NaN for millions of errors.
    let more: f64 = errors as f64 + 1.0;
    let (mut low, mut high) = (0.0, more + 20.0 * more.sqrt());
    for _ in 0..f64::MANTISSA_DIGITS {
        let mean: f64 = (low + high) / 2.0;
        if gamma_lr(more, mean) < confidence {
            low = mean;
        } else {
            high = mean;
        }
    }
    high
}

/// The true ratio is below this, with the given confidence.
pub fn upper_bound(errors: u64, bits: u64, confidence: f64) -> f64 {
    (most_errors_expected(errors, confidence) / bits as f64).min(1.0)
}

/// How long a line must run without an error to show that it is better than `ber`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Target {
    pub ber: f64,
    pub confidence: f64,
    pub line_rate_gbps: f64,
    pub bits: f64,
    pub seconds: f64,
}

impl From<&ErrorTest> for Target {
    fn from(test: &ErrorTest) -> Self {
        let bits: f64 = most_errors_expected(0, test.confidence) / test.target_ber;
        Self {
            ber: test.target_ber,
            confidence: test.confidence,
            line_rate_gbps: test.line_rate_gbps,
            bits,
            seconds: bits / (test.line_rate_gbps * 1e9),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_match_the_published_table() {
        for (confidence, row) in [
            (0.90, ["2.303", "3.890", "5.322", "6.681"]),
            (0.95, ["2.996", "4.744", "6.296", "7.754"]),
            (0.99, ["4.605", "6.638", "8.406", "10.045"]),
        ] {
            let ours = [0, 1, 2, 3].map(|errors| most_errors_expected(errors, confidence));
            assert_eq!(ours.map(|mean| format!("{mean:.3}")), row);
        }
    }

    #[test]
    fn large_counts_approach_the_normal_bound() {
        for errors in [10_000_u64, 10_000_000, 10_000_000_000] {
            let excess = most_errors_expected(errors, 0.95) - errors as f64;
            let deviations = excess / (errors as f64).sqrt();
            assert!((deviations - 1.645).abs() < 0.03, "{errors}: {deviations}");
        }
    }

    #[test]
    fn no_bits_prove_nothing() {
        assert_eq!(upper_bound(0, 0, 0.95), 1.0);
    }

    #[test]
    fn one_in_a_trillion_takes_16_minutes() {
        assert_eq!(Target::from(&ErrorTest::default()).seconds.round(), 959.0);
    }
}

//! The transceivers that linkloom can drive. Each stands for one FPGA family and its tools.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "Name", rename_all = "snake_case")]
pub enum Kind {
    /// Virtex-II Pro
    GtCustom,
    /// Virtex-4 FX
    Gt11,
    /// Kintex-7 and Virtex-7
    Gtxe2,
    /// ECP5
    Dcua,
}

/// The values that a driver setting can take. They are the transceiver's own codes.
#[derive(Clone, Debug)]
pub struct Code {
    pub values: Vec<usize>,
    pub default: usize,
    pub meaning: &'static str,
}

/// A line rate, and the setting that gives it. Dividers that a transceiver lacks are 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Pll {
    pub gbps: f64,
    pub multiplier: usize,
    /// The GTXE2's second multiplier, 4 or 5.
    pub prescaler: usize,
    pub input_divider: usize,
    pub output_divider: usize,
}

impl TryFrom<Name> for Kind {
    type Error = String;
    fn try_from(name: Name) -> Result<Self, String> {
        match &*name {
            "gt_custom" => Ok(Kind::GtCustom),
            "gt11" => Ok(Kind::Gt11),
            "gtxe2" => Ok(Kind::Gtxe2),
            "dcua" => Ok(Kind::Dcua),
            _ => Err(format!(
                "`{name}` is not one of gt_custom, gt11, gtxe2, dcua"
            )),
        }
    }
}

fn code(values: impl Iterator<Item = usize>, default: usize, meaning: &'static str) -> Code {
    Code {
        values: values.collect(),
        default,
        meaning,
    }
}

impl Kind {
    pub fn primitive(self) -> &'static str {
        match self {
            Kind::GtCustom => "GT_CUSTOM",
            Kind::Gt11 => "GT11",
            Kind::Gtxe2 => "GTXE2_CHANNEL",
            Kind::Dcua => "DCUA",
        }
    }

    /// Whether its wrapper can carry 4 symbols a clock, besides 2.
    pub fn has_wide_words(self) -> bool {
        matches!(self, Kind::Gt11 | Kind::Gtxe2)
    }

    /// Whether its wrapper can carry line bits, with no 8b/10b.
    pub fn has_raw_mode(self) -> bool {
        matches!(self, Kind::Gtxe2 | Kind::Dcua)
    }

    pub fn has_serial_loopback(self) -> bool {
        self != Kind::Dcua
    }

    /// Whether its pre-emphasis is a port, which can change while it runs.
    pub fn can_tune(self) -> bool {
        self == Kind::Gtxe2
    }

    pub fn preemphasis(self) -> Code {
        match self {
            Kind::GtCustom => code(0..=3, 1, "TX_PREEMPHASIS"),
            Kind::Gt11 => code(0..=31, 2, "TXPOST_TAP_DAC"),
            Kind::Gtxe2 => code(0..=31, 0, "TXPOSTCURSOR"),
            Kind::Dcua => code(0..=0, 0, "none is built"),
        }
    }

    pub fn swing(self) -> Code {
        match self {
            Kind::GtCustom => code((400..=800).step_by(100), 600, "TX_DIFF_CTRL, in mV"),
            Kind::Gt11 => code(0..=31, 27, "TXDAT_TAP_DAC"),
            Kind::Gtxe2 => code(0..=15, 8, "TXDIFFCTRL"),
            Kind::Dcua => code(1..=10, 6, "the driver's current, in mA"),
        }
    }

    /// Every setting that the wrapper supports for this reference. Of two for one rate, the first
    /// is preferred.
    pub fn plls(self, reference_mhz: f64) -> Vec<Pll> {
        let one: &[usize] = &[1];
        // The GT11's loop filter values are published only for these multipliers and rates.
        let (multipliers, prescalers, inputs, outputs, vco_mhz): Choices = match self {
            Kind::GtCustom => (&[20], one, one, one, 1000.0..=3125.0),
            Kind::Gt11 => (&[20, 16, 10], one, one, &[2], 2500.0..=3125.0),
            Kind::Gtxe2 => (
                &[5, 4, 3, 2, 1],
                &[4, 5],
                &[1, 2],
                &[1, 2, 4],
                1600.0..=3300.0,
            ),
            Kind::Dcua if reference_mhz == 100.0 => {
                (&[25, 20, 16], one, one, &[1, 2, 4], 1600.0..=3200.0)
            }
            Kind::Dcua => (&[20, 16, 10, 8], one, one, &[1, 2, 4], 1600.0..=3200.0),
        };
        let bits_a_cycle: f64 = match self {
            Kind::Gt11 | Kind::Gtxe2 => 2.0,
            Kind::GtCustom | Kind::Dcua => 1.0,
        };
        let mut plls: Vec<Pll> = Vec::new();
        for &input_divider in inputs {
            for &multiplier in multipliers {
                for &prescaler in prescalers {
                    let vco: f64 =
                        reference_mhz * (multiplier * prescaler) as f64 / input_divider as f64;
                    let reachable = outputs.iter().filter(|_| vco_mhz.contains(&vco));
                    plls.extend(reachable.map(|&output_divider| Pll {
                        gbps: bits_a_cycle * vco / output_divider as f64 / 1000.0,
                        multiplier,
                        prescaler,
                        input_divider,
                        output_divider,
                    }));
                }
            }
        }
        plls
    }
}

type Choices<'a> = (
    &'a [usize],
    &'a [usize],
    &'a [usize],
    &'a [usize],
    RangeInclusive<f64>,
);

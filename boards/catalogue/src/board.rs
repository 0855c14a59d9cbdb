//! What a board file holds. `docs/board-files.md` describes each key.

use serde::{Deserialize, Serialize};

use crate::{Ball, Kind, Label, Name};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Board {
    pub format: u32,
    pub name: Label,
    pub transceiver: Kind,
    pub part: Part,
    pub clock: Pin,
    pub clock_mhz: f64,
    pub reset: Option<Pin>,
    pub uart_rx: Pin,
    pub uart_tx: Pin,
    #[serde(default)]
    pub leds: Vec<Pin>,
    #[serde(default)]
    pub outputs: Vec<Output>,
    pub lanes: Vec<Lane>,
    pub references: Vec<Reference>,
    /// Empty if it is not known which lanes reach a connector.
    #[serde(default)]
    pub default_lanes: Vec<Name>,
    /// Empty if it is not known which inputs have an oscillator.
    #[serde(default)]
    pub default_references: Vec<Name>,
    pub default_line_rate_gbps: Option<f64>,
    /// What no source has confirmed, for `check` to print.
    #[serde(default)]
    pub unconfirmed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub device: Label,
    pub package: Label,
    pub speed: u8,
    /// Of a 7-series FPGA's configuration bank.
    pub config_voltage: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    pub pin: Ball,
    /// The other pin of a differential clock.
    pub negative: Option<Ball>,
    pub standard: Label,
    #[serde(default)]
    pub active_low: bool,
}

/// A pin that the board needs driven.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Output {
    pub name: Name,
    pub pin: Ball,
    pub standard: Label,
    pub level: Level,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "Name")]
pub enum Level {
    Low,
    High,
    /// That of the reset pin.
    Reset,
}

impl TryFrom<Name> for Level {
    type Error = String;
    fn try_from(name: Name) -> Result<Self, String> {
        match &*name {
            "low" => Ok(Level::Low),
            "high" => Ok(Level::High),
            "reset" => Ok(Level::Reset),
            _ => Err(format!("`{name}` is not one of low, high, reset")),
        }
    }
}

/// A transceiver. Pairs of pins are positive, then negative.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Lane {
    pub name: Name,
    pub site: Option<Label>,
    /// A reference reaches only the lanes of its own group.
    #[serde(default)]
    pub group: Name,
    pub tx: [Ball; 2],
    pub rx: [Ball; 2],
}

/// An input for the transceivers' reference clock.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Reference {
    pub name: Name,
    pub site: Option<Label>,
    #[serde(default)]
    pub group: Name,
    pub pins: [Ball; 2],
    /// Absent if it is not known, or depends on what is attached.
    pub mhz: Option<f64>,
}

impl Lane {
    /// For transceivers that come in twos: a name for the pair, and which of them this is. The
    /// upper GT11 of a tile, half A, is 1.
    pub fn half(&self, kind: Kind) -> Option<(String, usize)> {
        let site: &str = self.site.as_deref()?;
        match kind {
            Kind::Gt11 => {
                let (column, row) = site.strip_prefix("GT11_X")?.split_once('Y')?;
                let (column, row): (u8, usize) = (column.parse().ok()?, row.parse().ok()?);
                Some((format!("x{column}y{}", row / 2), row % 2))
            }
            Kind::Dcua => {
                let (dual, channel) = site.split_once("_CH")?;
                let channel: usize = ["0", "1"].iter().position(|&it| it == channel)?;
                ["DCU0", "DCU1"]
                    .contains(&dual)
                    .then(|| (dual.into(), channel))
            }
            Kind::GtCustom | Kind::Gtxe2 => None,
        }
    }
}

impl Board {
    /// Every pin that the file names, with what it is for.
    pub fn pins(&self) -> Vec<(&Ball, String)> {
        let mut pins: Vec<(&Ball, String)> = Vec::new();
        let single = [
            (&self.clock, "the clock"),
            (&self.uart_rx, "the UART"),
            (&self.uart_tx, "the UART"),
        ];
        let reset = self.reset.iter().map(|pin| (pin, "the reset"));
        let leds = self.leds.iter().map(|pin| (pin, "an LED"));
        for (pin, purpose) in single.into_iter().chain(reset).chain(leds) {
            let balls = [&pin.pin].into_iter().chain(&pin.negative);
            pins.extend(balls.map(|ball| (ball, purpose.to_owned())));
        }
        for output in &self.outputs {
            pins.push((&output.pin, format!("the output `{}`", output.name)));
        }
        for Lane { name, tx, rx, .. } in &self.lanes {
            let balls = tx.iter().chain(rx);
            pins.extend(balls.map(|ball| (ball, format!("the lane `{name}`"))));
        }
        for Reference {
            name, pins: pair, ..
        } in &self.references
        {
            let balls = pair.iter();
            pins.extend(balls.map(|ball| (ball, format!("the reference `{name}`"))));
        }
        pins
    }

    /// The part, as its vendor's tools spell it. For the ECP5, nextpnr's options.
    pub fn part_name(&self) -> String {
        let Part {
            device,
            package,
            speed,
            ..
        } = &self.part;
        let (device, small_package) = (device.to_lowercase(), package.to_lowercase());
        match self.transceiver {
            Kind::GtCustom | Kind::Gt11 => format!("{device}-{small_package}-{speed}"),
            Kind::Gtxe2 => format!("{device}{small_package}-{speed}"),
            Kind::Dcua => format!("--{device} --package {package} --speed {speed}"),
        }
    }
}

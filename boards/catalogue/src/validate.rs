//! Reads a board file, and refuses one that could not be built from.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Deserialize;

use crate::{Ball, Board, Kind, Lane, Level, Name, Part, Reference};

const FORMAT: u32 = 1;

/// As nextpnr spells them.
const ECP5_DEVICES: [&str; 6] = [
    "um-25k", "um-45k", "um-85k", "um5g-25k", "um5g-45k", "um5g-85k",
];

/// The names of the top level's other ports begin with these.
const TAKEN: [&str; 9] = [
    "clock",
    "reset",
    "uart",
    "led",
    "node",
    "link",
    "idle",
    "reference",
    "u_",
];

/// What is wrong with a board file, and the bytes that show it.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub span: Range<usize>,
    pub message: String,
}

#[derive(Deserialize)]
struct Version {
    format: u32,
}

impl Board {
    pub fn parse(text: &str) -> Result<Self, Flaw> {
        let from_toml = |error: toml::de::Error| Flaw {
            span: error.span().unwrap_or(0..0),
            message: error.message().into(),
        };
        let at = |(word, message): (String, String)| {
            let start: Option<usize> = text.to_ascii_lowercase().rfind(&word.to_ascii_lowercase());
            let span: Range<usize> = start.map_or(0..0, |start| start..start + word.len());
            Flaw { span, message }
        };
        // First, since a later format may have keys that this one would refuse.
        let Version { format } = toml::from_str(text).map_err(from_toml)?;
        if format != FORMAT {
            let message: String =
                format!("it is in format {format}, and this linkloom reads format {FORMAT}");
            return Err(at(("format =".into(), message)));
        }
        let board: Board = toml::from_str(text).map_err(from_toml)?;
        (board.check_pins().and_then(|()| board.check_names()))
            .and_then(|()| board.check_sites())
            .and_then(|()| board.check_part())
            .and_then(|()| board.check_numbers())
            .map_err(at)?;
        Ok(board)
    }

    fn check_pins(&self) -> Checked {
        let mut used: BTreeMap<&Ball, String> = BTreeMap::new();
        for (ball, purpose) in self.pins() {
            if let Some(other) = used.insert(ball, purpose.clone()) {
                return refuse(ball, format!("pin {ball} is both {other} and {purpose}"));
            }
        }
        let plain = [&self.uart_rx, &self.uart_tx].into_iter();
        let mut plain = plain.chain(&self.reset).chain(&self.leds);
        if let Some(negative) = plain.find_map(|pin| pin.negative.as_ref()) {
            return refuse(negative, "only the clock can have a `negative` pin".into());
        }
        let is_differential: bool = self.clock.standard.to_ascii_uppercase().starts_with("LVDS");
        if is_differential && self.clock.negative.is_none() && self.transceiver != Kind::Dcua {
            return refuse(
                &self.clock.pin,
                "a differential clock needs its `negative` pin".into(),
            );
        }
        let copies_reset: bool = self.outputs.iter().any(|it| it.level == Level::Reset);
        if copies_reset && self.reset.is_none() {
            return refuse("reset", "an output copies `reset`, which is missing".into());
        }
        Ok(())
    }

    fn check_names(&self) -> Checked {
        let lanes: BTreeSet<&Name> = distinct(self.lanes.iter().map(|lane| &lane.name))?;
        let references: BTreeSet<&Name> = distinct(self.references.iter().map(|it| &it.name))?;
        for (defaults, known, list) in [
            (&self.default_lanes, lanes, "lanes"),
            (&self.default_references, references, "references"),
        ] {
            if let Some(name) = distinct(defaults.iter())?.difference(&known).next() {
                return refuse(name, format!("`{name}` is not among the `{list}`"));
            }
        }
        for name in distinct(self.outputs.iter().map(|output| &output.name))? {
            if !linkloom_keywords::is_plain_identifier(name)
                || linkloom_keywords::is_reserved(name)
                || TAKEN.iter().any(|start| name.starts_with(start))
                || name.ends_with("clk")
            {
                return refuse(name, format!("an output cannot be called `{name}`"));
            }
        }
        let is_served = |lane: &&Lane| self.references.iter().any(|it| it.group == lane.group);
        match self.lanes.iter().find(|lane| !is_served(lane)) {
            Some(Lane { name, .. }) => {
                refuse(name, format!("no reference has the `group` of `{name}`"))
            }
            None => Ok(()),
        }
    }

    fn check_sites(&self) -> Checked {
        let kind: Kind = self.transceiver;
        let (lane_site, reference_site): (&str, &[&str]) = match kind {
            Kind::GtCustom => ("GT_X0Y1", &["BREFCLK", "BREFCLK2"]),
            Kind::Gt11 => ("GT11_X0Y7", &["GT11CLK_X0Y3"]),
            Kind::Gtxe2 => return Ok(()),
            Kind::Dcua => ("DCU1_CH0", &["EXTREF0", "EXTREF1"]),
        };
        let mut halves: BTreeMap<(String, usize), &Lane> = BTreeMap::new();
        for lane in &self.lanes {
            let half: Option<(String, usize)> = lane.half(kind);
            let is_sound: bool = match half {
                Some(half) => halves.insert(half, lane).is_none(),
                None => kind == Kind::GtCustom && lane.site.is_some(),
            };
            if !is_sound {
                let name: &Name = &lane.name;
                return refuse(
                    name,
                    format!("`{name}` needs a `site` of its own, such as \"{lane_site}\""),
                );
            }
        }
        for ((pair, half), Lane { name, group, .. }) in &halves {
            match halves.get(&(pair.clone(), 1 - half)) {
                None if kind == Kind::Gt11 => {
                    return refuse(
                        name,
                        format!(
                            "the other half of the tile of `{name}` is missing: list every GT11, used or not"
                        ),
                    );
                }
                Some(other) if other.group != *group => {
                    return refuse(
                        name,
                        format!(
                            "`{name}` and `{}` share a PLL, so they must share a `group`",
                            other.name
                        ),
                    );
                }
                _ => {}
            }
        }
        for Reference { name, site, .. } in &self.references {
            let fits = |site: &str| match kind {
                Kind::Gt11 => site.starts_with("GT11CLK_"),
                _ => reference_site.contains(&site),
            };
            if !site.as_deref().is_some_and(fits) {
                let sites: String = reference_site.join("\" or \"");
                return refuse(
                    name,
                    format!("`{name}` needs a `site`, such as \"{sites}\""),
                );
            }
        }
        Ok(())
    }

    fn check_part(&self) -> Checked {
        let Part {
            device,
            speed,
            config_voltage,
            ..
        } = &self.part;
        let spelt: String = device.to_ascii_lowercase();
        let speeds = if spelt.starts_with("um5g") {
            8..=8
        } else {
            6..=8
        };
        match self.transceiver {
            Kind::Dcua if !ECP5_DEVICES.contains(&spelt.as_str()) => refuse(
                device,
                format!(
                    "an ECP5 with transceivers is one of: {}",
                    ECP5_DEVICES.join(", ")
                ),
            ),
            Kind::Dcua if !speeds.contains(speed) => Err((
                "speed".into(),
                format!("this ECP5 has no speed grade {speed}"),
            )),
            Kind::Gtxe2 if config_voltage.is_none() => refuse(
                device,
                "a 7-series `part` needs `config_voltage`, that of bank 0".into(),
            ),
            _ => Ok(()),
        }
    }

    fn check_numbers(&self) -> Checked {
        let references = self
            .references
            .iter()
            .map(|it| ("mhz", it.mhz, 10.0..=1000.0));
        let others = [
            ("clock_mhz", Some(self.clock_mhz), 10.0..=300.0),
            ("config_voltage", self.part.config_voltage, 1.5..=3.3),
            (
                "default_line_rate_gbps",
                self.default_line_rate_gbps,
                0.1..=32.0,
            ),
        ];
        for (key, value, range) in others.into_iter().chain(references) {
            if let Some(value) = value.filter(|value| !range.contains(value)) {
                let (least, most) = range.into_inner();
                let message: String =
                    format!("`{key}` is {value}, and must be from {least} to {most}");
                return Err((key.into(), message));
            }
        }
        Ok(())
    }
}

/// The error is a word to point at, and a message.
type Checked<T = ()> = Result<T, (String, String)>;

fn refuse<T>(value: &str, message: String) -> Checked<T> {
    Err((format!("\"{value}\""), message))
}

fn distinct<'a>(names: impl Iterator<Item = &'a Name>) -> Checked<BTreeSet<&'a Name>> {
    let mut seen: BTreeSet<&Name> = BTreeSet::new();
    for name in names {
        if !seen.insert(name) {
            return refuse(name, format!("`{name}` appears twice"));
        }
    }
    Ok(seen)
}

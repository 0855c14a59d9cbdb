//! The `[transceiver]` section, and whether the board can carry the core's links.

use linkloom_catalogue::{Board, Code, Kind, Lane, Name, Pll, Reference};
use serde::Serialize;

use super::items;
use crate::bert::BertMode;
use crate::design::Core;
use crate::expect::{Checked, Refusal, as_whole, number, text, word};
use crate::link::LaneSettings;
use crate::problem::quote;
use crate::raw::Value;
use crate::reader::Reader;
use crate::suggest::choose_from;

/// Lets 3.125 stand for 156.25 MHz times 20, however each was rounded in writing.
const RATE_TOLERANCE: f64 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Loopback {
    Off,
    /// Before the serialiser.
    Parallel,
    /// After it.
    Serial,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Transceivers {
    /// In the order of the core's links, lanes or channels.
    pub lanes: Vec<Lane>,
    /// At most one for each group, and one for the group of each lane.
    pub references: Vec<Reference>,
    pub reference_mhz: f64,
    pub pll: Pll,
    pub bytes: usize,
    pub preemphasis: usize,
    pub swing: usize,
    pub loopback: Loopback,
}

/// How many lanes a core needs, the key that says so, and the key that asks for line bits.
fn demands(core: &Core) -> (usize, &'static str, Option<&'static str>) {
    match core {
        Core::Aurora { link, .. } => (
            link.lanes,
            "link.lanes",
            link.soft_pcs.then_some("link.pcs"),
        ),
        Core::Bert { bert, .. } => {
            let raw: Option<&str> = (bert.mode == BertMode::Raw).then_some("bert.mode");
            (bert.channels, "bert.channels", raw)
        }
        Core::Node { node, .. } => (node.links, "router.ports", None),
        _ => unreachable!("only a core with links has transceivers"),
    }
}

impl Transceivers {
    /// `None` if a problem was reported.
    pub(super) fn read(
        reader: &mut Reader,
        board: &Board,
        core: &Core,
        link: &LaneSettings,
    ) -> Option<Self> {
        let (kind, (count, count_key, raw_key)) = (board.transceiver, demands(core));
        let not_built: String = format!("is not built for the {}", kind.primitive());
        if let Some(key) = raw_key {
            reader.refuse_if(!kind.has_raw_mode(), key, &not_built, "remove it");
        }
        let is_too_wide: bool = link.bytes == 4 && !kind.has_wide_words();
        reader.refuse_if(is_too_wide, "link.bytes", &not_built, "write 2");
        let loopbacks = [
            ("off", Loopback::Off),
            ("parallel", Loopback::Parallel),
            ("serial", Loopback::Serial),
        ];
        let loopback: Option<Loopback> = reader.get("transceiver.loopback", word(&loopbacks));
        let cannot_loop: bool = loopback == Some(Loopback::Serial) && !kind.has_serial_loopback();
        let mend: &str = "write \"parallel\"";
        reader.refuse_if(cannot_loop, "transceiver.loopback", &not_built, mend);
        let preemphasis: usize = read_code(reader, "transceiver.preemphasis", &kind.preemphasis());
        let swing: usize = read_code(reader, "transceiver.swing", &kind.swing());

        let lanes: Option<Vec<Lane>> = read_lanes(reader, board, count, count_key);
        let references: Option<Vec<Reference>> = read_references(reader, board, lanes.as_deref());
        let reference_mhz: f64 = read_frequency(reader, board, references.as_deref())?;
        if reader.was_refused("link.line_rate_gbps") {
            return None;
        }
        let pll: Checked<Pll> = pll(kind, reference_mhz, link.line_rate_gbps);
        Some(Transceivers {
            pll: reader.accept("link.line_rate_gbps", pll)?,
            lanes: lanes?,
            references: references?,
            reference_mhz,
            bytes: link.bytes,
            preemphasis,
            swing,
            loopback: loopback.unwrap_or(Loopback::Off),
        })
    }
}

fn read_code(reader: &mut Reader, key: &'static str, code: &Code) -> usize {
    let check = |value: &Value| {
        let allowed: String = match &code.values[..] {
            [first, _, _, _, _, .., last] => format!("{first} to {last}"),
            few => listed(few.iter()),
        };
        let mend: String = format!("write {allowed} ({})", code.meaning);
        let refusal: Refusal = Refusal::new(
            format!("cannot be {} on this board", value.describe()),
            mend,
        );
        as_whole(value)
            .filter(|number| code.values.contains(number))
            .ok_or(refusal)
    };
    reader.get(key, check).unwrap_or(code.default)
}

fn listed(things: impl Iterator<Item = impl ToString>) -> String {
    let words: Vec<String> = things.map(|thing| thing.to_string()).collect();
    words.join(", ")
}

/// The things that `key` names, or else the board's defaults.
fn read_choice<T: Clone>(
    reader: &mut Reader,
    key: &'static str,
    offered: &[T],
    name_of: fn(&T) -> &str,
    defaults: &[Name],
    unknown: String,
) -> Option<Vec<T>> {
    let names: Vec<&str> = offered.iter().map(name_of).collect();
    let choose = |written: Vec<&str>| -> Checked<Vec<T>> {
        let mut chosen: Vec<T> = Vec::new();
        for word in written {
            let is_it = |thing: &&T| name_of(thing).eq_ignore_ascii_case(word);
            if chosen.iter().any(|thing| is_it(&thing)) {
                let reason: String = format!("has {} twice", quote(word));
                return Err(Refusal::new(reason, "name each once"));
            }
            let reason: String = format!("has {}, which this board lacks", quote(word));
            let refusal: Refusal = Refusal::new(reason, choose_from(word, &names));
            chosen.push(offered.iter().find(is_it).ok_or(refusal)?.clone());
        }
        Ok(chosen)
    };
    if reader.has(key) {
        return reader.get(key, |value| {
            choose(items(value).iter().map(text).collect::<Checked<_>>()?)
        });
    }
    let outcome: Checked<Vec<T>> = match defaults {
        [] => Err(Refusal::new(
            format!("must be set, since it is not known {unknown}"),
            format!(
                "look in the board's schematic or user guide, and choose from: {}",
                names.join(", ")
            ),
        )),
        _ => choose(defaults.iter().map(|name| &**name).collect()),
    };
    reader.accept(key, outcome)
}

fn read_lanes(
    reader: &mut Reader,
    board: &Board,
    count: usize,
    count_key: &'static str,
) -> Option<Vec<Lane>> {
    let (key, name, most) = ("transceiver.lanes", &board.name, board.lanes.len());
    let unknown: String = format!("which of the {name}'s lanes reach a connector");
    let defaults: &[Name] = &board.default_lanes;
    let named = read_choice(
        reader,
        key,
        &board.lanes,
        |lane| &lane.name,
        defaults,
        unknown,
    );
    if reader.was_refused(count_key) {
        return None;
    }
    if count > most {
        let reason: String = format!("asks for {count} transceivers, and the {name} has {most}");
        let refusal: Refusal = Refusal::new(reason, format!("set it to at most {most}"));
        return reader.accept(count_key, Err(refusal));
    }
    let named: Vec<Lane> = named?;
    let too_few: Refusal = Refusal::new(
        format!("names {}, and `{count_key}` is {count}", named.len()),
        "name a lane for each link, in their order",
    );
    reader.accept(key, named.get(..count).map(<[Lane]>::to_vec).ok_or(too_few))
}

fn read_references(
    reader: &mut Reader,
    board: &Board,
    lanes: Option<&[Lane]>,
) -> Option<Vec<Reference>> {
    let (key, offered) = ("transceiver.reference", &board.references);
    let unknown: String = format!(
        "which of the {}'s reference inputs has an oscillator",
        board.name
    );
    let defaults: &[Name] = &board.default_references;
    let mut named = read_choice(reader, key, offered, |it| &it.name, defaults, unknown)?;
    let lanes: &[Lane] = lanes?;
    // A Virtex-4's idle lanes need a reference too.
    let served: &[Lane] = if board.transceiver == Kind::Gt11 {
        &board.lanes
    } else {
        lanes
    };
    named.retain(|reference| served.iter().any(|lane| lane.group == reference.group));
    for lane in served {
        let reaches = |reference: &&Reference| reference.group == lane.group;
        let reason: String = match named.iter().filter(reaches).count() {
            0 if lanes.contains(lane) => format!("has none that reaches the lane `{}`", lane.name),
            0 | 1 => continue,
            _ => format!("has several that reach the lane `{}`", lane.name),
        };
        let fitting: String = listed(offered.iter().filter(reaches).map(|it| &it.name));
        let mend: String = format!("list exactly one of: {fitting}");
        return reader.accept(key, Err(Refusal::new(reason, mend)));
    }
    Some(named)
}

fn read_frequency(
    reader: &mut Reader,
    board: &Board,
    references: Option<&[Reference]>,
) -> Option<f64> {
    let key: &str = "transceiver.reference_mhz";
    let written: Option<f64> = reader.get(key, number(10.0..=1000.0));
    if reader.was_refused(key) {
        return None;
    }
    // So that one run reports every key that the board needs.
    let candidates: &[Reference] = references.unwrap_or(&board.references);
    let Some(mhz) = written.or(candidates.iter().find_map(|reference| reference.mhz)) else {
        let reason: &str = "must be set, since the reference's frequency is not known";
        let mend: &str = "read it from the oscillator, or the board's schematic";
        return reader.accept(key, Err(Refusal::new(reason, mend)));
    };
    for Reference {
        name, mhz: fixed, ..
    } in references?
    {
        if let Some(fixed) = fixed.filter(|&fixed| fixed != mhz) {
            let reason: String =
                format!("is {mhz}, but the reference `{name}` runs at {fixed} MHz");
            return reader.accept(
                key,
                Err(Refusal::new(
                    reason,
                    "remove it, or choose another reference",
                )),
            );
        }
    }
    Some(mhz)
}

fn pll(kind: Kind, reference_mhz: f64, gbps: f64) -> Checked<Pll> {
    let mut plls: Vec<Pll> = kind.plls(reference_mhz);
    if let Some(&found) = (plls.iter()).find(|pll| (pll.gbps / gbps - 1.0).abs() < RATE_TOLERANCE) {
        return Ok(found);
    }
    plls.sort_by(|a, b| a.gbps.total_cmp(&b.gbps));
    plls.dedup_by_key(|pll| pll.gbps);
    let rates = plls.iter().map(|pll| (pll.gbps * 1e6).round() / 1e6);
    let mend: String = match plls.len() {
        0 => "no line rate is built for that reference: choose another".into(),
        _ => format!("set it to one of: {}", listed(rates)),
    };
    let primitive: &str = kind.primitive();
    let reason: String =
        format!("is {gbps}, which the {primitive} cannot make from {reference_mhz} MHz");
    Err(Refusal::new(reason, mend))
}

//! Where a node's number comes from.

use linkloom_catalogue::{Ball, Board, Label};
use serde::Serialize;

use crate::expect::{Checked, Refusal, text, whole};
use crate::raw::Value;
use crate::reader::Reader;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum NodeId {
    /// `linkloom ctl assign` gives it.
    Ctl,
    /// A parameter of the top level, with this default.
    Parameter { default: usize, nodes: usize },
    /// Bit 0 is first.
    Pins { pins: Vec<Ball>, standard: Label },
}

impl NodeId {
    /// `nodes` is 0 if the network was refused.
    pub(super) fn read(reader: &mut Reader, board: &Board, nodes: usize) -> Self {
        let standard: Option<Label> = reader.get("node_id_standard", |value| {
            Label::try_from(text(value)?.to_owned()).map_err(|why| refused(why, STANDARD))
        });
        let lacks_standard: bool = !reader.has("node_id_standard");
        let source: Option<NodeId> = reader.get("node_id", |value| match value {
            Value::Text(word) if word.trim().eq_ignore_ascii_case("ctl") => Ok(NodeId::Ctl),
            Value::Text(_) => Err(Refusal::new(
                format!("cannot be {}", value.describe()),
                "write \"ctl\", a number, or a list of pins such as [\"A1\", \"B2\"]",
            )),
            Value::List(_) if lacks_standard => Err(Refusal::new(
                "names pins, so `node_id_standard` must be set",
                STANDARD,
            )),
            Value::List(pins) => Ok(NodeId::Pins {
                pins: free_pins(pins, board, nodes)?,
                standard: standard.unwrap_or_default(),
            }),
            _ => Ok(NodeId::Parameter {
                default: whole(0..=nodes.wrapping_sub(1))(value)?,
                nodes,
            }),
        });
        let has_no_pins: bool = !matches!(source, Some(NodeId::Pins { .. }));
        reader.refuse_if(
            has_no_pins && !reader.was_refused("node_id"),
            "node_id_standard",
            "applies only to a `node_id` that comes from pins",
            "remove it",
        );
        source.unwrap_or(NodeId::Ctl)
    }
}

const STANDARD: &str =
    "find the voltage of the pins' bank in the board's schematic, and write it as in \"LVCMOS25\"";

fn refused(why: String, mend: &str) -> Refusal {
    Refusal::new(format!("is wrong: {why}"), mend)
}

fn free_pins(written: &[Value], board: &Board, nodes: usize) -> Checked<Vec<Ball>> {
    let mend: &str = "name free pins from the board's schematic, bit 0 first";
    let mut pins: Vec<Ball> = Vec::new();
    for value in written {
        let pin: Ball =
            Ball::try_from(text(value)?.to_owned()).map_err(|why| refused(why, mend))?;
        if let Some((_, purpose)) = board.pins().iter().find(|(ball, _)| **ball == pin) {
            return Err(Refusal::new(format!("has {pin}, which is {purpose}"), mend));
        }
        if pins.contains(&pin) {
            return Err(Refusal::new(format!("has {pin} twice"), mend));
        }
        pins.push(pin);
    }
    let bits: usize = nodes.next_power_of_two().ilog2() as usize;
    if nodes > 0 && pins.len() != bits {
        let reason: String = format!("has {} pins, and {nodes} nodes need {bits}", pins.len());
        return Err(Refusal::new(reason, mend));
    }
    Ok(pins)
}

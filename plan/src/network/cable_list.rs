//! Cables as a design file writes them, in `network.cables` and `network.dead`.

use std::collections::BTreeSet;

use super::{Cable, End, MAX_LINKS, MAX_NODES};
use crate::expect::{Checked, Refusal, as_whole};
use crate::raw::Value;
use crate::reader::Reader;

const FORMS: &str = "write a cable as [node, node], or with ports as [[node, port], [node, port]]";

/// A node, and its port if that was given.
type WrittenEnd = (usize, Option<usize>);

fn numbered(value: &Value, what: &str, count: usize) -> Checked<usize> {
    as_whole(value)
        .filter(|&number| number < count)
        .ok_or_else(|| {
            let reason: String = format!("has {} for a {what}", value.describe());
            Refusal::new(
                reason,
                format!("write a whole number from 0 to {}", count - 1),
            )
        })
}

fn written_end(value: &Value) -> Checked<WrittenEnd> {
    match value {
        Value::List(pair) if pair.len() == 2 => Ok((
            numbered(&pair[0], "node", MAX_NODES)?,
            Some(numbered(&pair[1], "port", MAX_LINKS)?),
        )),
        Value::List(_) => Err(Refusal::new("has an end that is not [node, port]", FORMS)),
        node => Ok((numbered(node, "node", MAX_NODES)?, None)),
    }
}

/// `[end, end]`, or `{ a = end, b = end }` as in the manifest.
fn written_cable(value: &Value) -> Checked<[WrittenEnd; 2]> {
    let (a, b): (&Value, &Value) = match value {
        Value::List(ends) if ends.len() == 2 => (&ends[0], &ends[1]),
        Value::Table(ends) if ends.keys().eq(["a", "b"]) => (&ends["a"].value, &ends["b"].value),
        _ => return Err(Refusal::new("has an entry that is not a cable", FORMS)),
    };
    Ok([written_end(a)?, written_end(b)?])
}

/// The cables of a custom network. An end without a port takes its node's lowest free one.
pub(super) fn read_cables(reader: &mut Reader) -> Option<Vec<Cable>> {
    let mut taken: BTreeSet<End> = BTreeSet::new();
    let written: Vec<[WrittenEnd; 2]> = reader.get_each("network.cables", |value| {
        let ends: [WrittenEnd; 2] = written_cable(value)?;
        if ends[0].0 == ends[1].0 {
            let reason: String = format!("joins node {} to itself", ends[0].0);
            return Err(Refusal::new(reason, FORMS));
        }
        for (node, port) in ends.iter().filter_map(|&(node, port)| Some((node, port?))) {
            if !taken.insert((node, port)) {
                let reason: String = format!("uses port {port} of node {node} twice");
                return Err(Refusal::new(
                    reason,
                    "move one of the two cables to a free port",
                ));
            }
        }
        Ok(ends)
    })?;
    let mut lowest_free: Vec<usize> = vec![0; MAX_NODES];
    let mut plug = |(node, port): WrittenEnd| {
        let free: &mut usize = &mut lowest_free[node];
        while port.is_none() && !taken.insert((node, *free)) {
            *free += 1;
        }
        (node, port.unwrap_or(*free))
    };
    let cables = written.into_iter().map(|[a, b]| Cable {
        a: plug(a),
        b: plug(b),
    });
    Some(cables.collect())
}

/// The number of the one cable among `cables` that `value` names.
pub(super) fn find_cable(value: &Value, cables: &[Cable]) -> Checked<usize> {
    let [a, b]: [WrittenEnd; 2] = written_cable(value)?;
    let is = |end: End, (node, port): WrittenEnd| end.0 == node && port.is_none_or(|p| p == end.1);
    let mut matches = (cables.iter().enumerate())
        .filter(|(_, it)| is(it.a, a) && is(it.b, b) || is(it.a, b) && is(it.b, a));
    let between: String = format!("between nodes {} and {}", a.0, b.0);
    match (matches.next(), matches.next()) {
        (Some((number, _)), None) => Ok(number),
        (Some((_, Cable { a, b })), Some(_)) => Err(Refusal::new(
            format!("does not say which of the cables {between} it means"),
            format!(
                "give the ports, such as [[{}, {}], [{}, {}]]",
                a.0, a.1, b.0, b.1
            ),
        )),
        (None, _) => Err(Refusal::new(
            format!("names a cable {between} that does not exist"),
            "name one from the `cables.csv` that `linkloom generate` writes",
        )),
    }
}

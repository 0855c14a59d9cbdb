//! Which addresses lead where, and who may come in.

use serde::Serialize;

use super::MemoryContext;
use crate::expect::{Checked, Refusal, as_whole, flag, whole};
use crate::fields::{Fields, Item};
use crate::raw::Value;
use crate::reader::Reader;

/// Node `n` owns the global addresses from `n << NODE_SPACE_BITS`.
pub const NODE_SPACE_BITS: u32 = 40;
const NODE_SPACE: u64 = 1 << NODE_SPACE_BITS;
const PAGE: u64 = 4096;

const WINDOW: Item = Item {
    name: "window",
    a_name: "a window",
    example: "{ node = 0, local = 0x8000_0000, size = \"1 MiB\", global = 0x100_0000_0000 }",
};
const EXPORT: Item = Item {
    name: "export",
    a_name: "an export",
    example: "{ node = 1, base = 0, size = \"1 MiB\", to = [0] }",
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Window {
    pub nodes: Vec<usize>,
    pub local: u64,
    pub size: u64,
    pub global: u64,
}

impl Window {
    pub fn target(&self) -> usize {
        (self.global >> NODE_SPACE_BITS) as usize
    }

    /// Where it starts in the target's own addresses.
    pub fn remote(&self) -> u64 {
        self.global % NODE_SPACE
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Export {
    pub nodes: Vec<usize>,
    pub base: u64,
    pub size: u64,
    pub to: Vec<usize>,
    pub read_only: bool,
}

impl Export {
    fn overlaps(&self, base: u64, size: u64) -> bool {
        (self.base ^ base) < self.size.max(size)
    }

    /// A request needs only one export to allow it, so a writable one can undo a read-only one.
    fn voids(&self, other: &Export) -> bool {
        let meet = |these: &[usize], those: &[usize]| these.iter().any(|it| those.contains(it));
        !self.read_only
            && other.read_only
            && self.size >= other.size
            && self.overlaps(other.base, other.size)
            && meet(&self.nodes, &other.nodes)
            && meet(&self.to, &other.to)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Map {
    pub windows: Vec<Window>,
    pub exports: Vec<Export>,
}

impl Map {
    pub(super) fn read(reader: &mut Reader, context: MemoryContext) -> Self {
        let mut windows: Vec<Window> = Vec::new();
        reader.get_each("memory.windows", |value| {
            let window: Window = window(value, context, &windows)?;
            windows.push(window);
            Ok(())
        });
        let mut exports: Vec<Export> = Vec::new();
        reader.get_each("memory.exports", |value| {
            let export: Export = export(value, context)?;
            if exports
                .iter()
                .any(|other| other.voids(&export) || export.voids(other))
            {
                return Err(Refusal::new(
                    "has a read-only export inside a writable one to the same node",
                    "export the writable parts one by one",
                ));
            }
            exports.push(export);
            Ok(())
        });
        Map { windows, exports }
    }

    pub fn windows_of(&self, node: usize) -> impl Iterator<Item = &Window> {
        (self.windows.iter()).filter(move |window| window.nodes.contains(&node))
    }

    pub fn exports_of(&self, node: usize) -> impl Iterator<Item = &Export> {
        (self.exports.iter()).filter(move |export| export.nodes.contains(&node))
    }

    /// Whether `target` lets `from` at one of its own addresses.
    pub fn allows(&self, from: usize, target: usize, address: u64, writes: bool) -> bool {
        self.exports_of(target).any(|export| {
            export.to.contains(&from)
                && address & !(export.size - 1) == export.base
                && !(writes && export.read_only)
        })
    }

    /// Whether `target` lets `from` read all of an aligned range, by one export or by several.
    pub fn serves(&self, from: usize, target: usize, base: u64, size: u64) -> bool {
        let touching = self
            .exports_of(target)
            .filter(|export| export.to.contains(&from) && export.overlaps(base, size));
        let half = |start: u64| self.serves(from, target, start, size / 2);
        touching
            .map(|export| export.size)
            .max()
            .is_some_and(|largest| largest >= size || (half(base) && half(base + size / 2)))
    }

    /// For trying out a design that maps nothing: each node exports 1 MiB to all, and sees that of
    /// node 0 and of the nodes after itself, as far as it has `slots`.
    pub fn for_trial(nodes: usize, slots: usize) -> Self {
        const SIZE: u64 = 1 << 20;
        let windows_of = |node: usize| {
            let after = (1..nodes).map(move |step| (node + step) % nodes);
            let others = after.filter(|&other| other != 0);
            let targets = (node != 0).then_some(0).into_iter().chain(others);
            targets.take(slots).map(move |target| Window {
                nodes: vec![node],
                local: (target as u64 + 1) << 32,
                size: SIZE,
                global: (target as u64) << NODE_SPACE_BITS,
            })
        };
        let all: Vec<usize> = (0..nodes).collect();
        Map {
            windows: (0..nodes).flat_map(windows_of).collect(),
            exports: vec![Export {
                nodes: all.clone(),
                base: 0,
                size: SIZE,
                to: all,
                read_only: false,
            }],
        }
    }
}

/// One node, a list of them, or `"all"`, which gives `None`.
fn node_list(nodes: usize) -> impl Fn(&Value) -> Checked<Option<Vec<usize>>> {
    let one = whole(0..=nodes - 1);
    move |value| match value {
        Value::Text(word) if word.trim().eq_ignore_ascii_case("all") => Ok(None),
        Value::List(items) => items.iter().map(&one).collect::<Checked<_>>().map(Some),
        single => Ok(Some(vec![one(single)?])),
    }
}

/// Bytes, or text such as `"64 KiB"`.
fn size(value: &Value) -> Checked<u64> {
    let bytes: Option<u64> = match value {
        Value::Text(text) => (parse_size::Config::new()
            .with_binary()
            .parse_size(text.trim()))
        .ok(),
        number => as_whole(number),
    };
    bytes
        .filter(|bytes| bytes.is_power_of_two() && (PAGE..=NODE_SPACE).contains(bytes))
        .ok_or_else(|| {
            Refusal::new(
                format!("cannot be {}", value.describe()),
                "write a power of two from \"4 KiB\" to \"1 TiB\"",
            )
        })
}

fn start(size: u64, last: u64) -> impl Fn(&Value) -> Checked<u64> {
    move |value| match as_whole::<u64>(value).filter(|&address| address <= last) {
        Some(address) if address % size == 0 => Ok(address),
        Some(address) => Err(Refusal::new(
            "is no multiple of its size",
            format!("write {:#x}, or a smaller size", address - address % size),
        )),
        None => Err(Refusal::new(
            format!("cannot be {}", value.describe()),
            format!("write an address from 0 to {last:#x}, without quotes"),
        )),
    }
}

fn window(value: &Value, context: MemoryContext, earlier: &[Window]) -> Checked<Window> {
    let mut fields: Fields = Fields::of(value, WINDOW)?;
    let named: Option<Vec<usize>> = fields.require("node", node_list(context.nodes))?;
    let size: u64 = fields.require("size", size)?;
    let local: u64 = fields.require("local", start(size, u64::MAX))?;
    let last: u64 = context.nodes as u64 * NODE_SPACE - 1;
    let global: u64 = fields.require("global", start(size, last))?;
    fields.finish()?;
    let target: usize = (global >> NODE_SPACE_BITS) as usize;
    let can_reach = |node: &usize| context.reaches_itself || *node != target;
    let nodes: Vec<usize> = named.unwrap_or_else(|| (0..context.nodes).filter(can_reach).collect());
    if !nodes.iter().all(can_reach) {
        return Err(Refusal::new(
            format!("leads node {target} to its own memory, and a switch sends no frame back"),
            format!("node n's addresses start at n * {NODE_SPACE:#x}: name another's"),
        ));
    }
    for other in earlier {
        let shared: Option<&usize> = nodes.iter().find(|node| other.nodes.contains(node));
        if let Some(node) = shared.filter(|_| (local ^ other.local) < size.max(other.size)) {
            return Err(Refusal::new(
                format!(
                    "gives node {node} two windows at {:#x}",
                    local.max(other.local)
                ),
                "move one of them",
            ));
        }
    }
    Ok(Window {
        nodes,
        local,
        size,
        global,
    })
}

fn export(value: &Value, context: MemoryContext) -> Checked<Export> {
    let mut fields: Fields = Fields::of(value, EXPORT)?;
    let or_all = |named: Option<Vec<usize>>| named.unwrap_or_else(|| (0..context.nodes).collect());
    let nodes: Vec<usize> = or_all(fields.require("node", node_list(context.nodes))?);
    let size: u64 = fields.require("size", size)?;
    let export: Export = Export {
        nodes,
        base: fields.require("base", start(size, NODE_SPACE - 1))?,
        size,
        to: or_all(fields.require("to", node_list(context.nodes))?),
        read_only: fields.get("read_only", flag)?.unwrap_or(false),
    };
    fields.finish()?;
    Ok(export)
}

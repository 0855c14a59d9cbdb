//! The `[collectives]` section, and the keys of `[sim]` that exercise it.

use std::ops::RangeInclusive;

use serde::Serialize;

use crate::expect::{Checked, Refusal, one_of, whole, whole_range, word};
use crate::network::{Network, Tree};
use crate::problem::quote;
use crate::raw::Value;
use crate::reader::Reader;
use crate::suggest::choose_from;

const MAX_TREES: usize = 8;
const MAX_CHILDREN: usize = 6;
const SIZES: [usize; 8] = [8, 16, 32, 64, 128, 256, 512, 1024];
const USUAL_BYTES: usize = 64;

/// A collective's head can be this much longer than a frame's header.
const LONGER_HEAD_BYTES: usize = 4;

const EXAMPLE: &str = "{ root = 0, members = [0, 1] }";
const SWITCH_ON: &str = "write `trees = 1` in `[collectives]`";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct CollectiveSettings {
    pub trees: usize,
    /// The most payload in a request.
    pub bytes: usize,
}

/// A tree as the file gives it.
#[derive(Clone, Default)]
struct Wish {
    root: Option<usize>,
    members: Option<Vec<usize>>,
}

impl CollectiveSettings {
    /// Also plants the trees in `network`, which is `None` if it was itself refused.
    pub(crate) fn read(
        reader: &mut Reader,
        mtu: usize,
        network: Option<&mut Network>,
    ) -> Option<Self> {
        let last_host: usize = network
            .as_ref()
            .map_or(usize::MAX, |network| network.hosts - 1);
        let wishes: Vec<Wish> = reader
            .get("collectives.trees", |value| wishes(value, last_host))
            .unwrap_or_default();
        let children: usize = reader
            .get("collectives.children", whole(2..=MAX_CHILDREN))
            .unwrap_or(MAX_CHILDREN);
        let most: usize = 1 << (mtu - LONGER_HEAD_BYTES).ilog2();
        let bytes: Option<usize> =
            reader.get("collectives.bytes", |value| match one_of(&SIZES)(value)? {
                bytes if bytes > most => Err(Refusal::new(
                    format!("does not fit in a packet, since `network.mtu` is {mtu}"),
                    format!(
                        "write {most}, or raise `network.mtu` to {}",
                        bytes + LONGER_HEAD_BYTES
                    ),
                )),
                bytes => Ok(bytes),
            });
        need_trees(reader, &["collectives.children", "collectives.bytes"]);
        let trees: usize = wishes.len();
        if let Some(network) = network {
            let plant = |(number, wish): (usize, Wish)| {
                let members: Vec<usize> =
                    wish.members.unwrap_or_else(|| (0..network.hosts).collect());
                let root: usize = wish.root.unwrap_or_else(|| {
                    let centres: Vec<usize> = network.centres(&members);
                    centres[number * centres.len() / trees]
                });
                Tree::new(network, root, members, children)
            };
            network.trees = wishes.into_iter().enumerate().map(plant).collect();
        }
        (trees > 0).then(|| Self {
            trees,
            bytes: bytes.unwrap_or(USUAL_BYTES.min(most)),
        })
    }
}

/// With `trees = 0` these keys may stay, so that one setting switches collectives off.
fn need_trees(reader: &mut Reader, keys: &[&'static str]) {
    let is_absent: bool = reader.get("collectives.trees", |_| Ok(())).is_none();
    for key in keys {
        reader.refuse_if(is_absent, key, "needs collectives", SWITCH_ON);
    }
}

fn wishes(value: &Value, last_host: usize) -> Checked<Vec<Wish>> {
    match value {
        Value::List(trees) if trees.len() > MAX_TREES => Err(Refusal::new(
            format!("lists {} trees", trees.len()),
            format!("list up to {MAX_TREES}"),
        )),
        Value::List(trees) => {
            let numbered = |(number, tree): (usize, &Value)| {
                wish(tree, last_host).map_err(|Refusal { reason, mend }| {
                    Refusal::new(format!("has a tree {number} {reason}"), mend)
                })
            };
            trees.iter().enumerate().map(numbered).collect()
        }
        count => Ok(vec![Wish::default(); whole(0..=MAX_TREES)(count)?]),
    }
}

fn wish(value: &Value, last_host: usize) -> Checked<Wish> {
    let like: String = format!("write each tree like {EXAMPLE}");
    let Value::Table(table) = value else {
        return Err(Refusal::new(format!("that is {}", value.describe()), like));
    };
    let mut wish: Wish = Wish::default();
    for (key, setting) in table {
        let host = |value: &Value| {
            whole(0..=last_host)(value).map_err(|Refusal { reason, mend }| {
                Refusal::new(format!("whose `{key}` {reason}"), mend)
            })
        };
        match (key.as_str(), &setting.value) {
            ("root", root) => wish.root = Some(host(root)?),
            ("members", Value::List(listed)) if !listed.is_empty() => {
                let mut members: Vec<usize> = listed.iter().map(host).collect::<Checked<_>>()?;
                members.sort_unstable();
                if let Some(twice) = members.windows(2).find(|pair| pair[0] == pair[1]) {
                    return Err(Refusal::new(
                        format!("that names node {} twice", twice[0]),
                        "name each member once",
                    ));
                }
                wish.members = Some(members);
            }
            ("members", _) => {
                return Err(Refusal::new("whose `members` is no list of nodes", like));
            }
            _ => {
                let mend: String = choose_from(key, &["root", "members"]);
                return Err(Refusal::new(
                    format!("with the unknown key {}", quote(key)),
                    mend,
                ));
            }
        }
    }
    Ok(wish)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    Barrier,
    Broadcast,
    Reduce,
    AllReduce,
    Multicast,
}

/// Each has its code in `s_collective_tuser`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Sum = 2,
    Min,
    Max,
    And,
    Or,
    Xor,
}

/// Each has its code in `s_collective_tuser`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    U32 = 0x00,
    I32 = 0x08,
    F32 = 0x10,
    U64 = 0x20,
    I64 = 0x28,
    F64 = 0x30,
}

impl Collective {
    pub const NAMED: [(&str, Self); 5] = [
        ("barrier", Self::Barrier),
        ("broadcast", Self::Broadcast),
        ("reduce", Self::Reduce),
        ("all-reduce", Self::AllReduce),
        ("multicast", Self::Multicast),
    ];
}

impl Operator {
    pub const NAMED: [(&str, Self); 6] = [
        ("sum", Self::Sum),
        ("min", Self::Min),
        ("max", Self::Max),
        ("and", Self::And),
        ("or", Self::Or),
        ("xor", Self::Xor),
    ];

    pub fn takes(self, operand: Operand) -> bool {
        matches!(self, Self::Sum | Self::Min | Self::Max)
            || !matches!(operand, Operand::F32 | Operand::F64)
    }
}

impl Operand {
    pub const NAMED: [(&str, Self); 6] = [
        ("u32", Self::U32),
        ("i32", Self::I32),
        ("f32", Self::F32),
        ("u64", Self::U64),
        ("i64", Self::I64),
        ("f64", Self::F64),
    ];

    pub fn bytes(self) -> usize {
        match self {
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }
}

/// What the members do in a simulation. What is `None` is drawn afresh for each round.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rounds {
    /// On each tree.
    pub count: usize,
    pub collective: Option<Collective>,
    pub operator: Option<Operator>,
    pub operand: Option<Operand>,
    /// A reduction rounds them up to whole operands.
    pub bytes: Option<RangeInclusive<usize>>,
    /// A member waits up to this many cycles before each request.
    pub pause: u64,
}

impl Rounds {
    pub(crate) fn read(reader: &mut Reader, settings: Option<CollectiveSettings>) -> Self {
        const KEYS: [&str; 6] = [
            "sim.rounds",
            "sim.collective",
            "sim.operator",
            "sim.operand",
            "sim.collective_bytes",
            "sim.pause",
        ];
        let most: usize = settings.map_or(SIZES[SIZES.len() - 1], |settings| settings.bytes);
        let rounds: Rounds = Rounds {
            count: reader.get(KEYS[0], whole(0..=10_000)).unwrap_or(20),
            collective: reader.get(KEYS[1], word(&Collective::NAMED)),
            operator: reader.get(KEYS[2], word(&Operator::NAMED)),
            operand: reader.get(KEYS[3], word(&Operand::NAMED)),
            bytes: reader.get(KEYS[4], whole_range(1..=most)),
            pause: reader.get(KEYS[5], whole(0..=1_000_000)).unwrap_or(0),
        };
        let clash = rounds.operator.zip(rounds.operand);
        reader.refuse_if(
            clash.is_some_and(|(operator, operand)| !operator.takes(operand)),
            KEYS[2],
            "is not defined for floats",
            "write \"sum\", \"min\" or \"max\"",
        );
        need_trees(reader, &KEYS);
        rounds
    }
}

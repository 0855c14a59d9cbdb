//! One node's random requests, each checked against a reference of the memory that it may touch.
//!
//! Each 64-byte line of each memory has one owner, so the right answer is known when a request is
//! made. A write that a reset may have caught leaves its line unknown until it is written again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use linkloom_plan::htoe::{Map, Window, Workload};
use rand::{Rng, SeedableRng};

use super::memory::{LINE_BYTES, Memory};
use super::packet::{Atomic, Kind, NON_POSTED, Packet, Status};
use crate::Random;

/// At each end of a window, and of each export within it.
const LINES_AT_AN_EDGE: u64 = 16;

/// The UnitIDs that a host uses, each with all 32 tags.
const UNITS: [usize; 2] = [2, 17];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    target: usize,
    remote: u64,
    local: u64,
}

struct Open {
    request: Packet,
    line: Option<Line>,
    is_allowed: bool,
    expected: Vec<Option<u8>>,
    since: u64,
}

/// What became of a request.
pub struct Ending {
    pub status: Status,
    pub is_wrong: bool,
    pub cycles: u64,
    pub bytes: usize,
}

/// What one requester knows of one memory.
#[derive(Default)]
pub struct Belief {
    pub reference: Memory,
    pub unknown: BTreeSet<u64>,
    /// Posted writes that the target should have taken.
    pub posted: u64,
    recently_posted: VecDeque<u64>,
}

impl Belief {
    fn doubt(&mut self, line: u64) {
        self.unknown.extend(line..line + LINE_BYTES);
    }
}

pub struct Requester {
    node: usize,
    map: Map,
    pattern: Workload,
    has_posted_writes: bool,
    /// The most posted writes that can be between the host and one target.
    writes_at_risk: usize,
    lines: Vec<Line>,
    open: BTreeMap<(usize, usize), Open>,
    pub beliefs: Vec<Belief>,
    /// With `Workload::Counter`: the old values that came back.
    pub counts_seen: Vec<u64>,
    random: Random,
}

pub fn owner(address: u64, nodes: usize) -> usize {
    (address / LINE_BYTES) as usize % nodes
}

fn lines_of(map: &Map, node: usize, nodes: usize) -> Vec<Line> {
    let mut lines: BTreeSet<Line> = BTreeSet::new();
    for window in map.windows_of(node) {
        let (target, start) = (window.target(), window.remote());
        let exports = map
            .exports_of(target)
            .map(|export| (export.base, export.size));
        let reach: u64 = LINES_AT_AN_EDGE * LINE_BYTES * nodes as u64;
        let edges = exports
            .chain([(start, window.size)])
            .flat_map(|(at, size)| [at, at + size]);
        let near = edges.flat_map(|edge| (edge.saturating_sub(reach)..edge + reach).step_by(64));
        let mine = near.filter(|&at| owner(at, nodes) == node && at & !(window.size - 1) == start);
        lines.extend(mine.map(|remote| Line {
            target,
            remote,
            local: window.local + (remote - start),
        }));
    }
    lines.into_iter().collect()
}

/// The word that the counter pattern adds to: the start of the first window.
pub fn counter(map: &Map) -> Option<(usize, u64)> {
    map.windows
        .first()
        .map(|window| (window.target(), window.remote()))
}

fn counter_line(map: &Map, node: usize) -> Option<Line> {
    let (target, remote) = counter(map)?;
    let covers = |it: &&Window| it.target() == target && remote & !(it.size - 1) == it.remote();
    map.windows_of(node).find(covers).map(|window| Line {
        target,
        remote,
        local: window.local + (remote - window.remote()),
    })
}

impl Requester {
    /// `writes_at_risk` is `None` for a host that has no posted writes.
    pub fn new(
        node: usize,
        nodes: usize,
        map: &Map,
        pattern: Workload,
        writes_at_risk: Option<usize>,
        seed: u64,
    ) -> Self {
        Self {
            node,
            map: map.clone(),
            pattern,
            has_posted_writes: writes_at_risk.is_some(),
            writes_at_risk: writes_at_risk.unwrap_or(0),
            lines: match pattern {
                Workload::Counter => counter_line(map, node).into_iter().collect(),
                _ => lines_of(map, node, nodes),
            },
            open: BTreeMap::new(),
            beliefs: (0..nodes).map(|_| Belief::default()).collect(),
            counts_seen: Vec::new(),
            random: Random::seed_from_u64(seed ^ (node as u64 + 1) << 32),
        }
    }

    pub fn has_targets(&self) -> bool {
        !self.lines.is_empty()
    }

    pub fn open_requests(&self) -> usize {
        self.open.len()
    }

    /// A new request, unless the line or the tag that was drawn is in use or its link is down. With
    /// it come the bytes that a posted write is to deliver.
    pub fn draw(&mut self, cycle: u64, is_up: impl Fn(usize) -> bool) -> Option<(Packet, usize)> {
        let line: Line = self.lines[self.random.random_range(0..self.lines.len())];
        let name: (usize, usize) = (
            UNITS[self.random.random_range(0..UNITS.len())],
            self.random.random_range(0..32),
        );
        let is_same = |open: &Open| {
            open.line
                .is_some_and(|it| (it.target, it.remote) == (line.target, line.remote))
        };
        let is_shared: bool = self.pattern == Workload::Counter;
        if !is_up(line.target)
            || self.open.contains_key(&name)
            || (!is_shared && self.open.values().any(is_same))
        {
            return None;
        }
        let remote: Packet = self.invent(line);
        let is_addressed: bool = !matches!(remote.kind(), Kind::Flush | Kind::Fence);
        let writes: bool = remote.kind() != Kind::Read;
        let is_allowed: bool =
            !is_addressed || self.map.allows(self.node, line.target, line.remote, writes);
        let belief: &mut Belief = &mut self.beliefs[line.target];
        let span = remote.address()..remote.address() + 4 * remote.answer_length() as u64;
        let known = |at: u64| (!belief.unknown.contains(&at)).then(|| belief.reference.byte(at));
        let expected: Vec<Option<u8>> = span.map(known).collect();
        let mut posted_bytes: usize = 0;
        if is_allowed && is_addressed && !is_shared {
            belief.reference.serve(&remote);
            let written: Vec<(u64, u8)> = remote.written_bytes();
            for (address, _) in &written {
                belief.unknown.remove(address);
            }
            if expected.contains(&None) && writes {
                belief.doubt(line.remote);
            }
            if remote.kind() == Kind::PostedWrite {
                posted_bytes = written.len();
                belief.posted += 1;
                belief.recently_posted.push_front(line.remote);
                belief.recently_posted.truncate(self.writes_at_risk);
            }
        }
        let mut request: Packet = remote;
        if is_addressed {
            let local: u64 = line.local + request.address() % LINE_BYTES;
            request = request.with(26, 38, local >> 2 & ((1 << 38) - 1));
            request.extension = (local >> 40) as u32;
        }
        if request.channel() != NON_POSTED {
            return Some((request.named(name.0, 0), posted_bytes));
        }
        let request: Packet = request.named(name.0, name.1);
        let open: Open = Open {
            request: request.clone(),
            line: is_addressed.then_some(line),
            is_allowed,
            expected,
            since: cycle,
        };
        self.open.insert(name, open);
        Some((request, 0))
    }

    /// A request with the target's own address.
    fn invent(&mut self, line: Line) -> Packet {
        let random: &mut Random = &mut self.random;
        let data: [u32; 16] = random.random();
        let first: usize = random.random_range(0..16);
        let (at, word) = (
            line.remote + 4 * first as u64,
            line.remote + 8 * (first as u64 / 2),
        );
        let in_line: usize = random.random_range(1..=16 - first);
        let in_block: usize = random.random_range(1..=8 - first % 8);
        let (value, choice): (u64, usize) = (random.random(), random.random_range(0..100));
        let old: u64 = self.beliefs[line.target].reference.word(word);
        let swap = |expected: u64| Atomic::Swap {
            expected,
            new: value,
        };
        let packet: Packet = match (self.pattern, choice) {
            (Workload::Counter, _) => Packet::atomic(line.remote, Atomic::Add(1)),
            (Workload::Reads, _) | (Workload::Mixed, 0..10) => Packet::read(line.remote, 16),
            (Workload::Writes, _) | (_, 10..25) => Packet::write(line.remote, &data),
            (_, 25..40) => Packet::read(at, in_line),
            (_, 40..45) => Packet::read_bytes(at, random.random_range(1..16)),
            (_, 45..65) => Packet::write(at, &data[..in_line]),
            (_, 65..80) => Packet::write_bytes(at, value as u32, &data[..in_block]),
            (_, 80..85) => Packet::atomic(word, Atomic::Add(value)),
            (_, 85..88) => Packet::atomic(word, swap(old)),
            (_, 88..90) => Packet::atomic(word, swap(old ^ 1 << (value % 64))),
            (_, 90..92) => Packet::atomic(word, Atomic::And(value)),
            (_, 92..94) => Packet::atomic(word, Atomic::Or(value)),
            (_, 98) if self.has_posted_writes => Packet::flush(),
            (_, 99) if self.has_posted_writes => Packet::fence(),
            _ => Packet::atomic(word, Atomic::Xor(value)),
        };
        let posts: bool = self.pattern == Workload::Writes || random.random_bool(0.7);
        match packet.kind() {
            Kind::Write if posts && self.has_posted_writes => packet.posted(),
            _ => packet,
        }
    }

    /// `None` if no open request has this answer's UnitID and tag.
    pub fn settle(&mut self, answer: &Packet, cycle: u64) -> Option<Ending> {
        let open: Open = self.open.remove(&(answer.unit(), answer.tag()))?;
        let (mut status, kind) = (answer.status(), open.request.kind());
        if status == Status::Poison && !open.is_allowed && !self.has_posted_writes {
            status = Status::TargetAbort;
        }
        let got = answer
            .data
            .iter()
            .flat_map(|doubleword| doubleword.to_le_bytes());
        let is_right: bool = match status {
            Status::Normal if self.pattern == Workload::Counter => {
                self.counts_seen.push(answer.word(0));
                open.is_allowed
            }
            Status::Normal => {
                let mut pairs = got.zip(&open.expected);
                open.is_allowed && pairs.all(|(byte, known)| known.is_none_or(|it| it == byte))
            }
            Status::Poison => {
                if let Some(line) = open.line.filter(|_| kind != Kind::Read) {
                    self.beliefs[line.target].doubt(line.remote);
                }
                true
            }
            Status::TargetAbort => !open.is_allowed,
            Status::MasterAbort => false,
        };
        let bytes: usize = 4 * answer.data.len() + open.request.written_bytes().len();
        Some(Ending {
            status,
            is_wrong: !is_right || answer.data.len() != open.request.answer_length(),
            cycles: cycle - open.since,
            bytes: if status == Status::Normal { bytes } else { 0 },
        })
    }

    /// The link to `target` has gone down.
    pub fn doubt_recent_writes(&mut self, target: usize) {
        let belief: &mut Belief = &mut self.beliefs[target];
        for line in std::mem::take(&mut belief.recently_posted) {
            belief.doubt(line);
        }
    }

    /// The host has been reset. Gives the number of requests that it had open.
    pub fn forget(&mut self) -> usize {
        let open = std::mem::take(&mut self.open);
        for line in open.values().filter_map(|open| open.line) {
            self.beliefs[line.target].doubt(line.remote);
        }
        open.len()
    }
}

//! What the engines send each other, and the words that pass between their blocks.
//!
//! A packet is a `Head`, any payload, and the CRC-32 of both. The head takes the place of a frame's
//! header, and starts with the same routing bits.

use linkloom_registers::tree_edge::{EDGES, PARENT, USER};
use linkloom_verilog::dialect::*;

use crate::packet::PacketShape;
use crate::primitives::{index_bits, value_bits};

pub const EDGE_BITS: usize = EDGES.ilog2() as usize;
/// A serial number tells the answer to the latest message on an edge from one to an earlier message.
pub const SERIAL_BITS: usize = 6;
/// Of `m_collective_tuser`.
pub const OUTCOME_BITS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neighbour {
    pub node: usize,
    /// The edge of that node which leads back.
    pub edge: usize,
}

/// The trees that a bitstream starts with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forest {
    /// The most payload in a request: a power of two, from 8.
    pub bytes: usize,
    /// By tree, then node, then edge.
    pub trees: Vec<Vec<[Option<Neighbour>; EDGES]>>,
}

impl Forest {
    /// One tree's edges, from each node's children.
    pub fn edges(
        root: usize,
        members: &[usize],
        children: &[Vec<usize>],
    ) -> Vec<[Option<Neighbour>; EDGES]> {
        let mut edges: Vec<[Option<Neighbour>; EDGES]> = vec![[None; EDGES]; children.len()];
        edges[root][PARENT] = Some(Neighbour {
            node: root,
            edge: PARENT,
        });
        for &node in members {
            edges[node][USER] = Some(Neighbour { node, edge: USER });
        }
        for (node, children) in children.iter().enumerate() {
            for (edge, &child) in (USER + 1..).zip(children) {
                edges[node][edge] = Some(Neighbour {
                    node: child,
                    edge: PARENT,
                });
                edges[child][PARENT] = Some(Neighbour { node, edge });
            }
        }
        edges
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EngineShape {
    pub packet: PacketShape,
    pub trees: usize,
    pub bytes: usize,
    /// Of what a route table tells the switch.
    pub output_bits: usize,
}

/// The values of `Detail::operator`.
#[derive(Clone, Copy, LogicInterface)]
pub struct Operators {
    pub barrier: Int,
    pub broadcast: Int,
    pub sum: Int,
    pub min: Int,
    pub max: Int,
    pub bitwise_and: Int,
    pub bitwise_or: Int,
    pub bitwise_xor: Int,
}

impl Default for Operators {
    fn default() -> Self {
        let [
            barrier,
            broadcast,
            sum,
            min,
            max,
            bitwise_and,
            bitwise_or,
            bitwise_xor,
        ] = std::array::from_fn(Int);
        Self {
            barrier,
            broadcast,
            sum,
            min,
            max,
            bitwise_and,
            bitwise_or,
            bitwise_xor,
        }
    }
}

/// The values of `Detail::status`. Success is zero.
#[derive(Clone, Copy, LogicInterface)]
pub struct Failures {
    pub mismatch: Const,
    pub lost: Const,
    pub refused: Const,
}

impl Default for Failures {
    fn default() -> Self {
        let [mismatch, lost, refused] = [1, 2, 3].map(|code| Const::new(2, code));
        Self {
            mismatch,
            lost,
            refused,
        }
    }
}

/// `s_collective_tuser`.
#[derive(Clone, Copy, LogicInterface)]
pub struct Order {
    pub operator: Field,
    pub is_signed: Field,
    pub is_float: Field,
    /// Operands have 64 bits, not 32.
    pub is_wide: Field,
    /// All of the above.
    pub operation: Field,
    /// The answer is to come without the result.
    pub declines: Field,
    pub is_multicast: Field,
}

impl Default for Order {
    fn default() -> Self {
        let bit = |offset: usize| Field::new(offset, 1);
        Self {
            operator: Field::new(0, 3),
            is_signed: bit(3),
            is_float: bit(4),
            is_wide: bit(5),
            operation: Field::new(0, 6),
            declines: bit(6),
            is_multicast: bit(7),
        }
    }
}

/// Describes a payload. An operation's label starts with `Order::operation`.
#[derive(Clone, Copy, Default, LogicInterface)]
pub struct Label {
    /// The member is new, or its last operation was lost.
    pub is_fresh: Field,
    /// The operation and `is_fresh`, which must be the same for all members.
    pub agreed: Field,
    pub status: Field,
    /// In a multicast frame's label, in place of all the above.
    pub source: Field,
    /// In bytes.
    pub length: Field,
}

/// The number of a slot, which holds one message from one neighbour. Jobs and heads embed it.
#[derive(Clone, Copy, Default, LogicInterface)]
pub struct Slot {
    pub edge_number: Field,
    pub tree: Field,
    pub is_multicast: Field,
    pub whole: Field,
}

#[derive(Clone, Copy, Default, LogicInterface)]
pub struct Head {
    /// The slot at the receiver that this is for, or about.
    pub slot: Field,
    /// Says that the multicast frame with this serial has left its slot.
    pub acknowledges: Field,
    /// Asks for an answer at once if the slot is empty.
    pub polls: Field,
    pub serial: Field,
    pub label: Field,
}

/// One step of work. It starts with a `Slot`, and has one of the bits after `is_first` set.
#[derive(Clone, Copy, Default, LogicInterface)]
pub struct Job {
    pub serial: Field,
    /// The tree has no partial result yet.
    pub is_first: Field,
    /// Takes the slot's operands into the partial result.
    pub combines: Field,
    /// Sends the partial result to the parent.
    pub raises: Field,
    /// Passes the parent's answer on along the edge.
    pub releases: Field,
    /// Sends the slot's multicast frame to the parent.
    pub lifts: Field,
    /// Passes the parent's multicast frame on along the edge.
    pub spreads: Field,
    pub acknowledges: Field,
    pub polls: Field,
    /// Answers a poll of an empty slot, or a request that cannot be met.
    pub denies: Field,
}

impl EngineShape {
    pub fn tree_bits(self) -> usize {
        index_bits(self.trees).max(1)
    }

    pub fn slot(self) -> Slot {
        let edge: Field = Field::new(0, EDGE_BITS);
        let tree: Field = edge.then(self.tree_bits());
        Slot {
            edge_number: edge,
            tree,
            is_multicast: tree.then(1),
            whole: Field::new(0, tree.end() + 1),
        }
    }

    pub fn slot_bits(self) -> usize {
        self.slot().whole.width()
    }

    pub fn label(self) -> Label {
        let is_fresh: Field = Order::default().operation.then(1);
        let (status, source) = (is_fresh.then(2), Field::new(0, self.packet.node_bits));
        Label {
            is_fresh,
            agreed: Field::new(0, is_fresh.end()),
            status,
            source,
            length: Field::new(status.end().max(source.end()), value_bits(self.bytes)),
        }
    }

    pub fn label_bits(self) -> usize {
        self.label().length.end()
    }

    pub fn head(self) -> Head {
        // The fields from `epoch` on concern only endpoints.
        let slot: Field = Field::new(self.packet.header().epoch.offset(), self.slot_bits());
        let serial: Field = slot.then(2).then(SERIAL_BITS);
        Head {
            slot,
            acknowledges: slot.then(1),
            polls: slot.then(1).then(1),
            serial,
            label: serial.then(self.label_bits()),
        }
    }

    /// At least two.
    pub fn head_words(self) -> usize {
        self.head().label.end().div_ceil(self.packet.width())
    }

    pub fn job(self) -> Job {
        let serial: Field = self.slot().whole.then(SERIAL_BITS);
        let [
            is_first,
            combines,
            raises,
            releases,
            lifts,
            spreads,
            acknowledges,
            polls,
            denies,
        ] = std::array::from_fn(|bit| Field::new(serial.end() + bit, 1));
        Job {
            serial,
            is_first,
            combines,
            raises,
            releases,
            lifts,
            spreads,
            acknowledges,
            polls,
            denies,
        }
    }

    pub fn job_bits(self) -> usize {
        self.job().denies.end()
    }

    /// Of a word's position in its slot.
    pub fn index_bits(self) -> usize {
        index_bits(self.bytes / self.packet.bytes)
    }

    /// A table's entry: the far node, its edge, and whether there is one.
    pub fn entry(self) -> Entry {
        let node: Field = Field::new(0, self.packet.node_bits);
        let edge: Field = node.then(EDGE_BITS);
        Entry {
            node,
            edge_number: edge,
            is_used: edge.then(1),
        }
    }
}

#[derive(Clone, Copy, Default, LogicInterface)]
pub struct Entry {
    pub node: Field,
    pub edge_number: Field,
    pub is_used: Field,
}

macro_rules! deposit {
    ($(#[$doc:meta])* $name:ident, $direction:ident, $other:tt) => {
        $(#[$doc])*
        #[derive(LogicInterface, Default)]
        #[join = $other]
        pub struct $name {
            pub slot: Wire<$direction>,
            /// Stores `word` at `index` in the slot.
            pub writes: Signal<$direction, Bit>,
            pub index: Wire<$direction>,
            pub word: Wire<$direction>,
            /// The message is whole. Stores `serial` and `label`.
            pub fills: Signal<$direction, Bit>,
            pub serial: Wire<$direction>,
            pub label: Wire<$direction>,
        }

        impl $name {
            pub fn new(shape: EngineShape) -> Self {
                Self {
                    slot: Wire::new(shape.slot_bits()),
                    index: Wire::new(shape.index_bits()),
                    word: Wire::new(shape.packet.width()),
                    serial: Wire::new(SERIAL_BITS),
                    label: Wire::new(shape.label_bits()),
                    ..Self::default()
                }
            }
        }
    };
}
deposit!(
    /// Puts a message in a slot.
    DepositOut, Out, "DepositIn"
);
deposit!(DepositIn, In, "DepositOut");

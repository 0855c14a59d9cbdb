//! What a node is built with, and the sizes that follow.

use crate::collective::{EngineShape, Forest};
use crate::control::ControlShape;
use crate::htoe;
use crate::lane::ChannelShape;
use crate::link::LinkShape;
use crate::packet::{MOST_SEQUENCE_BITS, PacketShape};
use crate::primitives::{index_bits, value_bits};

const FEWEST_SEQUENCE_BITS: usize = 10;

/// The shortest header, one byte, and the CRC.
const SHORTEST_PACKET_BYTES: usize = 4 + 1 + 4;

/// Where a packet goes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    pub port: usize,
    pub vc: usize,
    /// A bit for each link that an unordered packet may take instead.
    pub detours: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adaptive {
    /// For each link, the detours that stay open to a packet that came in on its route, and on a detour.
    pub after: Vec<[u32; 2]>,
    /// Detours are longer than routes.
    pub is_indirect: bool,
    /// A packet picks among them by chance, and not in turn.
    pub is_random: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeShape {
    /// Each link's, with one lane.
    pub channel: ChannelShape,
    pub links: usize,
    /// Those that routes use in each class. Detours have one more.
    pub vcs: usize,
    pub adaptive: Option<Adaptive>,
    /// Each traffic class's, where 0 is strict priority. With only one, there are no classes.
    pub weights: Vec<u8>,
    /// The fewest words in each virtual channel's buffer.
    pub least_buffer: usize,
    pub mtu: usize,
    /// The user's, then a processor's if it sends frames, then remote memory's.
    pub endpoints: usize,
    pub user_clock: bool,
    /// Nodes below this number send and receive; the others only switch.
    pub hosts: usize,
    pub design_hash: u32,
    pub control: Option<ControlShape>,
    pub forest: Option<Forest>,
    /// The node whose clock the global counter counts, if there is one.
    pub counter_master: Option<usize>,
    /// Remote memory, which has the very last endpoint.
    pub memory: Option<htoe::Shape>,
    /// By node, then by destination. With no hop, or no entry, a packet stays at that node.
    pub routes: Vec<Vec<Option<Hop>>>,
}

impl NodeShape {
    pub fn packet(&self) -> PacketShape {
        let widest: PacketShape = PacketShape {
            bytes: self.channel.bytes,
            node_bits: index_bits(self.routes.len()).max(1),
            vcs: self.weights.len() * self.channels_a_class(),
            has_unordered: self.adaptive.is_some(),
            endpoints: self.local_ports(),
            mtu: self.mtu,
            least_sequence_bits: MOST_SEQUENCE_BITS,
        };
        // A reset loses a buffer and the replay buffers on both sides of it. That must be too few
        // packets to bring a flow's sequence number round, or the gap would not show.
        let link: LinkShape = self.link_for(widest);
        let shortest: usize = SHORTEST_PACKET_BYTES.div_ceil(widest.bytes);
        let most_lost: usize = (link.buffer_words() + 2 * link.replay_words()) / shortest;
        PacketShape {
            least_sequence_bits: value_bits(most_lost)
                .clamp(FEWEST_SEQUENCE_BITS, MOST_SEQUENCE_BITS),
            ..widest
        }
    }

    pub fn link(&self) -> LinkShape {
        self.link_for(self.packet())
    }

    fn link_for(&self, packet: PacketShape) -> LinkShape {
        LinkShape {
            channel: self.channel,
            packet,
            least_buffer: self.least_buffer,
            design_hash: self.design_hash,
            is_managed: self.control.is_some(),
            has_classes: self.classes() > 0,
            carries_time: self.counter_master.is_some(),
            has_tester: self.control.is_some_and(|control| control.tester),
        }
    }

    pub fn buffer_words(&self) -> usize {
        self.link().buffer_words()
    }

    pub fn replay_words(&self) -> usize {
        self.link().replay_words()
    }

    pub fn engine(&self) -> Option<EngineShape> {
        self.forest.as_ref().map(|forest| EngineShape {
            packet: self.packet(),
            trees: forest.trees.len(),
            bytes: forest.bytes,
            output_bits: self.tag_bits(),
        })
    }

    /// The endpoints, then any collectives engine.
    pub fn local_ports(&self) -> usize {
        self.endpoints + usize::from(self.forest.is_some())
    }

    /// The switch's outputs: the links, then the local ports.
    pub fn outputs(&self) -> usize {
        self.links + self.local_ports()
    }

    /// How many classes a scheduler must tell apart: none for one.
    pub fn classes(&self) -> usize {
        if self.weights.len() > 1 {
            self.weights.len()
        } else {
            0
        }
    }

    pub fn channels_a_class(&self) -> usize {
        self.vcs + usize::from(self.adaptive.is_some())
    }

    /// Each endpoint has the class of its number, and any beyond them the last. The collectives
    /// engine has the first.
    pub fn class_of(&self, endpoint: usize) -> usize {
        if endpoint < self.endpoints {
            endpoint.min(self.weights.len() - 1)
        } else {
            0
        }
    }

    /// Of a route's detours: one for each link, if there are any.
    pub fn detour_bits(&self) -> usize {
        self.adaptive.as_ref().map_or(0, |_| self.links)
    }

    /// What a route table gives the switch: an output, and then the detours.
    pub fn tag_bits(&self) -> usize {
        index_bits(self.outputs()) + self.detour_bits()
    }

    /// Bits of a route's port, where the number of links means this node.
    pub fn route_port_bits(&self) -> usize {
        index_bits(self.links + 1)
    }
}

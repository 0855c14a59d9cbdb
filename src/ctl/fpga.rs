//! What has been learnt about one FPGA, and about its links.

use linkloom_registers::{Bits, link, node};

/// A position in `Cluster::fpgas`, and one of that FPGA's ports. The position is no node's number.
pub type Socket = (usize, usize);

pub struct Fpga {
    /// The port to leave each FPGA by, from the attached one. It changes if mail is lost.
    pub path: Vec<u8>,
    pub build: u32,
    pub number: Option<usize>,
    /// It is held for a change of routes.
    pub is_rerouting: bool,
    pub is_rewritten: bool,
    /// Only short letters get through to it.
    pub is_lossy: bool,
    pub links: Vec<Link>,
}

impl Fpga {
    pub fn core(&self) -> &'static str {
        value_name(node::CORE, self.build).unwrap_or("unknown")
    }

    pub fn is_node(&self) -> bool {
        self.core() == "node"
    }

    pub fn has(&self, feature: Bits) -> bool {
        feature.get(self.build) == 1
    }
}

/// Where a link leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Far {
    Nowhere,
    /// The lane is up, but nothing there answers mail.
    Mute,
    /// An FPGA with this design hash.
    Foreign(u32),
    /// The port is known only if the two ends have greeted each other.
    Fpga(usize, Option<usize>),
}

#[derive(Clone, Copy)]
pub struct Link {
    pub status: u32,
    pub control: u32,
    pub far: Far,
    /// How much mail should avoid it.
    pub cost: u64,
}

impl Link {
    pub fn is(&self, flag: Bits) -> bool {
        flag.get(self.status) == 1
    }

    pub fn state(&self) -> &'static str {
        value_name(link::STATE, self.status).unwrap_or("unknown")
    }

    pub fn carries_mail(&self) -> bool {
        matches!(self.state(), "greeting" | "refused" | "up")
    }

    /// Whether it may be on its way up.
    pub fn is_unsettled(&self) -> bool {
        !(self.is(link::FAULT)
            || self.is(link::HAS_PEER)
            || matches!(self.state(), "refused" | "up"))
    }

    pub fn far_socket(&self) -> Option<Socket> {
        match self.far {
            Far::Fpga(index, port) => Some((index, port?)),
            _ => None,
        }
    }

    /// Who has greeted it: a node's number, and a port.
    pub fn peer(&self) -> Option<(usize, usize)> {
        let field = |bits: Bits| bits.get(self.status) as usize;
        (self.is(link::HAS_PEER)).then(|| (field(link::PEER_NODE), field(link::PEER_PORT)))
    }

    /// Why it carries no frames, if it does not.
    pub fn trouble(&self, owner: &Fpga) -> Option<&'static str> {
        Some(match self.state() {
            "up" => return None,
            "refused" if self.far == Far::Mute => "the far end speaks another protocol",
            "refused" => "the far end is another design",
            "greeting" if link::TEST.get(self.control) == 1 => "held for a test",
            "greeting" if owner.is_rerouting => "held for new routes",
            "greeting" if owner.number.is_none() => "held for a number",
            "greeting" if self.is(link::IS_HELD) => "held",
            "greeting" if self.is(link::PEER_IS_HELD) => "held by the far end",
            "greeting" => "the far end has not greeted",
            _ if self.is(link::FAULT) => "no signal",
            "reset" | "align" => "hears no partner",
            _ => "the far end does not hear us",
        })
    }
}

/// The name of a field's value in a register's word, if it has one.
pub fn value_name(field: Bits, word: u32) -> Option<&'static str> {
    field.values.get(field.get(word) as usize).copied()
}

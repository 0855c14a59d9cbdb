//! Every register, defined once. The circuits, `linkloom ctl`, the C header, the SystemRDL and the
//! Markdown map all come from here.
//!
//! Registers have 32 bits, and addresses count bytes. A block is at the same address in every
//! design that has it. All that can be written is zero after reset.
//!
//! | Addresses | Block |
//! |---|---|
//! | `0x0000` | [`node`] |
//! | `0x0080` to `0x207f` | [`link`], for each link |
//! | `0x3000` to `0x3fff` | Small blocks of one instance |
//! | `0x4000` to `0x7fff` | [`route`], for each destination |
//! | `0x8000` to `0xbfff` | [`descriptor`], for each of the traffic generator's frames |
//! | `0xc000` to `0xffff` | Remote [`memory`] |

#[macro_use]
mod define;
pub mod adaptive;
pub mod class;
pub mod descriptor;
pub mod frames;
pub mod letter;
pub mod link;
pub mod mailbox;
pub mod memory;
pub mod node;
pub mod route;
pub mod routing;
pub mod time;
pub mod traffic;
pub mod tree;
pub mod tree_edge;

pub use define::{ADDRESS_BITS, Access, Bits, Block, Map, Placed, Reach, Register, WORD_BYTES};

/// Every block, with the most instances that its addresses leave room for. `linkloom ctl` knows
/// registers by name from this.
pub const LARGEST_MAP: &[Placed] = &[
    node::BLOCK.times(1),
    link::BLOCK.times(64),
    routing::BLOCK.times(1),
    adaptive::BLOCK.times(1),
    class::BLOCK.times(4),
    traffic::BLOCK.times(1),
    frames::BLOCK.times(1),
    mailbox::BLOCK.times(1),
    tree_edge::BLOCK.times(8 * tree_edge::EDGES),
    tree::BLOCK.times(8),
    time::BLOCK.times(1),
    route::BLOCK.times(4096),
    descriptor::BLOCK.times(descriptor::COUNT),
];

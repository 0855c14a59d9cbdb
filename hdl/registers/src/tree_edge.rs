//! A node's place in each tree of the collectives.

/// In each tree: the parent, this node's user, and six children.
pub const EDGES: usize = 8;
pub const PARENT: usize = 0;
pub const USER: usize = 1;

block! {
    /// Eight edges for each tree: 0 leads to the parent, 1 to this node's user, and the rest to
    /// children, in the order in which their operands are combined.
    TREE_EDGE at 0x3400, every 4, for Anyone;

    /// It starts as the design's. Write it only while the tree is idle on every node.
    0x00 Kept NEIGHBOUR {
        /// The node at the far end. The root's parent is the root itself.
        FAR_NODE: 0..12,
        /// Which of that node's edges leads back here: 0 for a child, and for the root itself.
        FAR_EDGE: 16..19,
        /// The edge is part of the tree. On edge 1: this node is a member.
        IS_USED: 24..25,
    }
}

//! What each tree of the collectives is waiting for.

block! {
    /// The state of one tree at this node. Its masks have a bit for each edge.
    TREE at 0x3500, every 4, for Anyone;

    /// To find a late member, go down from the root along `AWAITED`.
    0x00 Read WAITING {
        /// The edges from which the next operation has not come.
        AWAITED: 0..8,
        /// The edges that have not acknowledged a multicast frame.
        UNANSWERED: 8..16,
        /// This node has passed the operation to its parent.
        IS_RAISED: 16..17,
        /// The member is new, or its last operation was lost.
        IS_FRESH: 17..18,
    }
}

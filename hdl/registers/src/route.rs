//! A node's route table.

block! {
    /// The way to each destination.
    ROUTE at 0x4000, every 4, for Anyone;

    /// It starts as the design's route. A write fails unless `IS_EMPTY` is set.
    0x00 Kept HOP {
        /// The link to leave by. The number of links means this node.
        PORT: 0..6,
        /// The virtual channel on that link.
        VC: 8..10,
        /// With adaptive routing, a bit for each link that an unordered frame may take instead.
        DETOUR_LINKS: 16..32,
    }
}

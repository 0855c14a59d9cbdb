//! Emptying a node, so that its routes can change.

block! {
    /// Changing a node's routes.
    ROUTING at 0x3000, every 0x10, for Anyone;

    /// Set it on every node, write the routes, and clear it on every node.
    0x00 ReadWrite CHANGE {
        /// Drops every packet that has been begun, and holds the links. They restart when this
        /// changes, and go on carrying mail.
        REROUTE: 0..1,
    }
    /// How far that has come.
    0x04 Read PROGRESS {
        /// The node is empty, and routes may be written.
        IS_EMPTY: 0..1,
        /// Routes have been written, and replace those in the bitstream.
        IS_REWRITTEN: 1..2,
    }
}

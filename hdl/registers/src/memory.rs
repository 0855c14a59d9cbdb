//! Remote memory. Its tables start as the design gives them, not as zero.

pub const STATE_NAMES: [&str; 4] = ["reset", "calling", "answering", "up"];

pub mod own_mac {
    block! {
        /// The Ethernet adapter's own address. It starts as the design's.
        OWN_MAC at 0xc000, every 0x20, for Anyone;

        /// Bit 0 switches the adapter's links on.
        0x00 ReadWrite ENABLED {}
        /// The first four bytes, the first lowest.
        0x04 ReadWrite FIRST_BYTES {}
        /// The last two.
        0x08 ReadWrite LAST_BYTES {}
    }
}

pub mod peer_mac {
    block! {
        /// The Ethernet address at the end of each virtual link. It starts as the design's.
        PEER_MAC at 0xc800, every 0x20, for Anyone;

        /// Bit 0 switches the link on. Clear it to change the address.
        0x00 ReadWrite ENABLED {}
        /// The first four bytes, the first lowest.
        0x04 ReadWrite FIRST_BYTES {}
        /// The last two.
        0x08 ReadWrite LAST_BYTES {}
    }
}

pub mod window {
    block! {
        /// Leads local addresses to a peer's. It starts as the design's.
        WINDOW at 0xd000, every 0x20, for Anyone;

        /// Bit 0 opens the window. Clear it to change the rest.
        0x00 ReadWrite ENABLED {}
        /// Bits 39 to 12 of its first local address.
        0x04 ReadWrite LOCAL_PAGE {}
        /// Its size in pages of 4 KiB, less one. The size is a power of two that divides both addresses.
        0x08 ReadWrite PAGE_MASK {}
        /// Bits 63 to 40 of its local addresses.
        0x0c ReadWrite EXTENSION {}
        /// Bits 39 to 12 of its first address at the peer.
        0x10 ReadWrite REMOTE_PAGE {}
        /// The virtual link to that peer.
        0x14 ReadWrite LINK {}
    }
}

pub mod export {
    block! {
        /// Opens local memory to some peers. It starts as the design's.
        EXPORT at 0xd800, every 0x20, for Anyone;

        /// Bit 0 opens it. Clear it to change the rest.
        0x00 ReadWrite ENABLED {}
        /// Bits 39 to 12 of its first address.
        0x04 ReadWrite PAGE {}
        /// Its size in pages of 4 KiB, less one. The size is a power of two that divides the address.
        0x08 ReadWrite PAGE_MASK {}
        /// A bit for each of virtual links 0 to 31 that may use it.
        0x0c ReadWrite LINKS {}
        /// The same for links 32 to 63.
        0x10 ReadWrite LATER_LINKS {}
        /// Bit 0 refuses writes and atomics.
        0x14 ReadWrite READ_ONLY {}
    }
}

pub mod peer {
    block! {
        /// A virtual link of remote memory.
        PEER at 0xe000, every 8, for Anyone;

        /// Whether it is up, and what its resets have cost.
        0x00 Read STATUS {
            /// The step that it has reached.
            STATE: 0..2 = super::STATE_NAMES,
            /// A posted write may have been lost since the last cold reset here.
            WRITES_LOST: 2..3,
            /// The peer has had a cold reset since then.
            RESTARTED: 3..4,
            /// The posted writes that were unconfirmed when it last went down with any.
            UNCONFIRMED: 16..25,
        }
        /// The link stays down while either bit is set.
        0x04 ReadWrite RESET {
            /// Keeps the status.
            WARM: 0..1,
            /// Clears the status, and tells the peer.
            COLD: 1..2,
        }
    }
}

pub mod counts {
    block! {
        /// What remote memory has counted since reset. Each count stops at its largest value.
        MEMORY at 0xf000, every 0x20, for Anyone;

        /// Times that a virtual link went back to what was acknowledged.
        0x00 Read REPLAYS {}
        /// Frames that were damaged, foreign, stale or out of order.
        0x04 Read FRAMES_DROPPED {}
        /// Peers' requests for what is not exported to them.
        0x08 Read REFUSED {}
        /// The host's posted writes that lay in no window.
        0x0c Read UNMAPPED {}
        /// Times that the host broke a rule of its port.
        0x10 Read HOST_ERRORS {}
    }
}

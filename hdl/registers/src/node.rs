//! The block that every design with registers has.

/// What `MAGIC` reads: "LOOM", the last letter lowest.
pub const MAGIC_VALUE: u32 = 0x4c4f_4f4d;

/// What `VERSION` reads. It rises when a register moves or changes its meaning.
pub const MAP_VERSION: u32 = 1;

pub const CORE_NAMES: [&str; 4] = ["node", "aurora", "bert", "htoe"];

block! {
    /// What this FPGA is, and its counts.
    NODE at 0x0000, every 0x80, for Anyone;

    /// Always 0x4c4f4f4d.
    0x00 Read MAGIC {}
    /// What it was built with.
    0x04 Read BUILD {
        /// The version of this map: 1.
        VERSION: 0..8,
        /// The design's core.
        CORE: 8..11 = CORE_NAMES,
        /// Links or channels.
        LINKS: 16..23,
        /// Each link has a bit-error tester.
        HAS_TESTER: 24..25,
        /// There is a traffic generator.
        HAS_TRAFFIC: 25..26,
        /// The transceivers obey `PREEMPHASIS`.
        HAS_TUNING: 26..27,
        /// A processor can send and receive frames.
        HAS_FRAMES: 27..28,
    }
    /// A hash of the design, as `linkloom check` prints it.
    0x08 Read DESIGN_HASH {}
    /// The clock that the design was built for, in kHz.
    0x0c Read CLOCK_KHZ {}
    /// Which node this is.
    0x10 Read PLACE {
        /// The number in use.
        NUMBER: 0..12,
        /// Low while the node waits to be given a number. It carries no frames until then.
        HAS_NUMBER: 16..17,
    }
    /// Gives the node a number in place of `node_id`. A change of number resets all but the registers.
    0x14 Kept ASSIGN {
        /// The number.
        ASSIGNED_NUMBER: 0..12,
        /// Use it.
        IS_ASSIGNED: 16..17,
    }
    /// Does nothing: for trying out a connection.
    0x18 ReadWrite SCRATCH {}
    /// For the `bert` core.
    0x1c ReadWrite TESTER {
        /// A position in `bert.patterns`, combined with the port `pattern` by OR.
        PATTERN: 0..3,
    }
    /// `linkloom ctl` leaves a mark here, to know this FPGA again by whichever links it comes.
    0x20 ReadWrite VISITOR {}

    /// Frames taken from all endpoints.
    0x40 Counter FRAMES_SENT {}
    /// Frames delivered to all endpoints.
    0x48 Counter FRAMES_RECEIVED {}
    /// Breaks found in senders' sequences.
    0x50 Counter LOSSES {}
    /// Frames sent to a number that is no host, and packets that had no route.
    0x58 Counter DROPS {}
    /// Mail that was damaged, from the UART or a link.
    0x60 Counter BAD_MAIL {}
    /// Packets that left on a detour, with adaptive routing.
    0x68 Counter DETOURS {}
}

//! A processor's frames.

block! {
    /// Sending and receiving frames through FIFOs. A word of data has its first byte lowest.
    FRAMES at 0x3200, every 0x20, for Processor;

    /// Opening, and interrupts.
    0x00 ReadWrite CONTROL {
        /// Frames can be written and read. Clearing it drops a half-written frame and a half-read
        /// one. A reset clears it, so test it after a frame. On the Aurora core it takes the stream
        /// from the user, between frames.
        OPEN: 0..1,
        /// Interrupt while `HAS_FRAME`.
        ON_FRAME: 1..2,
        /// Interrupt while `HAS_ROOM`.
        ON_ROOM: 2..3,
    }
    /// What can be done now.
    0x04 Read STATUS {
        /// The bytes in the frame that is waiting.
        RECEIVED_LENGTH: 0..16,
        /// The node that sent it.
        SOURCE: 16..28,
        /// A frame is waiting.
        HAS_FRAME: 28..29,
        /// The frame before has left, so one can be begun.
        HAS_ROOM: 29..30,
        /// A frame has been begun, and lacks some of its data.
        WANTS_DATA: 30..31,
        /// `OPEN` is set.
        IS_OPEN: 31..32,
    }
    /// Begins a frame. It does nothing without `HAS_ROOM`, or with a field that is out of range.
    0x08 Write SEND {
        /// In bytes: from 1 to a node's `network.mtu`, or the Aurora core's `link.max_frame`.
        LENGTH: 0..16,
        /// The node whose processor is to get it: 0 on the Aurora core.
        DESTINATION: 16..28,
    }
    /// The next 4 bytes of that frame. It leaves once it is whole.
    0x0c Write SEND_DATA {}
    /// Each read takes the next 4 bytes of the waiting frame. Those past its end mean nothing.
    0x10 Read RECEIVE_DATA {}
    /// Any write is done with the waiting frame, however much of it was read.
    0x14 Write RELEASE {}
    /// Frames that the Aurora core dropped as damaged, too long or finding no room. It stops at its
    /// largest value. A node drops none.
    0x18 Read DROPPED {}
}

//! The bundles of signals that run one way between an adapter's blocks.

use linkloom_verilog::dialect::*;

use super::frame::Frame;
use super::packet::{CHANNELS, WORD_BITS};
use super::shape::Shape;
use super::tables::{TABLE_ADDRESS_BITS, TABLE_DATA_BITS};
use super::ticket::TICKET_BITS;

/// Defines the sending and the receiving end of a bundle of flags and words.
macro_rules! bundle {
    ($(#[$doc:meta])* $out:ident $out_name:tt, $in:ident $in_name:tt $($rest:tt)+) => {
        bundle!(@end $(#[$doc])* $out Out $in_name $($rest)+);
        bundle!(@end $(#[$doc])* $in In $out_name $($rest)+);
    };
    (
        @end $(#[$doc:meta])* $name:ident $direction:ident $other:tt ($($size:ident: $type:ty)?)
        { $($(#[$flag_doc:meta])* $flag:ident,)* }
        { $($(#[$word_doc:meta])* $word:ident: $width:expr,)* }
    ) => {
        $(#[$doc])*
        #[derive(LogicInterface, Default)]
        #[join = $other]
        pub struct $name {
            $($(#[$flag_doc])* pub $flag: Signal<$direction, Bit>,)*
            $($(#[$word_doc])* pub $word: Wire<$direction>,)*
        }

        impl $name {
            pub fn new($($size: $type)?) -> Self {
                Self { $($flag: Signal::default(),)* $($word: Wire::new($width),)* }
            }
        }
    };
}
pub(super) use bundle;

bundle!(
    /// A write to the tables.
    TableOut "TableOut", TableIn "TableIn" ()
    { write, }
    { address: TABLE_ADDRESS_BITS, data: TABLE_DATA_BITS, }
);

bundle!(
    /// Pulses at the periods that the links count.
    TicksOut "TicksOut", TicksIn "TicksIn" ()
    { fast, retry, life, keepalive, dead, }
    {}
);

bundle!(
    /// A word on its way into a link's ring. The flags after `last` mark headers.
    AdmissionOut "AdmissionOut", AdmissionIn "AdmissionIn" (shape: &Shape)
    {
        valid,
        last,
        posted,
        request,
        /// The host's response, which gives a tag back.
        response,
        flush,
    }
    { link: shape.link_bits(), }
);

bundle!(
    /// What the framer is doing.
    ServiceOut "ServiceOut", ServiceIn "ServiceIn" (shape: &Shape)
    {
        busy,
        /// It reads the link's state for a header.
        opens,
        /// A word of the ring has gone out.
        step,
    }
    { link: shape.link_bits(), }
);

bundle!(
    /// What a frame said. The checks come a cycle ahead, for each link to keep beside its own number.
    ArrivalOut "ArrivalOut", ArrivalIn "ArrivalIn" (shape: &Shape)
    {
        /// It has been sound so far, and is newer than any before.
        is_believed,
        /// Both ends are in one session, so its trailer counts.
        in_session,
        /// Its packets are the next in order.
        is_expected,
        /// Its trailer has just come.
        has_ended,
        /// A packet found no free buffer.
        has_overrun,
        has_packets,
        is_cold,
        complaint,
    }
    {
        link: shape.link_bits(),
        state: Frame::default().state.width(),
        acknowledged: shape.position_bits(),
        freed: shape.pointer_bits(0),
        /// The position and the buffer pointers after its packets.
        reach: shape.position_bits(),
        filled: shape.pointers_bits(),
    }
);

bundle!(
    /// A packet is being read out of its buffer.
    TakingOut "TakingOut", TakingIn "TakingIn" (shape: &Shape)
    {}
    { link: shape.link_bits(), channel: CHANNELS, }
);

bundle!(
    /// What became of a packet that was read out.
    DeliveryOut "DeliveryOut", DeliveryIn "DeliveryIn" (shape: &Shape)
    {
        /// The host has a request, under a borrowed tag.
        lent,
        /// The host has the peer's response.
        answered,
        flushed,
        /// The response has an error.
        failed,
    }
    { link: shape.link_bits(), }
);

bundle!(
    /// A request that needs a tag, or an abort, at the target.
    ClaimOut "ClaimOut", ClaimIn "ClaimIn" (shape: &Shape)
    { lends, aborts, is_flush, }
    { link: shape.link_bits(), ticket: TICKET_BITS, }
);

bundle!(
    /// A non-posted request that the host has just made.
    IssueOut "IssueOut", IssueIn "IssueIn" (shape: &Shape)
    { valid, is_flush, is_mapped, is_sent, }
    { link: shape.link_bits(), ticket: TICKET_BITS, }
);

bundle!(
    /// A response for the host that no peer has sent.
    VerdictOut "VerdictOut", VerdictIn "VerdictIn" ()
    { valid, }
    { ticket: TICKET_BITS, error: 2, }
);

bundle!(
    /// A write to the sending rings or the receiving buffers.
    StoreOut "StoreOut", StoreIn "StoreIn" (shape: &Shape)
    { write, }
    { address: shape.address_bits(), word: WORD_BITS, }
);

bundle!(
    /// Pulses for a user to count.
    EventsOut "EventsOut", EventsIn "EventsIn" ()
    {
        replay,
        /// A frame was damaged, foreign, stale or out of order.
        frame_dropped,
        /// A peer asked for what is not exported to it.
        refused,
        /// The host's posted write lay in no window.
        unmapped,
        /// The host broke a rule of its port.
        host_error,
    }
    {}
);

macro_rules! packets {
    ($(#[$doc:meta])* $name:ident, $forth:ident, $back:ident, $other:tt) => {
        $(#[$doc])*
        #[derive(LogicInterface)]
        #[join = $other]
        pub struct $name {
            pub valid: Signal<$forth, Bit>,
            pub data: Wire<$forth>,
            /// A bit for each channel: each cycle that it is high grants one packet.
            pub credit: Wire<$back>,
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    valid: Signal::default(),
                    data: Wire::new(WORD_BITS),
                    credit: Wire::new(CHANNELS),
                }
            }
        }
    };
}

packets!(
    /// HyperTransport packets coming in. A packet's words come in consecutive cycles.
    PacketsIn, In, Out, "PacketsOut"
);
packets!(
    /// HyperTransport packets going out.
    PacketsOut, Out, In, "PacketsIn"
);

macro_rules! frames {
    ($(#[$doc:meta])* $name:ident, $forth:ident, $back:ident, $other:tt) => {
        $(#[$doc])*
        #[derive(LogicInterface)]
        #[join = $other]
        pub struct $name {
            pub valid: Signal<$forth, Bit>,
            pub ready: Signal<$back, Bit>,
            pub word: Wire<$forth>,
            pub last: Signal<$forth, Bit>,
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    valid: Signal::default(),
                    ready: Signal::default(),
                    word: Wire::new(WORD_BITS),
                    last: Signal::default(),
                }
            }
        }
    };
}

frames!(
    /// Frames to send. Once one has begun, `valid` stays high to its end.
    SentOut, Out, In, "SentIn"
);
frames!(
    /// The carrier's end of those.
    SentIn, In, Out, "SentOut"
);

bundle!(
    /// Frames received, which cannot wait. `damaged` on any word condemns its frame.
    ReceivedOut "ReceivedOut", ReceivedIn "ReceivedIn" ()
    { valid, last, damaged, }
    { word: WORD_BITS, }
);

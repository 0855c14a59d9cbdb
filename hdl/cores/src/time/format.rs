//! How two neighbours compare counts.
//!
//! A node asks for one *part* of its neighbour's count, and gets one answer. Both are `IDENTITY`
//! blocks, so they pass queued packets. Part 0 is the low bits as the answer leaves, with the cycles
//! that it waited. Parts 1 to 3 are the rest.

use linkloom_verilog::dialect::*;

pub const COUNT_BITS: usize = 64;
pub const LOW_BITS: usize = 13;
pub const UPPER_PARTS: usize = 3;
pub const UPPER_BITS: usize = (COUNT_BITS - LOW_BITS) / UPPER_PARTS;
pub const PART_BITS: usize = 2;

/// A link's message. The bit above these is `IS_MAIL`.
#[derive(Clone, Copy, LogicInterface)]
pub struct Message {
    /// In a question.
    pub part: Field,
    /// In an answer for part 0.
    pub low: Field,
    pub waited: Field,
    /// In the other answers.
    pub upper: Field,
    /// The sender's count agrees with the master's.
    pub is_valid: Field,
    /// All of the above.
    pub body: Field,
    pub is_answer: Field,
    /// Tells it from mail.
    pub is_time: Field,
}

impl Default for Message {
    fn default() -> Self {
        let low: Field = Field::new(0, LOW_BITS);
        let is_valid: Field = low.then(6).then(1);
        Self {
            part: Field::new(0, PART_BITS),
            low,
            waited: low.then(6),
            upper: Field::new(0, UPPER_BITS),
            is_valid,
            body: Field::new(0, is_valid.end()),
            is_answer: is_valid.then(1),
            is_time: is_valid.then(1).then(1),
        }
    }
}

/// Where parts 1 to 3 lie in the count.
pub fn upper_parts() -> Vec<Field> {
    (0..UPPER_PARTS)
        .map(|part| Field::new(LOW_BITS + part * UPPER_BITS, UPPER_BITS))
        .collect()
}

macro_rules! time_port {
    ($(#[$doc:meta])* $name:ident, $forth:ident, $back:ident, $other:tt) => {
        $(#[$doc])*
        #[derive(LogicInterface)]
        #[join = $other]
        pub struct $name {
            pub count: Wire<$forth>,
            pub is_valid: Signal<$forth, Bit>,
            /// This is the link to the master. The others ignore `asks`, and give no answers.
            pub is_upstream: Signal<$forth, Bit>,
            /// High until `has_asked`, and low in the next cycle.
            pub asks: Signal<$forth, Bit>,
            pub part: Wire<$forth>,
            pub has_asked: Signal<$back, Bit>,
            pub has_answer: Signal<$back, Bit>,
            /// A `Message::body`, or zero.
            pub answer: Wire<$back>,
            pub is_up: Signal<$back, Bit>,
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    count: Wire::new(COUNT_BITS),
                    is_valid: Signal::default(),
                    is_upstream: Signal::default(),
                    asks: Signal::default(),
                    part: Wire::new(PART_BITS),
                    has_asked: Signal::default(),
                    has_answer: Signal::default(),
                    answer: Wire::new(Message::default().body.width()),
                    is_up: Signal::default(),
                }
            }
        }
    };
}

time_port!(
    /// As the counter sees a link.
    TimePort, Out, In, "TimeSlot"
);
time_port!(
    /// As a link sees the counter.
    TimeSlot, In, Out, "TimePort"
);

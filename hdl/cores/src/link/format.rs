//! What a reliable link sends between idles.
//!
//! A *block* is three words: a control symbol that gives its kind and a byte; a second word; and
//! the CRC-16 of those two. Of a 4-byte word only the first two bytes count. The byte and the
//! second word make a 24-bit message, the byte lowest.
//!
//! | Kind | Message |
//! |---|---|
//! | `START` | A count of packets since `RESUME`, then the packet's first word. The rest follows |
//! | `STATUS` | `Status`. It may interrupt a packet |
//! | `RESUME` | The position of the next packet. It abandons any open one |
//! | `DESIGN`, `IDENTITY` | The design's hash, and `Identity`. Sent in turn until the link is up |
//! | `IDENTITY` with `IS_MAIL` | A symbol of mail, or a `time::Message`. It may come at any time |
//!
//! A packet ends at the next `START`, or at the single word `END`. A position counts the words of
//! good packets, so it is also an address in the replay buffer.

use linkloom_code8b10b::Symbol;
use linkloom_verilog::dialect::*;

use crate::control::ViewShape;
use crate::lane::{ChannelShape, TICK_SYMBOLS};
use crate::packet::PacketShape;
use crate::primitives::{CrcKind, index_bits};

pub const BLOCK_CRC: CrcKind = CrcKind::X25;
pub const MESSAGE_BITS: usize = 24;
/// The same in every build, so that nodes with different numbers of links can greet each other.
pub const PORT_BITS: usize = 5;
pub const COUNT_BITS: usize = 3;
/// No control symbol is left for mail, so it shares the identity's.
pub const IS_MAIL: Field = Field::new(MESSAGE_BITS - 1, 1);

/// Words by which a sender's or receiver's counts can lag behind the words themselves.
const PIPELINE_WORDS: usize = 8;

/// Cycles for which a status can wait to be sent, and that it takes to act on.
const STATUS_CYCLES: usize = (BUSY_TICKS + 1) * TICK_SYMBOLS / 2;

/// On a busy line, each virtual channel gets one status in this many ticks.
pub const BUSY_TICKS: usize = 4;

/// The control symbols, as bytes.
#[derive(LogicInterface)]
pub struct Kinds {
    pub start: Const,
    pub status: Const,
    pub resume: Const,
    pub design: Const,
    pub identity: Const,
    pub end: Const,
}

impl Default for Kinds {
    fn default() -> Self {
        let [start, status, resume, design, identity, end] =
            [(27, 7), (28, 6), (28, 2), (28, 4), (30, 7), (29, 7)]
                .map(|(x, y)| Const::new(8, Symbol::control(x, y).byte));
        Self {
            start,
            status,
            resume,
            design,
            identity,
            end,
        }
    }
}

/// All are running totals, so the next status makes good a lost one.
#[derive(Clone, Copy, Default, LogicInterface)]
pub struct Status {
    /// The position that the receiver has reached.
    pub position: Field,
    /// Flips each time that the receiver needs a `RESUME`.
    pub complaint: Field,
    pub vc: Field,
    /// A packet may start on that channel while fewer words than this have been sent on it.
    pub limit: Field,
}

#[derive(Clone, Copy, Default, LogicInterface)]
pub struct Identity {
    /// The sender's node, then its port.
    pub place: Field,
    /// The sender's counts carry on from an earlier time with this partner.
    pub has_history: Field,
    /// The sender has acted on our identity.
    pub has_heard: Field,
    /// The sender will not run before its next restart, and is not to be taken for stuck.
    pub is_held: Field,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkShape {
    pub channel: ChannelShape,
    pub packet: PacketShape,
    /// The fewest words in each virtual channel's buffer.
    pub least_buffer: usize,
    pub design_hash: u32,
    /// It carries mail, can be held, and shows itself to registers.
    pub is_managed: bool,
    pub has_tester: bool,
    /// Packets wait in the switch and not in the replay buffer, so that an urgent one can pass them.
    pub has_classes: bool,
    /// It carries the global counter's messages.
    pub carries_time: bool,
}

impl LinkShape {
    pub fn view(self) -> ViewShape {
        ViewShape {
            node_bits: self.packet.node_bits,
            carries_frames: true,
            test_bits: self.test_bits(),
        }
    }

    /// Mail and time both go by `Courier`.
    pub(super) fn has_courier(self) -> bool {
        self.is_managed || self.carries_time
    }

    /// Of a word of the test pattern: none without a tester.
    pub(super) fn test_bits(self) -> usize {
        usize::from(self.has_tester) * self.packet.width()
    }

    /// From a word sent to the sender acting on the answer.
    fn answer_cycles(self) -> usize {
        self.channel.round_trip() + STATUS_CYCLES
    }

    fn longest_copy(self) -> usize {
        self.packet.most_words() + PIPELINE_WORDS
    }

    /// A packet stays until it is answered, while the next ones arrive.
    pub fn replay_words(self) -> usize {
        (self.longest_copy() + self.answer_cycles()).next_power_of_two()
    }

    /// Room for a packet that is starting, for one marked copy, and for what is not yet answered:
    /// one packet, and an answer's time too if that is the longer.
    pub fn buffer_words(self) -> usize {
        let waiting: usize = if self.answer_cycles() > self.packet.most_words() {
            self.answer_cycles()
        } else {
            0
        };
        (3 * self.longest_copy() + waiting + (1 << self.limit_step()))
            .max(self.least_buffer)
            .next_power_of_two()
    }

    /// The limit of an empty buffer.
    pub(super) fn first_limit(self) -> Word {
        Word::new(
            self.total_bits(),
            self.buffer_words() - 2 * self.longest_copy(),
        )
    }

    pub(super) fn position_bits(self) -> usize {
        index_bits(self.replay_words())
    }

    /// Bits of a running total of words on one virtual channel.
    pub(super) fn total_bits(self) -> usize {
        index_bits(self.buffer_words()) + 1
    }

    /// An upper bound on how many low bits of a limit do not fit in a status.
    fn limit_step(self) -> usize {
        (self.position_bits() + index_bits(self.packet.vcs).max(2)).saturating_sub(8)
    }

    pub(super) fn status(self) -> Status {
        let position: Field = Field::new(0, self.position_bits());
        let vc: Field = position.then(1).then(index_bits(self.packet.vcs));
        Status {
            position,
            complaint: position.then(1),
            vc,
            limit: vc.then(self.total_bits().min(MESSAGE_BITS - vc.end())),
        }
    }

    /// The bits of a running total that a status carries.
    pub(super) fn limit_in_total(self) -> Field {
        let width: usize = self.status().limit.width();
        Field::new(self.total_bits() - width, width)
    }

    pub(super) fn identity(self) -> Identity {
        let place: Field = Field::new(0, self.packet.node_bits + PORT_BITS);
        Identity {
            place,
            has_history: place.then(1),
            has_heard: place.then(1).then(1),
            is_held: place.then(2).then(self.is_managed.into()),
        }
    }

    /// The design's hash, mixed with the sizes that follow from the cable, and with `is_managed`.
    pub(super) fn hash(self) -> Const {
        let sizes: u32 = (usize::from(self.is_managed) << 24
            | self.packet.header().sequence.width() << 16
            | self.position_bits() << 8
            | self.total_bits()) as u32;
        Const::new(
            MESSAGE_BITS,
            crate::packet::PACKET_CRC.advance(self.design_hash ^ sizes),
        )
    }

    /// Ticks with no progress after which a packet or its answer must have been lost.
    pub(super) fn timeout_ticks(self) -> usize {
        (self.longest_copy() * 5 / 4 + self.answer_cycles()).div_ceil(self.channel.tick_cycles())
            + 1
    }
}

//! What an Aurora core is built with, and the sizes that follow.

use crate::control::ControlShape;
use crate::lane::ChannelShape;
use crate::primitives::CrcKind;

/// Cycles for which a stop can wait behind clock compensation and a user message, and in which it
/// passes through flow control's own logic.
const STOP_DELAY: usize = 48;

/// When a paused sender stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NativeFlowMode {
    Immediate,
    /// At the end of its frame, which is at most this long.
    Completion {
        frame_bytes: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AuroraShape {
    pub channel: ChannelShape,
    pub streaming: bool,
    pub native_flow: Option<NativeFlowMode>,
    pub user_flow: bool,
    /// Only for frames on one lane.
    pub crc: bool,
    /// The transceivers give raw line bits, so each lane has a `Pcs`.
    pub soft_pcs: bool,
    pub control: Option<ControlShape>,
}

impl AuroraShape {
    /// Framing, with every option off.
    pub fn framing(channel: ChannelShape) -> Self {
        Self {
            channel,
            streaming: false,
            native_flow: None,
            user_flow: false,
            crc: false,
            soft_pcs: false,
            control: None,
        }
    }

    pub fn streaming(channel: ChannelShape) -> Self {
        Self {
            streaming: true,
            ..Self::framing(channel)
        }
    }

    /// Bytes of `tdata`.
    pub fn bytes(self) -> usize {
        self.channel.lanes * self.channel.bytes
    }

    pub(super) fn crc_kind(self) -> Option<CrcKind> {
        self.crc.then_some(if self.channel.bytes == 2 {
            CrcKind::X25
        } else {
            CrcKind::ETHERNET
        })
    }

    /// Idle cycles after each frame. The vendor's CRC checker loses what arrives in the two cycles
    /// after a frame. On a 2-byte lane, /ECP/ and /SCP/ already fill them.
    pub(super) fn frame_gap(self) -> usize {
        if self.crc && self.bytes() > 2 { 2 } else { 0 }
    }

    /// Cycles from deciding to say "stop" to the last word arriving, if one stop is lost.
    pub(super) fn stop_cycles(self) -> usize {
        self.channel.round_trip() + 2 * self.channel.tick_cycles() + STOP_DELAY
    }

    /// Words that can arrive after the receive buffer asks for a stop.
    pub(super) fn headroom(self) -> usize {
        match self.native_flow {
            Some(NativeFlowMode::Completion { frame_bytes }) => {
                self.stop_cycles() + frame_bytes.div_ceil(self.bytes())
            }
            _ => self.stop_cycles(),
        }
    }

    /// Words in the receive buffer, if there is one. Besides the headroom it holds a round trip's
    /// worth, which keeps the user fed while the partner resumes.
    pub fn buffer_words(self) -> Option<usize> {
        self.native_flow
            .map(|_| (self.headroom() + self.channel.round_trip() + STOP_DELAY).next_power_of_two())
    }
}

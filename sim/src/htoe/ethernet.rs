//! The far end of an adapter's Ethernet side: a MAC for streams, or a switch's port on XGMII.

use std::collections::VecDeque;

use anyhow::Result;
use crc::{CRC_32_ISO_HDLC, Crc};

use crate::verilator::{Library, Model, Pin};

static FCS: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

const START: u8 = 0xfb;
const TERMINATE: u8 = 0xfd;
const IDLE: u8 = 0x07;
const PREAMBLE: [u8; 7] = [0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0xd5];
const GAP_BYTES: usize = 12;

/// What the preamble, the FCS and the gap take from a 10 Gb/s line.
const OVERHEAD_CYCLES: usize = 3;

/// From the destination address to the end of the payload.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub bytes: Vec<u8>,
    pub has_bad_fcs: bool,
}

impl From<Vec<u8>> for Frame {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            has_bad_fcs: false,
        }
    }
}

enum Pins {
    /// `tdata`, `tkeep`, `tvalid`, `tlast`, and then `tready` or `tuser`.
    Stream { out: [Pin; 5], into: [Pin; 5] },
    /// Data and control flags.
    Xgmii { out: [Pin; 2], into: [Pin; 2] },
}

pub struct EthernetPort {
    pins: Pins,
    leaving: Vec<u8>,
    pause: usize,
    /// The values of the inputs for the cycles to come.
    beats: VecDeque<[u64; 5]>,
    /// On XGMII, each byte and whether it is a control character.
    lanes: VecDeque<(u8, bool)>,
    /// The rules of Ethernet that the adapter has broken.
    pub complaints: Vec<String>,
}

fn pins<const N: usize>(library: &Library, prefix: &str, names: [&str; N]) -> Result<[Pin; N]> {
    let found = names
        .iter()
        .map(|name| library.pin(&format!("{prefix}{name}")));
    let found: Vec<Pin> = found.collect::<Result<_>>()?;
    Ok(std::array::from_fn(|index| found[index]))
}

impl EthernetPort {
    pub fn new(library: &Library) -> Result<Self> {
        let pins: Pins = match library.optional_pin("xgmii_txd") {
            Some(_) => Pins::Xgmii {
                out: pins(library, "xgmii_tx", ["d", "c"])?,
                into: pins(library, "xgmii_rx", ["d", "c"])?,
            },
            None => Pins::Stream {
                out: pins(
                    library,
                    "m_axis_t",
                    ["data", "keep", "valid", "last", "ready"],
                )?,
                into: pins(
                    library,
                    "s_axis_t",
                    ["data", "keep", "valid", "last", "user"],
                )?,
            },
        };
        Ok(Self {
            pins,
            leaving: Vec::new(),
            pause: 0,
            beats: VecDeque::new(),
            lanes: VecDeque::new(),
            complaints: Vec::new(),
        })
    }

    pub fn can_deliver(&self) -> bool {
        self.beats.is_empty() && self.lanes.len() < 8
    }

    pub fn deliver(&mut self, frame: &Frame) {
        if let Pins::Stream { .. } = self.pins {
            let words = frame.bytes.chunks(8);
            let last: usize = words.len().saturating_sub(1);
            self.beats.extend(words.enumerate().map(|(index, bytes)| {
                let data: u64 =
                    (bytes.iter().rev()).fold(0, |word, &byte| word << 8 | u64::from(byte));
                let ends: u64 = (index == last).into();
                [
                    data,
                    (1 << bytes.len()) - 1,
                    1,
                    ends,
                    ends & u64::from(frame.has_bad_fcs),
                ]
            }));
            return self.beats.extend([[0; 5]; OVERHEAD_CYCLES]);
        }
        let fcs: u32 = FCS.checksum(&frame.bytes) ^ u32::from(frame.has_bad_fcs);
        let data = [&PREAMBLE[..], &frame.bytes, &fcs.to_le_bytes()].concat();
        self.lanes.push_back((START, true));
        self.lanes
            .extend(data.into_iter().map(|byte| (byte, false)));
        self.lanes.push_back((TERMINATE, true));
        let with_gap: usize = (self.lanes.len() + GAP_BYTES - 1).next_multiple_of(4);
        self.lanes.resize(with_gap, (IDLE, true));
    }

    /// Sets the inputs for one cycle, and gives the frame that the adapter ends in it.
    pub fn drive(&mut self, model: &mut Model) -> Option<Frame> {
        match self.pins {
            Pins::Stream { out, into } => {
                let beat: [u64; 5] = self.beats.pop_front().unwrap_or_default();
                (into.into_iter().zip(beat)).for_each(|(pin, value)| model.set(pin, value));
                self.take_beat(model, out)
            }
            Pins::Xgmii { out, into } => {
                let (mut data, mut flags) = (0_u64, 0_u8);
                for lane in 0..8 {
                    let (byte, is_control) = self.lanes.pop_front().unwrap_or((IDLE, true));
                    data |= u64::from(byte) << (8 * lane);
                    flags |= u8::from(is_control) << lane;
                }
                model.set(into[0], data);
                model.set(into[1], flags);
                self.take_lanes(model.get(out[0]) as u64, model.get(out[1]) as u8)
            }
        }
    }

    /// On XGMII, feeds `to` from `from` in place of `drive`'s idles: a wire with no delay.
    pub fn wire(&self, from: &Model, to: &mut Model) {
        if let Pins::Xgmii { out, into } = self.pins {
            (into.into_iter().zip(out)).for_each(|(input, output)| to.set(input, from.get(output)));
        }
    }

    /// The adapter is being reset, and will not finish its frame.
    pub fn abandon(&mut self) {
        self.leaving.clear();
    }

    fn take_beat(
        &mut self,
        model: &mut Model,
        [data, _, valid, last, ready]: [Pin; 5],
    ) -> Option<Frame> {
        model.set(ready, self.pause == 0);
        if self.pause > 0 {
            self.pause -= 1;
        } else if model.is_high(valid) {
            self.leaving.extend((model.get(data) as u64).to_le_bytes());
            if model.is_high(last) {
                self.pause = OVERHEAD_CYCLES;
                return Some(self.leaving.split_off(0).into());
            }
        } else if !self.leaving.split_off(0).is_empty() {
            self.complaints.push("a frame paused".into());
        }
        None
    }

    fn take_lanes(&mut self, data: u64, flags: u8) -> Option<Frame> {
        let mut ended: Option<Frame> = None;
        for (lane, byte) in data.to_le_bytes().into_iter().enumerate() {
            match (flags >> lane & 1 == 1, byte) {
                (false, _) => self.leaving.push(byte),
                (true, TERMINATE) => {
                    let all: Vec<u8> = self.leaving.split_off(0);
                    let parts =
                        (all.strip_prefix(&PREAMBLE)).and_then(|rest| rest.split_last_chunk());
                    match parts.filter(|(bytes, fcs)| FCS.checksum(bytes).to_le_bytes() == **fcs) {
                        Some((bytes, _)) => ended = Some(bytes.to_vec().into()),
                        None => self
                            .complaints
                            .push("a frame had a bad preamble or FCS".into()),
                    }
                }
                (true, _) => self.leaving.clear(),
            }
        }
        ended
    }
}

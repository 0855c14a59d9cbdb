//! The `[link]` section.

use std::fmt;

use serde::Serialize;

use crate::cable::CableSettings;
use crate::expect::{Checked, Refusal, flag, number, one_of, whole, word};
use crate::raw::Value;
use crate::reader::Reader;

/// As a node's largest packet.
const LONGEST_PROCESSOR_FRAME: usize = 8192;

/// How long a signal takes over a metre of cable.
const NS_PER_METRE: f64 = 4.9;

/// Past this, bring-up would outlast the lanes' watchdog.
const LONGEST_DELAY_SYMBOLS: usize = 3200;

/// The transceiver pair that the simulator models unless told otherwise: a Virtex-II Pro's.
const MODELLED_LATENCY: usize = 30;

/// The cycles that a signal spends in a cable, rounded up.
pub fn cable_cycles(length_m: f64, line_rate_gbps: f64, bytes: usize) -> usize {
    (length_m * NS_PER_METRE * line_rate_gbps / (10 * bytes) as f64).ceil() as usize
}

/// The transceivers and cable under any link.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LaneSettings {
    /// Symbols a cycle in each lane.
    pub bytes: usize,
    pub line_rate_gbps: f64,
    /// The longest one-way delay through both transceivers that the circuit is sized for.
    pub phy_latency: usize,
    /// That delay in simulation.
    pub modelled_latency: usize,
    pub cable: CableSettings,
}

impl LaneSettings {
    pub(crate) fn read(reader: &mut Reader) -> Self {
        let bytes: usize = reader.get("link.bytes", one_of(&[2, 4])).unwrap_or(2);
        let phy_latency: usize = reader.get("link.phy_latency", whole(0..=512)).unwrap_or(96);
        let modelled: Option<usize> = reader.get("sim.phy_latency", whole(0..=phy_latency));
        let lanes: LaneSettings = LaneSettings {
            bytes,
            line_rate_gbps: read_line_rate(reader),
            phy_latency,
            modelled_latency: modelled.unwrap_or(MODELLED_LATENCY.min(phy_latency)),
            cable: CableSettings::read(reader),
        };
        let (delay, longest) = (lanes.delay_cycles(), LONGEST_DELAY_SYMBOLS / bytes);
        let mend: &str = "shorten the cable, or lower `link.line_rate_gbps` or `link.phy_latency`";
        let reason: String =
            format!("makes a one-way delay of {delay} cycles, and a link allows {longest}");
        reader.refuse_if(delay > longest, "cable.length_m", &reason, mend);
        lanes
    }

    /// The longest time from one end's symbol port to the other's.
    pub fn delay_cycles(&self) -> usize {
        self.phy_latency + cable_cycles(self.cable.length_m, self.line_rate_gbps, self.bytes)
    }

    /// What a lane carries after 8b/10b.
    pub fn symbol_rate_gbps(&self) -> f64 {
        self.line_rate_gbps * 0.8
    }

    pub fn clock_mhz(&self) -> f64 {
        self.line_rate_gbps * 100.0 / self.bytes as f64
    }
}

pub(crate) fn read_line_rate(reader: &mut Reader) -> f64 {
    reader
        .get("link.line_rate_gbps", number(0.1..=32.0))
        .or(reader.board_line_rate)
        .unwrap_or(3.125)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum NativeFlow {
    Off,
    Immediate,
    Completion,
}

/// The plain Aurora core.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct AuroraSettings {
    #[serde(flatten)]
    pub lane: LaneSettings,
    pub lanes: usize,
    pub streaming: bool,
    pub nfc: NativeFlow,
    /// The longest frame, for which completion mode leaves room.
    pub max_frame: usize,
    pub ufc: bool,
    pub crc: bool,
    pub soft_pcs: bool,
}

fn native_flow(value: &Value) -> Checked<NativeFlow> {
    let modes = [
        ("off", NativeFlow::Off),
        ("immediate", NativeFlow::Immediate),
        ("completion", NativeFlow::Completion),
    ];
    let switched = |on: bool| {
        if on {
            NativeFlow::Immediate
        } else {
            NativeFlow::Off
        }
    };
    flag(value)
        .map(switched)
        .or_else(|_: Refusal| word(&modes)(value))
}

impl AuroraSettings {
    pub(crate) fn read(reader: &mut Reader) -> Self {
        let settings: AuroraSettings = AuroraSettings {
            lane: LaneSettings::read(reader),
            lanes: reader.get("link.lanes", whole(1..=4)).unwrap_or(1),
            streaming: reader
                .get(
                    "link.mode",
                    word(&[("framing", false), ("streaming", true)]),
                )
                .unwrap_or(false),
            nfc: reader
                .get("link.nfc", native_flow)
                .unwrap_or(NativeFlow::Off),
            max_frame: reader
                .get("link.max_frame", whole(1..=65536))
                .unwrap_or(1024),
            ufc: reader.get("link.ufc", flag).unwrap_or(false),
            crc: reader.get("link.crc", flag).unwrap_or(false),
            soft_pcs: reader
                .get("link.pcs", word(&[("hard", false), ("soft", true)]))
                .unwrap_or(false),
        };
        let AuroraSettings {
            lanes,
            streaming,
            nfc,
            crc,
            ..
        } = settings;
        let completes: bool = nfc == NativeFlow::Completion;
        reader.refuse_if(
            crc && streaming,
            "link.crc",
            "needs frames to follow",
            "remove it, or write `mode = \"framing\"`",
        );
        reader.refuse_if(
            crc && lanes > 1,
            "link.crc",
            "is defined only for one lane",
            "remove it, or write `lanes = 1`",
        );
        reader.refuse_if(
            completes && streaming,
            "link.nfc",
            "cannot wait for the end of a stream",
            "write \"immediate\"",
        );
        settings
    }

    /// `has_frames` says that a processor sends and receives them.
    pub(crate) fn check_max_frame(&self, reader: &mut Reader, has_frames: bool) {
        reader.refuse_if(
            self.nfc != NativeFlow::Completion && !has_frames,
            "link.max_frame",
            "applies only to `nfc = \"completion\"`, and to a processor's frames",
            "remove it",
        );
        reader.refuse_if(
            has_frames && self.max_frame > LONGEST_PROCESSOR_FRAME,
            "link.max_frame",
            "is too long for a processor's FIFOs",
            &format!("write at most {LONGEST_PROCESSOR_FRAME}, or `frames = false` in `[control]`"),
        );
    }
}

/// The settings that shape the circuit.
impl fmt::Display for AuroraSettings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mode: &str = if self.streaming {
            "streaming"
        } else {
            "framing"
        };
        write!(
            f,
            "{mode}, lanes = {}, bytes = {}",
            self.lanes, self.lane.bytes
        )?;
        match self.nfc {
            NativeFlow::Off => {}
            NativeFlow::Immediate => f.write_str(", nfc = immediate")?,
            NativeFlow::Completion => {
                write!(f, ", nfc = completion, max_frame = {}", self.max_frame)?
            }
        }
        for (_, option) in [
            (self.ufc, "ufc"),
            (self.crc, "crc"),
            (self.soft_pcs, "soft PCS"),
        ]
        .into_iter()
        .filter(|&(is_on, _)| is_on)
        {
            write!(f, ", {option}")?;
        }
        write!(
            f,
            ", for a delay of up to {} cycles",
            self.lane.delay_cycles()
        )
    }
}

pub(crate) fn is_aurora_port(name: &str) -> bool {
    const SINGLE: [&str; 6] = [
        "channel_up",
        "status",
        "soft_error",
        "hard_error",
        "frame_error",
        "overflow",
    ];
    const GROUPS: [&str; 7] = [
        "s_axis_t",
        "m_axis_t",
        "s_ufc_",
        "m_ufc_",
        "phy_tx_",
        "phy_rx_",
        "phy_fault",
    ];
    let is_raw: bool = name.strip_prefix("line").is_some_and(|rest| {
        rest.get(1..)
            .is_some_and(|rest| rest.starts_with("_tx_") || rest.starts_with("_rx_"))
    });
    is_raw || SINGLE.contains(&name) || GROUPS.iter().any(|group| name.starts_with(group))
}

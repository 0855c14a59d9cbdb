//! What the Aurora tests share.

use linkloom_cores::aurora::{Aurora, AuroraShape, NativeFlowMode};
use linkloom_cores::lane::ChannelShape;
use linkloom_plan::Traffic;
use linkloom_sim::Observer;
use linkloom_sim::aurora::Link;
use linkloom_sim::line::LineSettings;
use linkloom_sim::verilator::Library;

use crate::support::{library, verilog};

pub fn plain(bytes: usize, lanes: usize) -> AuroraShape {
    AuroraShape::framing(ChannelShape {
        bytes,
        lanes,
        delay: 97,
    })
}

pub fn stream(bytes: usize, lanes: usize) -> AuroraShape {
    AuroraShape {
        streaming: true,
        ..plain(bytes, lanes)
    }
}

pub fn with_flow_control(shape: AuroraShape) -> AuroraShape {
    AuroraShape {
        native_flow: Some(NativeFlowMode::Immediate),
        user_flow: true,
        ..shape
    }
}

pub fn with_crc(shape: AuroraShape) -> AuroraShape {
    AuroraShape { crc: true, ..shape }
}

pub fn completing(shape: AuroraShape) -> AuroraShape {
    AuroraShape {
        native_flow: Some(NativeFlowMode::Completion { frame_bytes: 600 }),
        ..shape
    }
}

/// Few enough to compile quickly, yet with every block at one, two and many pairs a cycle.
pub fn shapes() -> [AuroraShape; 11] {
    [
        plain(2, 1),
        plain(4, 1),
        plain(2, 3),
        plain(4, 4),
        AuroraShape {
            soft_pcs: true,
            ..plain(2, 2)
        },
        stream(2, 1),
        with_flow_control(stream(4, 2)),
        with_flow_control(with_crc(plain(2, 1))),
        completing(with_crc(plain(4, 1))),
        with_flow_control(plain(2, 2)),
        with_flow_control(plain(4, 3)),
    ]
}

pub fn build(shape: AuroraShape) -> Library {
    library(&verilog(&Aurora::new(shape)))
}

/// Ends 200 ppm apart.
pub fn drifting() -> LineSettings {
    LineSettings {
        sender_ppm: 100.0,
        receiver_ppm: -100.0,
        ..LineSettings::default()
    }
}

pub fn saturating(bytes: std::ops::RangeInclusive<usize>) -> Traffic {
    Traffic {
        load: 1.0,
        bytes,
        ..Traffic::default()
    }
}

pub fn link<'a>(
    library: &Library,
    shape: AuroraShape,
    traffic: &'a Traffic,
    line: impl Fn(usize) -> LineSettings,
) -> Link<'a> {
    Link::new(library, traffic, shape.streaming, line, Observer::default()).unwrap()
}

//! From a design's `[sim]` traffic to each node's descriptors.

use anyhow::{Result, bail, ensure};
use linkloom_plan::{Core, Design, Pattern, TraceFrame, Traffic};
use linkloom_registers::descriptor::{
    ASKS_ECHO, COUNT, DESTINATION, DISPATCH, FRAME, IS_LAST, LENGTH, SHORTEST_FRAME, TIME,
};
use linkloom_registers::letter::Order;
use linkloom_sim::first_frames;

pub struct Plan {
    /// By host. Each frame's `cycle` counts from the start of its pass.
    pub frames: Vec<Vec<TraceFrame>>,
    pub word_bytes: usize,
    pub is_trace: bool,
}

impl Plan {
    /// A pattern gives `count` frames for each host, and a trace all of its own.
    pub fn new(design: &Design, count: usize) -> Result<Self> {
        // Of an Aurora link's two ends, the serial port reaches only the first.
        let (traffic, grid, sources, word_bytes) = match &design.core {
            Core::Node {
                node,
                network,
                traffic,
                ..
            } => (
                traffic,
                (network.hosts, network.pattern_sides()),
                network.hosts,
                node.lane.bytes,
            ),
            Core::Aurora { link, traffic } => {
                (traffic, (2, Vec::new()), 1, link.lanes * link.lane.bytes)
            }
            other => bail!(
                "`traffic` needs frames, and this design's core is `{}`",
                other.name()
            ),
        };
        let is_trace: bool = matches!(traffic.pattern, Pattern::Trace(_));
        if !is_trace {
            check_length(*traffic.bytes.start(), "`sim.bytes` allows")?;
            check_length(*traffic.bytes.end(), "`sim.bytes` allows")?;
        }
        let of_source = |source: usize| {
            let wanted: usize = 1 + if is_trace { COUNT } else { count };
            let frames: Vec<TraceFrame> =
                first_frames(traffic, grid.clone(), word_bytes, source, wanted);
            if is_trace {
                checked_trace(frames)
            } else {
                one_pass(frames, traffic, word_bytes)
            }
        };
        let frames: Vec<Vec<TraceFrame>> = (0..sources).map(of_source).collect::<Result<_>>()?;
        ensure!(
            frames.iter().any(|it| !it.is_empty()),
            "the trace has no frames from this end, source 0"
        );
        Ok(Self {
            frames,
            word_bytes,
            is_trace,
        })
    }

    /// Every `echo_every`th frame asks for an echo, unless that is 0.
    pub fn orders(&self, host: usize, echo_every: usize) -> Vec<Order> {
        let frames: &[TraceFrame] = &self.frames[host];
        let writes = |(index, frame): (usize, &TraceFrame)| {
            let word: u32 = LENGTH.put(frame.bytes as u32)
                | DESTINATION.put(frame.destination as u32)
                | ASKS_ECHO.put((index.checked_rem(echo_every) == Some(0)).into())
                | IS_LAST.put((index + 1 == frames.len()).into());
            [
                Order::Write(FRAME.address(index), word),
                Order::Write(DISPATCH.address(index), frame.cycle as u32),
            ]
        };
        frames.iter().enumerate().flat_map(writes).collect()
    }

    /// How many of a host's first `sent` frames ask for an echo.
    pub fn echoes(&self, host: usize, sent: u64, echo_every: usize) -> u64 {
        if echo_every == 0 {
            return 0;
        }
        let (count, every) = (self.frames[host].len().max(1) as u64, echo_every as u64);
        sent / count * count.div_ceil(every) + (sent % count).div_ceil(every)
    }

    /// In a host's first `sent` frames.
    pub fn bytes(&self, host: usize, sent: u64) -> u64 {
        let frames: &[TraceFrame] = &self.frames[host];
        let total = |frames: &[TraceFrame]| frames.iter().map(|it| it.bytes as u64).sum::<u64>();
        let count: u64 = frames.len().max(1) as u64;
        sent / count * total(frames) + total(&frames[..(sent % count) as usize])
    }
}

fn check_length(bytes: usize, whose: &str) -> Result<()> {
    let longest: usize = LENGTH.mask() as usize;
    ensure!(
        (SHORTEST_FRAME..=longest).contains(&bytes),
        "{whose} a frame of {bytes} bytes, and the generator's have from {SHORTEST_FRAME} to {longest}"
    );
    Ok(())
}

fn checked_trace(frames: Vec<TraceFrame>) -> Result<Vec<TraceFrame>> {
    ensure!(
        frames.len() <= COUNT,
        "the trace has more frames from node {} than its generator's {COUNT}",
        frames[0].source
    );
    for frame in &frames {
        check_length(frame.bytes, "the trace has")?;
        ensure!(
            frame.cycle <= u64::from(TIME.mask()),
            "the trace has a frame in cycle {}, and the generator counts to {}",
            frame.cycle,
            TIME.mask()
        );
    }
    Ok(frames)
}

/// All but the last frame, whose time only gives the pause between passes. Times are stretched so
/// that a pass has exactly the design's load, which a few random pauses would not.
fn one_pass(
    mut frames: Vec<TraceFrame>,
    traffic: &Traffic,
    word_bytes: usize,
) -> Result<Vec<TraceFrame>> {
    let next_pass: u64 = frames.pop().map_or(0, |it| it.cycle);
    let (first, last) = (frames[0].cycle, frames[frames.len() - 1].cycle);
    let words: usize = frames.iter().map(|it| it.bytes.div_ceil(word_bytes)).sum();
    let period: f64 = words as f64 / traffic.load;
    ensure!(
        period <= f64::from(TIME.mask()),
        "a pass would take {period:.0} cycles, and the generator counts to {}: lower `--frames`, or \
         raise `sim.load`",
        TIME.mask()
    );
    for frame in &mut frames {
        let share: f64 =
            (frame.cycle - first + next_pass - last) as f64 / (next_pass - first).max(1) as f64;
        frame.cycle = (period * share).round() as u64;
    }
    Ok(frames)
}

//! Runs two Aurora cores against each other over a cable, with traffic both ways.

mod end;
mod wiring;

use std::time::Instant;

use anyhow::Result;
use linkloom_plan::Traffic;
use serde::Serialize;

use crate::console::Attached;
use crate::line::{ClockPair, LineSettings};
use crate::scoreboard::Scoreboard;
use crate::traffic::offered_cycles;
use crate::verilator::Library;
use crate::{FrameCounts, FrameReport, Observer, Report};
pub use end::{End, ErrorCounts};
pub use wiring::Wiring;

/// A link over a short cable is up this soon after reset or replugging.
pub const UP_WITHIN_CYCLES: u64 = 4000;

/// Bring-up waits for the cable about this many times.
pub(crate) const DELAYS_TO_COME_UP: u64 = 12;

/// Long enough for a link to fall, come back, and be told to resume.
const WATCHDOG_CYCLES: u64 = 30_000;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AuroraReport {
    #[serde(flatten)]
    pub frames: FrameReport,
    /// Arrived with `tuser` set.
    pub damaged: u64,
    /// Payload in each direction.
    pub payload_gbps: f64,
    /// From reset to both ends up.
    pub up_cycles: Option<u64>,
    /// Each end's step of bring-up when the run ended.
    pub status: [usize; 2],
    pub bits_flipped: u64,
    #[serde(flatten)]
    pub errors: ErrorCounts,
}

/// Two ends and the lines between them, which a test may damage between steps.
pub struct Link<'a> {
    pub ends: [End<'a>; 2],
    pub wiring: Wiring,
    pub has_traffic: bool,
    pub cycle: u64,
    clocks: ClockPair,
    scoreboard: Scoreboard,
    /// On end 0.
    console: Option<Attached<'a>>,
}

impl<'a> Link<'a> {
    /// `settings` gives each lane's line from end 0 to end 1.
    pub fn new(
        library: &Library,
        traffic: &'a Traffic,
        is_stream: bool,
        settings: impl Fn(usize) -> LineSettings,
        observer: Observer,
    ) -> Result<Self> {
        Ok(Self {
            ends: [
                End::new(library, observer.start(library)?, 0, traffic, is_stream)?,
                End::new(
                    library,
                    Observer::default().start(library)?,
                    1,
                    traffic,
                    is_stream,
                )?,
            ],
            wiring: Wiring::new(library, &settings)?,
            has_traffic: false,
            cycle: 0,
            clocks: ClockPair::new([settings(0).sender_ppm, settings(0).receiver_ppm]),
            scoreboard: Scoreboard::default(),
            console: None,
        })
    }

    /// Runs one cycle, and says whether either end's user had anything to do.
    pub fn step(&mut self) -> bool {
        let runs: [bool; 2] = self.clocks.step();
        let running = || (0..2).filter(|&end| runs[end]);
        for end in running() {
            let [sender, receiver] = self
                .ends
                .get_disjoint_mut([end, 1 - end])
                .expect("two ends");
            self.wiring.send(end, &sender.model, &mut receiver.model);
        }
        if let Some(console) = self.console.as_mut().filter(|_| runs[0]) {
            console.step(&mut self.ends[0].model);
        }
        let mut is_busy: bool = false;
        for end in running() {
            self.wiring.receive(end, &mut self.ends[end].model);
            is_busy |= self.ends[end].step(&mut self.scoreboard, self.cycle, self.has_traffic);
        }
        self.cycle += 1;
        is_busy
    }

    pub fn is_up(&self) -> bool {
        self.ends.iter().all(End::is_up)
    }

    /// Steps until `holds`, and gives the cycles that took, or `None` after `limit`.
    pub fn run_until(&mut self, limit: u64, mut holds: impl FnMut(&Self) -> bool) -> Option<u64> {
        (0..=limit).find(|_| {
            holds(self) || {
                self.step();
                false
            }
        })
    }

    /// The frames so far, and how many arrived marked. A marked frame does not count as lost.
    pub fn totals(&mut self) -> (FrameCounts, u64) {
        self.ends
            .iter_mut()
            .for_each(|end| end.release_words(&mut self.scoreboard, 0));
        let mut counts: FrameCounts = self.scoreboard.counts();
        let marked: u64 = self.ends.iter().map(|end| end.marked).sum();
        counts.lost = counts.lost.saturating_sub(marked);
        (counts, marked)
    }

    pub fn errors(&self) -> ErrorCounts {
        let [soft_errors, hard_errors, frame_errors, overflows] =
            std::array::from_fn(|kind| self.ends.iter().map(|end| end.errors[kind]).sum());
        ErrorCounts {
            soft_errors,
            hard_errors,
            frame_errors,
            overflows,
        }
    }

    /// Brings the link up, offers the traffic, lets it drain, and judges what happened.
    pub fn run(
        mut self,
        traffic: &Traffic,
        line_rate_gbps: f64,
        observer: Observer,
    ) -> Report<AuroraReport> {
        let started: Instant = Instant::now();
        let delay: u64 = self.wiring.delay_cycles() as u64;
        let patience: u64 = UP_WITHIN_CYCLES + DELAYS_TO_COME_UP * delay;
        let up_cycles: Option<u64> = self.run_until(patience, Self::is_up);
        self.has_traffic = up_cycles.is_some() || self.console.is_some();
        (self.console.iter()).for_each(|attached| attached.console.announce());

        let (mut idle_cycles, mut accepted, mut saturated) = (0, [(0, 1); 2], false);
        let mut deadlocked: bool = false;
        while self.has_traffic {
            observer.tick(self.ends[0].cycle, offered_cycles(traffic));
            let offering: [bool; 2] = self
                .ends
                .each_ref()
                .map(|end| !end.schedule.is_finished(end.cycle));
            idle_cycles = if self.step() { 0 } else { idle_cycles + 1 };
            for (number, end) in self
                .ends
                .iter()
                .enumerate()
                .filter(|&(number, _)| offering[number])
            {
                accepted[number] = (end.source.total_bytes, end.cycle);
                saturated |=
                    end.cycle == offered_cycles(traffic) && end.schedule.is_saturated(end.cycle);
            }
            match &self.console {
                Some(attached) if !attached.console.is_stopped() => continue,
                Some(_) => self.ends.iter_mut().for_each(|end| end.schedule.stop()),
                None => {}
            }
            let is_blocked: bool = self.ends.iter().any(|end| end.source.is_waiting());
            deadlocked = is_blocked && idle_cycles > WATCHDOG_CYCLES + patience;
            self.has_traffic = !deadlocked
                && (is_blocked || offering.contains(&true) || idle_cycles < 2 * delay + 128);
        }

        let (counts, damaged) = self.totals();
        let (word_bytes, lanes) = (self.ends[0].word_bytes, self.wiring.cables(0).len());
        let throughput: f64 = accepted
            .iter()
            .map(|&(bytes, cycles)| bytes as f64 / (2 * cycles * word_bytes as u64) as f64)
            .sum();
        let details: AuroraReport = AuroraReport {
            frames: FrameReport {
                counts,
                ..self.scoreboard.report(throughput, saturated, deadlocked)
            },
            damaged,
            // Ten line bits carry eight.
            payload_gbps: throughput * line_rate_gbps * 0.8 * lanes as f64,
            up_cycles,
            status: self.ends.each_ref().map(End::status),
            bits_flipped: (0..2)
                .map(|end| {
                    self.wiring
                        .cables(end)
                        .iter()
                        .map(|cable| cable.bits_flipped())
                        .sum::<u64>()
                })
                .sum(),
            errors: self.errors(),
        };
        let violations = self
            .ends
            .iter()
            .filter_map(|end| end.sink.violation.clone());
        let failures: Vec<String> = details
            .failures(patience)
            .into_iter()
            .chain(violations)
            .collect();
        Report::new(details, failures, self.cycle, started)
    }
}

impl AuroraReport {
    /// Aurora has no replay. So once bits have flipped, frames may be marked or lost, but those
    /// that arrive unmarked must still be right.
    fn failures(&self, patience: u64) -> Vec<String> {
        let is_clean: bool = self.bits_flipped == 0;
        let mut counts: FrameCounts = self.frames.counts;
        counts.lost *= u64::from(is_clean);
        let ErrorCounts {
            soft_errors,
            hard_errors,
            frame_errors,
            overflows,
        } = self.errors;
        let complaints: [(bool, String); 4] = [
            (
                self.up_cycles.is_none(),
                format!("the link was not up after {patience} cycles"),
            ),
            (
                self.frames.deadlocked,
                "a sender was held back for good".to_owned(),
            ),
            (
                is_clean && overflows > 0,
                format!("the receive buffer lost {overflows} words"),
            ),
            (
                is_clean && self.damaged + soft_errors + hard_errors + frame_errors > 0,
                "errors were reported though no bit flipped".to_owned(),
            ),
        ];
        complaints
            .into_iter()
            .filter_map(|(applies, text)| applies.then_some(text))
            .chain(counts.failures())
            .collect()
    }
}

/// Simulates the design in `library` at both ends of a cable whose lanes are all like `line`.
pub fn simulate(
    library: &Library,
    traffic: &Traffic,
    is_stream: bool,
    line: LineSettings,
    observer: Observer,
) -> Result<Report<AuroraReport>> {
    let lane = |lane: usize| LineSettings {
        seed: rand::Rng::random(&mut crate::traffic::random_stream(
            traffic.seed,
            "line",
            lane,
        )),
        skew_symbols: lane * line.skew_symbols,
        ..line
    };
    let mut link: Link = Link::new(library, traffic, is_stream, lane, observer)?;
    let attach = |console| Attached::new(console, library, &mut link.ends[0].model);
    link.console = observer.console.map(attach).transpose()?;
    Ok(link.run(traffic, line.line_rate_gbps, observer))
}

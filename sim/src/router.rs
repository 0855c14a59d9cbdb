//! Runs traffic through the stand-alone router.

use std::time::Instant;

use anyhow::Result;
use linkloom_plan::{Pattern, Traffic};
use serde::Serialize;

use crate::axis::{Pins, Sink, Source, Stalls};
use crate::scoreboard::Scoreboard;
use crate::traffic::{Fabric, Schedule, offered_cycles, random_stream};
use crate::verilator::{Library, Model, Pin};
use crate::{FrameReport, Observer, Report};

/// A router that has words waiting and offers none for this long never will. Cycles in which the
/// test itself holds back do not count, so neither stalls nor saturation can set it off.
const WATCHDOG_CYCLES: u64 = 1000;

/// The run goes on this long after the last frame, to catch anything that follows it.
const QUIET_CYCLES: u64 = 16;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RouterReport {
    #[serde(flatten)]
    pub frames: FrameReport,
    /// Frames sent to a port that does not exist. They are not counted as sent.
    pub misaddressed: u64,
    /// Frames that the router said it had dropped.
    pub dropped: u64,
}

struct Port<'a> {
    schedule: Schedule<'a>,
    source: Source,
    sink: Sink,
    misaddressed: u64,
    dropped: u64,
}

struct Run<'a> {
    model: Model,
    ports: Vec<Port<'a>>,
    dropped: Pin,
    scoreboard: Scoreboard,
    word_bytes: u64,
    words_in: u64,
    cycle: u64,
}

/// Offers `traffic` to the router in `library`, lets it drain, and checks every byte.
pub fn simulate(
    library: &Library,
    traffic: &Traffic,
    observer: Observer,
) -> Result<Report<RouterReport>> {
    let mut run: Run = Run::new(library, traffic, observer.start(library)?)?;
    let started: Instant = Instant::now();
    let offered: u64 = offered_cycles(traffic);
    let (mut last_sending, mut bytes_out, mut saturated) = (0, 0, false);
    let mut idle_cycles: u64 = 0;
    let mut failures: Vec<String> = Vec::new();
    let deadlocked: bool = loop {
        observer.tick(run.cycle, offered);
        let is_finished: bool = run
            .ports
            .iter()
            .all(|port| port.schedule.is_finished(run.cycle));
        idle_cycles = if run.step() { 0 } else { idle_cycles + 1 };
        // A trace is measured to its last word, and a pattern only while it is on offer.
        if !is_finished || (idle_cycles == 0 && matches!(traffic.pattern, Pattern::Trace(_))) {
            (last_sending, bytes_out) = (run.cycle, run.bytes_out());
        }
        if run.cycle == offered {
            saturated = run
                .ports
                .iter()
                .any(|port| port.schedule.is_saturated(offered));
        }
        if idle_cycles >= QUIET_CYCLES {
            let is_blocked: bool = run.ports.iter().any(|port| port.source.is_waiting());
            let is_waiting: bool = is_blocked || run.scoreboard.outstanding() > 0;
            if (is_finished && !is_waiting)
                || (idle_cycles >= WATCHDOG_CYCLES && (is_finished || is_blocked))
            {
                break is_blocked;
            }
        }
        if run.cycle.is_multiple_of(WATCHDOG_CYCLES)
            && run.bytes_out() > 2 * run.words_in * run.word_bytes
        {
            failures.push("far more came out than went in, so the run was stopped".to_owned());
            break false;
        }
    };

    failures.extend(deadlocked.then(|| run.describe_deadlock()));
    failures.extend(
        run.scoreboard
            .counts()
            .failures()
            .chain(run.port_failures()),
    );
    let capacity: u64 = last_sending.max(1) * run.word_bytes * run.ports.len() as u64;
    let throughput: f64 = bytes_out as f64 / capacity as f64;
    let details: RouterReport = RouterReport {
        frames: run.scoreboard.report(throughput, saturated, deadlocked),
        misaddressed: run.ports.iter().map(|port| port.misaddressed).sum(),
        dropped: run.ports.iter().map(|port| port.dropped).sum(),
    };
    Ok(Report::new(details, failures, run.cycle, started))
}

impl<'a> Run<'a> {
    fn new(library: &Library, traffic: &'a Traffic, model: Model) -> Result<Self> {
        let dropped: Pin = library.pin("dropped")?;
        let (count, first) = (library.width(dropped), Pins::find(library, "s0_axis")?);
        let fabric: Fabric = Fabric {
            ports: count,
            dimensions: Vec::new(),
            addresses: count.next_power_of_two(),
            word_bytes: first.word_bytes,
            whole_words: !first.has_keep(),
        };
        let port = |p: usize| -> Result<Port> {
            let stalls =
                |chance: f64, side: &str| Stalls::new(chance, random_stream(traffic.seed, side, p));
            Ok(Port {
                schedule: Schedule::new(traffic, fabric.clone(), p),
                source: Source::new(
                    Pins::find(library, &format!("s{p}_axis"))?,
                    stalls(traffic.source_stall, "source"),
                ),
                sink: Sink::new(
                    Pins::find(library, &format!("m{p}_axis"))?,
                    stalls(traffic.sink_stall, "sink"),
                ),
                misaddressed: 0,
                dropped: 0,
            })
        };
        let ports: Vec<Port> = (0..count).map(port).collect::<Result<_>>()?;
        Ok(Self {
            model,
            ports,
            dropped,
            scoreboard: Scoreboard::default(),
            word_bytes: fabric.word_bytes as u64,
            words_in: 0,
            cycle: 0,
        })
    }

    /// Runs one cycle, and says whether the router did anything or was kept waiting by a source.
    fn step(&mut self) -> bool {
        let (cycle, count) = (self.cycle, self.ports.len());
        for Port {
            schedule,
            source,
            sink,
            ..
        } in &mut self.ports
        {
            source.drive(&mut self.model, || schedule.next_frame(cycle));
            sink.drive(&mut self.model);
        }
        self.model.settle();
        let dropped: u128 = self.model.get(self.dropped);
        let mut is_active: bool = false;
        for (p, port) in self.ports.iter_mut().enumerate() {
            is_active |= port.source.frame().is_some() && !port.source.is_waiting();
            let accepted: bool =
                port.source
                    .sample(&self.model, |frame| match frame.destination < count {
                        true => self.scoreboard.expect(
                            (p, frame.destination),
                            frame.bytes.clone(),
                            frame.departure(cycle),
                        ),
                        false => port.misaddressed += 1,
                    });
            let offered: bool = port.sink.sample(&self.model, cycle, |arrival| {
                self.scoreboard
                    .check((arrival.source, p), arrival.bytes, arrival.cycle);
            });
            is_active |= accepted || offered;
            self.words_in += u64::from(accepted);
            port.dropped += (dropped >> p) as u64 & 1;
        }
        self.model.rise();
        self.cycle += 1;
        is_active
    }

    fn bytes_out(&self) -> u64 {
        self.ports.iter().map(|port| port.sink.total_bytes).sum()
    }

    fn describe_deadlock(&self) -> String {
        let waits = self.ports.iter().enumerate().filter_map(|(p, port)| {
            Some(format!(
                "input {p} waits for output {}",
                port.source.frame()?.destination
            ))
        });
        format!(
            "deadlock: no word has moved since cycle {}; {}",
            self.cycle - WATCHDOG_CYCLES,
            waits.collect::<Vec<_>>().join(", ")
        )
    }

    fn port_failures(&self) -> impl Iterator<Item = String> {
        self.ports.iter().enumerate().flat_map(|(p, port)| {
            let violation = port
                .sink
                .violation
                .as_ref()
                .map(|rule| format!("output {p}: {rule}"));
            let miscount = (port.dropped != port.misaddressed).then(|| {
                format!(
                    "input {p} sent {} frames to no port, but `dropped` showed {}",
                    port.misaddressed, port.dropped
                )
            });
            violation.into_iter().chain(miscount)
        })
    }
}

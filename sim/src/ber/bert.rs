//! Runs the `bert` core: one board looped back to itself, or two cabled to each other.

use std::time::Instant;

use anyhow::{Context, Result};
use linkloom_plan::{BertMode, BertSettings, BertTest, CableSettings, LaneSettings};

use super::coded_path::CodedPath;
use super::raw_path::RawPath;
use super::{ChannelReport, ErrorReport, Phase, Rig, line_seed};
use crate::console::Attached;
use crate::line::{ClockPair, LineSettings};
use crate::verilator::{Library, Model, Pin};
use crate::{Observer, Report};

/// Cycles for Aurora to come up and a checker to lock, on a short cable.
const LOCK_CYCLES: u64 = 5000;

/// More crossings of the cable than Aurora's bring-up makes.
const LOCK_CROSSINGS: u64 = 16;

/// More cycles than an injected error waits to be sent.
const INJECT_CYCLES: u64 = 16;

/// One direction of one channel: its line, and an account of what that line did.
pub(super) trait Path {
    /// Takes a word from the far board, if that has a cycle now.
    fn send(&mut self, sender: Option<&Model>, phase: Phase);
    /// Sets the near board's inputs. `runs` says whether its own clock has a cycle now.
    fn present(&mut self, receiver: &mut Model, runs: bool, phase: Phase);
    fn raise_clock(&self, _receiver: &mut Model) {}
    fn delay_cycles(&self) -> u64;
    /// The most by which a measured round trip exceeds the line's delay.
    fn logic_cycles(&self) -> u64;
    fn injected(&self) -> u64;
    /// How `report` disagrees with what the line did, if it does.
    fn miscount(&self, report: &ChannelReport) -> Option<String>;
}

struct Board {
    model: Model,
    /// Pulses that wait for this board's next cycle.
    pulses: Vec<Pin>,
    /// The paths that end here.
    paths: Vec<Box<dyn Path>>,
}

struct Bench<'a> {
    library: &'a Library,
    boards: Vec<Board>,
    clocks: ClockPair,
    /// On board 0.
    console: Option<Attached<'a>>,
    /// Pulsed as counting starts.
    injects: Vec<Pin>,
    locked: Pin,
    clear: Pin,
    snapshot: Pin,
}

impl Rig for Bench<'_> {
    fn step(&mut self, phase: Phase) {
        let runs: [bool; 2] = self.clocks.step();
        let far = |near: usize| (near + 1) % self.boards.len();
        let sources: [usize; 2] = [far(0), far(1)];
        let pulses: Vec<Pin> = match phase {
            Phase::Clear => vec![self.clear],
            Phase::Snapshot => vec![self.snapshot],
            Phase::Counting => std::mem::take(&mut self.injects),
            Phase::Locking | Phase::Quiet => Vec::new(),
        };
        for near in 0..self.boards.len() {
            let mut paths: Vec<Box<dyn Path>> = std::mem::take(&mut self.boards[near].paths);
            let sender = runs[sources[near]].then_some(&self.boards[sources[near]].model);
            (paths.iter_mut()).for_each(|path| path.send(sender, phase));
            self.boards[near].paths = paths;
        }
        if let Some(console) = self.console.as_mut().filter(|_| runs[0]) {
            console.step(&mut self.boards[0].model);
        }
        for (board, runs) in self.boards.iter_mut().zip(runs) {
            board.pulses.extend(&pulses);
            board.step(runs, phase);
        }
    }

    fn is_locked(&self) -> bool {
        let all =
            |board: &Board| board.model.get(self.locked).count_ones() as usize == board.paths.len();
        self.boards.iter().all(all)
    }
}

impl Board {
    /// A board that does not run may still have edges of its recovered clocks.
    fn step(&mut self, runs: bool, phase: Phase) {
        let Self { model, paths, .. } = self;
        (paths.iter_mut()).for_each(|path| path.present(model, runs, phase));
        self.pulses.iter().for_each(|&pin| model.set(pin, true));
        model.settle();
        paths.iter().for_each(|path| path.raise_clock(model));
        if runs {
            model.rise();
            self.pulses.drain(..).for_each(|pin| model.set(pin, false));
        } else {
            model.settle();
        }
    }
}

impl<'a> Bench<'a> {
    fn new(
        library: &'a Library,
        bert: &BertSettings,
        test: &BertTest,
        observer: Observer,
    ) -> Result<Self> {
        let code: usize = (bert
            .patterns
            .iter()
            .position(|&built| built == test.pattern))
        .context("the pattern to run is not built")?;
        let ppm: [f64; 2] = match test.boards {
            1 => [0.0; 2],
            _ => [test.errors.cable.ppm, -test.errors.cable.ppm],
        };
        let lane: LaneSettings = LaneSettings {
            cable: test.errors.cable,
            ..bert.lane
        };
        let board = |near: usize| -> Result<Board> {
            let mut model: Model = match near {
                0 => observer.start(library)?,
                _ => Observer::default().start(library)?,
            };
            if let Some(pin) = library.optional_pin("pattern") {
                model.set(pin, code as u8);
            }
            let path = |channel: usize| -> Result<Box<dyn Path>> {
                let settings: LineSettings = LineSettings {
                    sender_ppm: ppm[1 - near],
                    receiver_ppm: ppm[near],
                    seed: line_seed(&test.errors, near * bert.channels + channel),
                    ..(&lane).into()
                };
                Ok(match bert.mode {
                    BertMode::Raw => Box::new(RawPath::new(library, channel, &settings)?),
                    BertMode::Aurora => Box::new(CodedPath::new(library, channel, &settings)?),
                })
            };
            Ok(Board {
                model,
                pulses: Vec::new(),
                paths: (0..bert.channels).map(path).collect::<Result<_>>()?,
            })
        };
        Ok(Self {
            library,
            boards: (0..test.boards).map(board).collect::<Result<_>>()?,
            clocks: ClockPair::new(ppm),
            console: None,
            injects: Vec::new(),
            locked: library.pin("locked")?,
            clear: library.pin("clear")?,
            snapshot: library.pin("snapshot")?,
        })
    }

    fn delay_cycles(&self) -> u64 {
        self.boards[0].paths[0].delay_cycles()
    }

    fn count(&mut self, cycles: u64, observer: Observer) -> u64 {
        self.measure(
            LOCK_CYCLES + LOCK_CROSSINGS * self.delay_cycles(),
            cycles,
            observer,
        )
    }

    /// Each channel's snapshot, beside the path that it listened to.
    fn read(&self) -> Result<Vec<(ChannelReport, &dyn Path)>> {
        let mut channels: Vec<(ChannelReport, &dyn Path)> = Vec::new();
        for (board, Board { model, paths, .. }) in self.boards.iter().enumerate() {
            for (channel, path) in paths.iter().enumerate() {
                let read = |name: &str| {
                    let pin = self.library.pin(&format!("ch{channel}_{name}"));
                    pin.map(|pin| model.get(pin) as u64)
                };
                let report: ChannelReport = ChannelReport {
                    board,
                    channel,
                    locked: model.get(self.locked) >> channel & 1 == 1,
                    inverted: read("inverted")? == 1,
                    bits: read("bit_count")?,
                    errors: read("error_count")?,
                    lock_losses: read("lock_losses")?,
                    code_errors: read("code_errors").ok(),
                    injected: path.injected(),
                    latency: (self.boards.len() == 1).then_some(read("latency")?),
                    ..ChannelReport::default()
                };
                channels.push((report, &**path));
            }
        }
        Ok(channels)
    }
}

/// Counts the errors on every channel of the tester in `library`. A short run on flawless cables
/// comes first, in which each channel must count one injected error, and time it.
pub fn simulate(
    library: &Library,
    bert: &BertSettings,
    test: &BertTest,
    observer: Observer,
) -> Result<Report<ErrorReport>> {
    let started: Instant = Instant::now();
    let mut flawless: BertTest = *test;
    flawless.errors.cable = CableSettings {
        ber: 0.0,
        burst_rate: 0.0,
        ..test.errors.cable
    };
    let mut trial: Bench = Bench::new(library, bert, &flawless, Observer::default())?;
    trial.injects = (0..bert.channels)
        .map(|channel| library.pin(&format!("ch{channel}_inject")))
        .collect::<Result<_>>()?;
    let mut cycles: u64 = trial.count(trial.delay_cycles() + INJECT_CYCLES, Observer::default());

    let mut bench: Bench = Bench::new(library, bert, test, observer)?;
    let attach = |console| Attached::new(console, library, &mut bench.boards[0].model);
    bench.console = observer.console.map(attach).transpose()?;
    cycles += bench.count(test.errors.cycles, observer);

    let (mut channels, mut failures) = (Vec::new(), Vec::new());
    for ((tried, _), (report, path)) in trial.read()?.into_iter().zip(bench.read()?) {
        let name: String = match test.boards {
            1 => format!("channel {}", report.channel),
            _ => format!("channel {} of board {}", report.channel, report.board),
        };
        let why = trial_failure(&tried, path).or_else(|| path.miscount(&report));
        failures.extend(why.map(|why| format!("{name} {why}")));
        channels.push(ChannelReport {
            latency: tried.latency.filter(|_| tried.errors > 0),
            ..report
        });
    }
    let details: ErrorReport = ErrorReport::new(channels, &test.errors);
    Ok(Report::new(details, failures, cycles, started))
}

fn trial_failure(tried: &ChannelReport, path: &dyn Path) -> Option<String> {
    let faults: u64 = tried.lock_losses + tried.code_errors.unwrap_or(0);
    let (errors, delay) = (tried.errors, path.delay_cycles());
    let plausible = delay..=delay + path.logic_cycles();
    if !tried.locked || faults > 0 {
        Some("did not hold lock on a flawless cable".to_owned())
    } else if errors != 1 {
        Some(format!("counted {errors} errors for one that was injected"))
    } else {
        let wrong = tried.latency.filter(|cycles| !plausible.contains(cycles));
        wrong.map(|cycles| format!("timed {cycles} cycles around a line of {delay}"))
    }
}

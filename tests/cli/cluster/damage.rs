//! Bit errors, damage that no decoder flags, and pulled cables. None may cost a frame.

use linkloom_code8b10b::Symbol;
use linkloom_sim::line::Symbols;
use linkloom_sim::{Observer, Random};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::rig::{GENERAL_RIG, OPTIONS_RIG, Outcome, ROW, ROW_RIG, Rig, all_delivered};

/// The control symbol that starts a block of acknowledgement and credit.
const STATUS: Symbol = Symbol::control(28, 6);
const BLOCK_WORDS: u32 = 3;

#[derive(Clone, Copy, Debug)]
enum Aim {
    AnySymbol,
    /// Any of the words that follow a control symbol closely, and that symbol.
    Blocks,
    StatusBlocks,
    /// Data far from any control symbol, so in a packet's body.
    Payload,
}

/// With this `chance` for each word aimed at, swaps a symbol for another valid one or flips a bit
/// of it.
fn vandal(aim: Aim, chance: f64, bytes: usize, seed: u64) -> impl FnMut(Symbols) -> Symbols {
    let mut random = Random::seed_from_u64(seed);
    let controls: Vec<_> = Symbol::all().filter(|symbol| symbol.k).collect();
    let (mut age, mut opener) = (0, 0);
    move |mut word| {
        age += 1;
        if word.k & 1 == 1 {
            (age, opener) = (0, word.data as u8);
        }
        let is_aimed_at = match aim {
            Aim::AnySymbol => true,
            Aim::Blocks => age < BLOCK_WORDS && word.k >> 1 == 0,
            Aim::StatusBlocks => age < BLOCK_WORDS && opener == STATUS.byte,
            Aim::Payload => age > 2 * BLOCK_WORDS,
        };
        if is_aimed_at && random.random_bool(chance) {
            let place = random.random_range(0..bytes);
            let old = (word.data >> (8 * place)) as u8;
            let new = match random.random_range(0..3) {
                0 if !matches!(aim, Aim::Payload) => *controls.choose(&mut random).unwrap(),
                1 => Symbol {
                    byte: random.random(),
                    k: false,
                },
                _ => Symbol {
                    byte: old ^ 1 << random.random_range(0..8),
                    k: false,
                },
            };
            word.data ^= u32::from(old ^ new.byte) << (8 * place);
            word.k = word.k & !(1 << place) | u8::from(new.k) << place;
        }
        word
    }
}

fn run_vandalised(rig: &Rig, aim: Aim, chance: f64, seed: u64) -> Outcome {
    let design = rig.design(&format!("sim.load=1; sim.cycles=30000; sim.seed={seed}"));
    let setup = super::rig::setup(&design);
    let mut cluster = rig.cluster(&design);
    let ends = setup
        .network
        .cables
        .iter()
        .flat_map(|cable| [cable.a, cable.b]);
    for (index, end) in ends.enumerate() {
        cluster.tamper(
            end,
            vandal(
                aim,
                chance,
                setup.node.lane.bytes,
                100 * seed + index as u64,
            ),
        );
    }
    cluster.run(Observer::default())
}

#[test]
fn bit_errors_up_to_1e_4_cost_no_frame() {
    for ber in ["1e-5", "1e-4"] {
        let report = GENERAL_RIG.delivers_all(&format!(
            "network.size=5; cable.ber={ber}; sim.bytes=[900,1100]; sim.cycles=30000"
        ));
        assert!(report.bits_flipped > 30 && report.replays > 10, "{ber}");
    }
    assert!(
        ROW_RIG
            .delivers_all("cable.ber=1e-4; cable.swapped=true; sim.load=1; sim.cycles=100000")
            .replays
            > 200
    );
    assert!(
        OPTIONS_RIG
            .delivers_all("cable.ber=1e-4; sim.load=1; sim.cycles=30000")
            .replays
            > 50
    );
}

#[test]
fn bursts_cost_no_frame() {
    for (bits, rate) in [(16, 2e-5), (300, 3e-6), (5000, 5e-7)] {
        let report = ROW_RIG.delivers_all(&format!(
            "cable.burst_bits={bits}; cable.burst_rate={rate}; sim.load=1; sim.cycles=100000"
        ));
        assert!(report.bits_flipped > 500 && report.replays > 0, "{bits}");
    }
}

#[test]
fn damage_that_no_decoder_flags_costs_no_frame() {
    for (aim, chance) in [
        (Aim::AnySymbol, 2e-3),
        (Aim::Blocks, 0.01),
        (Aim::StatusBlocks, 0.2),
        (Aim::Payload, 4e-3),
    ] {
        for (rig, seed) in [(&ROW_RIG, 1), (&ROW_RIG, 2), (&OPTIONS_RIG, 3)] {
            let what = format!("{aim:?}, seed {seed}");
            let report = all_delivered(run_vandalised(rig, aim, chance, seed), &what);
            assert!(report.replays > 10 && report.bits_flipped == 0, "{what}");
        }
    }
}

#[test]
fn the_scoreboard_catches_a_broken_crc_check() {
    let rig = Rig::new(ROW, "", |rtl| {
        let verdict = "is_right = ";
        let mut receivers = rtl
            .files
            .iter_mut()
            .filter(|file| file.name.contains("receiver"));
        let file = receivers.find(|file| file.text.contains(verdict)).unwrap();
        file.text = file.text.replace(verdict, "is_right = 1'b1 || ");
    });
    let outcome = run_vandalised(&rig, Aim::Payload, 4e-3, 1);
    assert!(
        !outcome.passed && outcome.details.frames.counts.corrupted > 10,
        "{:?}",
        outcome.failures
    );
}

#[test]
fn a_cable_pulled_and_plugged_back_costs_no_frame() {
    for seed in 0..40 {
        let mut random = Random::seed_from_u64(seed);
        let cable = format!("node=1, port={}, one_way={}", seed % 2, seed % 4 < 2);
        let out = random.random_range(500..3000);
        let back = out + [1, 20, 300, 3000, 40_000][seed as usize % 5];
        let rig = if seed < 32 { &ROW_RIG } else { &OPTIONS_RIG };
        let report = rig.delivers_all(&format!(
            "sim.seed={seed}; sim.load=1; sim.cycles=6000; sim.faults=[{{at={out}, action='unplug', {cable}}}, {{at={back}, action='plug', {cable}}}]"
        ));
        assert!(report.link_falls >= 2 || back - out < 300, "seed {seed}");
    }
}

#[test]
fn a_script_sets_one_cables_error_ratio() {
    let report = ROW_RIG.delivers_all(
        "sim.faults=[{at=100, action='errors', node=1, port=0, one_way=true, ber=1e-4}]",
    );
    for link in report.links {
        assert_eq!(link.bits_flipped > 0, link.from == (1, 0), "{link:?}");
    }
}

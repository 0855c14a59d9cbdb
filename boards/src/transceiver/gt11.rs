//! The Virtex-4's transceivers. The low byte goes first.
//!
//! They come in tiles of two, which share a transmit PLL. One that is powered and sees no
//! transitions can degrade, so every one that the design leaves idle is built too, and sends to
//! itself.

use std::collections::BTreeMap;

use anyhow::Result;
use linkloom_catalogue::{Kind, Lane, Name, Pll};
use linkloom_verilog::assembly::{BlackBox, Library, Part, Tap};
use linkloom_verilog::{Direction, Port};

use super::gt11_primitive::{self, Half};
use super::primitive::{feed, set};
use super::{Added, COMMON_INPUTS, Heard, Wanted, Wrapper};
use crate::glue::Step;
use crate::sheet::{Sheet, global_buffer, level};

// Controls.
const PMA_RESET: usize = 0;
const PCS_RESET: usize = 1;
const READY: usize = 2;
// Conditions.
const LOCKED: usize = 0;
const CLOCK_RUNS: usize = 1;
const BUFFER_SOUND: usize = 2;

/// RXLOCK counts only after 16,384 cycles of a reference of at least 125 MHz.
const RX_LOCK_MICROSECONDS: usize = 132;

/// D21.5, whose bits alternate.
const TOGGLING: u64 = 0xB5B5_B5B5_B5B5_B5B5;

const MODES: [&str; 2] = ["B", "A"];
const HALVES: [&str; 2] = ["b", "a"];

const fn steps(lock_microseconds: usize) -> [Step; 5] {
    [
        Step::new("reset the PMA", &[PMA_RESET, PCS_RESET]),
        Step::new("wait for lock", &[PCS_RESET]).until(&[LOCKED], lock_microseconds, 1),
        Step::new("reset the PCS, with the word clock running", &[PCS_RESET]).until(
            &[CLOCK_RUNS],
            1,
            2,
        ),
        Step::new("wait until the buffer is sound", &[]).until(&[BUFFER_SOUND], 2, 2),
        Step::new("ready", &[READY]),
    ]
}

pub fn add(library: &mut Library, sheet: &mut Sheet, wanted: &Wanted) -> Result<Added> {
    let settings = wanted.settings;
    let mut references: BTreeMap<&Name, Tap> = BTreeMap::new();
    for reference in &settings.references {
        let (name, [p, n]) = sheet.reference(reference, None);
        let mut input: BlackBox = BlackBox::new("GT11CLK_MGT", &[("SYNCLK1OUT", 1)]);
        set(&mut input, "SYNCLK1OUTEN=ENABLE SYNCLK2OUTEN=DISABLE");
        sheet.top.add_black_box(&name, input);
        sheet
            .top
            .connect(&name, &[("MGTCLKP", &p), ("MGTCLKN", &n)]);
        sheet.place(&format!("u_{name}"), &reference.site);
        references.insert(
            &reference.group,
            sheet.top.tap(&format!("{name}.SYNCLK1OUT")),
        );
    }

    let half_of = |lane: &Lane| lane.half(Kind::Gt11).expect("the board file was checked");
    let mut tiles: BTreeMap<String, [&Lane; 2]> = BTreeMap::new();
    for lane in &wanted.board.lanes {
        let (tile, half) = half_of(lane);
        tiles.entry(format!("tile_{tile}")).or_insert([lane; 2])[half] = lane;
    }
    for (name, lanes) in &tiles {
        let links: [Option<usize>; 2] =
            lanes.map(|lane| settings.lanes.iter().position(|it| it == lane));
        let reference: Option<&Tap> = references.get(&lanes[0].group);
        let halves: [Half; 2] = [0, 1].map(|half| Half {
            settings,
            mode: MODES[half],
            reference: if reference.is_some() {
                "REFCLK1"
            } else {
                "GREFCLK"
            },
            pll: reference.map_or(idling_pll(wanted.board.clock_mhz), |_| settings.pll),
            is_idle: links[half].is_none(),
        });
        sheet.top.add(name, &tile(library, halves)?);
        if let Some(reference) = reference {
            sheet.top.drive(&format!("{name}.reference"), reference);
        }
        for (half, (lane, link)) in HALVES.into_iter().zip(lanes.iter().zip(links)) {
            let port: String =
                link.map_or(format!("idle_{}", lane.name), |link| format!("link{link}"));
            sheet.serial_pads(&port, lane, &format!("{name}.{half}_"));
            sheet.place(&format!("u_{name}/u_{half}/u_gt"), &lane.site);
        }
    }

    let (tile, half) = half_of(&settings.lanes[0]);
    let source: Tap = sheet
        .top
        .tap(&format!("tile_{tile}.{}_tx_clk", HALVES[half]));
    let pin: String = format!("u_tile_{tile}/u_{}/u_gt/TXOUTCLK1", HALVES[half]);
    sheet.clock("word_clk", wanted.word_mhz, &pin);
    let pins = |(tile, half): (String, usize)| format!("tile_{tile}.{}_", HALVES[half]);
    Ok(Added {
        word_clk: global_buffer(&mut sheet.top, "word_clk", &source),
        is_steady: sheet.top.tap(&format!("tile_{tile}.is_steady")),
        wrappers: tiles.into_keys().collect(),
        lanes: settings.lanes.iter().map(half_of).map(pins).collect(),
    })
}

/// For a column with no reference, which idles on the board's oscillator. That input serves only up
/// to 1 Gb/s, so the VCO's rate is divided down.
fn idling_pll(clock_mhz: f64) -> Pll {
    let fast_enough = |multiplier: &usize| clock_mhz * *multiplier as f64 >= 2500.0;
    let multiplier: usize = [10, 16, 20, 32].into_iter().find(fast_enough).unwrap_or(40);
    Pll {
        gbps: clock_mhz * multiplier as f64 / 4000.0,
        multiplier,
        prescaler: 1,
        input_divider: 1,
        output_divider: 8,
    }
}

fn tile(library: &mut Library, halves: [Half; 2]) -> Result<Part> {
    let parts: [Part; 2] = [half(library, halves[0])?, half(library, halves[1])?];
    let is_idle: bool = halves.iter().all(|half| half.is_idle);
    let summary: &str =
        "A tile of two Virtex-4 transceivers, and the reset of the transmit PLL that they share.";
    let mut tile: Wrapper = Wrapper::new(
        library,
        if is_idle {
            "gt11_idle_tile"
        } else {
            "gt11_tile"
        },
        summary,
    );
    let reference: Tap = match halves[0].reference {
        "GREFCLK" => tile.common.system_clk().clone(),
        _ => tile.it.input("reference", 1),
    };
    for (name, part) in HALVES.into_iter().zip(&parts) {
        tile.it.add(name, part);
    }
    let [first, second] = HALVES.map(|name| tile.it.try_tap(&format!("{name}.tx_error")));
    let [b_sound, a_sound] =
        [first, second].map(|error| error.map_or(level(true), |it| it.inverted()));
    let conditions = [
        tile.it.tap("a.tx_locked"),
        tile.common.word_clk_runs().clone(),
        b_sound,
        a_sound,
    ];
    let mut steps: [Step; 5] = steps(4);
    steps[3].awaits = &[BUFFER_SOUND, BUFFER_SOUND + 1];
    let tx: Tap = tile.sequence("tx_sequence", &steps, &conditions, None)?;
    let pcs_reset: Tap = tile.word_reset("tx_released", &tx.bit(PCS_RESET))?;
    tile.it.output("is_steady", &tx.bit(PCS_RESET).inverted());

    for (index, (name, part)) in HALVES.into_iter().zip(&parts).enumerate() {
        let shared = [
            ("reference", &reference),
            ("tx_pma_reset", &tx.bit(PMA_RESET)),
            ("tx_pcs_reset", &pcs_reset),
            ("tx_ready", &tx.bit(READY)),
            (
                "combus_in",
                &tile.it.tap(&format!("{}.combus_out", HALVES[1 - index])),
            ),
        ];
        tile.common.pass_to(&mut tile.it, name);
        tile.it.connect(name, &shared);
        let inner = |port: &str| {
            let outputs: [&str; 3] = ["tx_locked", "tx_error", "combus_out"];
            COMMON_INPUTS.contains(&port)
                || outputs.contains(&port)
                || shared.iter().any(|it| it.0 == port)
        };
        for Port {
            name: port,
            direction,
            width,
        } in part.ports.iter().filter(|it| !inner(&it.name))
        {
            let (outer, pin) = (format!("{name}_{port}"), format!("{name}.{port}"));
            match direction {
                Direction::Output => tile.it.output(&outer, &tile.it.tap(&pin)),
                Direction::Input => {
                    let value: Tap = tile.it.input(&outer, *width);
                    tile.it.drive(&pin, &value);
                }
            }
        }
    }
    tile.finish()
}

fn half(library: &mut Library, half: Half) -> Result<Part> {
    let (kind, summary) = match half.is_idle {
        true => (
            "idle",
            "An unused Virtex-4 transceiver, which keeps sending to itself.",
        ),
        false => ("lane", "A Virtex-4 transceiver as a symbol port."),
    };
    let mut lane: Wrapper = Wrapper::new(library, &format!("gt11_{kind}_{}", half.mode), summary);
    gt11_primitive::add(&mut lane.it, half, lane.common.word_clk());
    let [reference, pma_reset, pcs_reset, tx_ready] =
        ["reference", "tx_pma_reset", "tx_pcs_reset", "tx_ready"]
            .map(|port| lane.it.input(port, 1));
    let combus: Tap = lane.it.input("combus_in", 16);
    // An idle receiver is reset with the sender, and nothing reads it.
    let inputs = [
        (half.reference, &reference),
        ("xXPMARESET", &pma_reset),
        ("xXRESET", &pcs_reset),
        ("COMBUSIN", &combus),
        ("TXDATA", &Tap::constant(64, TOGGLING)),
    ];
    feed(&mut lane.it, &inputs);
    lane.it.output("combus_out", &lane.it.tap("gt.COMBUSOUT"));
    lane.it.output("tx_locked", &lane.it.tap("gt.TXLOCK"));
    lane.serial_pads("", ["gt.RX1P", "gt.RX1N", "gt.TX1P", "gt.TX1N"]);
    if !half.is_idle {
        carry_symbols(&mut lane, half.settings.bytes, tx_ready)?;
    }
    lane.finish()
}

fn carry_symbols(lane: &mut Wrapper, bytes: usize, tx_ready: Tap) -> Result<()> {
    let [rx_invert, rx_align] = ["rx_invert", "rx_align"].map(|port| lane.it.input(port, 1));
    let [tx_error, rx_error, realigned, locked, tx_clk] =
        ["TXBUFERR", "RXBUFERR", "RXREALIGN", "RXLOCK", "TXOUTCLK1"]
            .map(|port| lane.it.tap(&format!("gt.{port}")));
    lane.it.output("tx_clk", &tx_clk);
    lane.it.output("tx_error", &tx_error);
    let conditions = [
        locked,
        lane.common.word_clk_runs().clone(),
        rx_error.inverted(),
    ];
    let rx: Tap = lane.sequence(
        "rx_sequence",
        &steps(RX_LOCK_MICROSECONDS),
        &conditions,
        Some(&rx_align),
    )?;
    let pcs_reset: Tap = lane.word_reset("rx_released", &rx.bit(PCS_RESET))?;
    let alarms: Vec<Tap> = vec![tx_error, rx_error, realigned];
    let [data, k] = lane.symbols(Heard::low_first(
        &lane.it,
        bytes,
        alarms,
        [tx_ready, rx.bit(READY)],
    ))?;
    let inputs = [
        ("RXPMARESET", &rx.bit(PMA_RESET)),
        ("RXRESET", &pcs_reset),
        ("RXPOLARITY", &rx_invert),
        ("ENMCOMMAALIGN ENPCOMMAALIGN", &rx_align),
        ("TXDATA", &data.bits(0, 64)),
        ("TXCHARISK", &k.bits(0, 8)),
    ];
    feed(&mut lane.it, &inputs);
    Ok(())
}

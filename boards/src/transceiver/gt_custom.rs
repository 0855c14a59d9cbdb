//! The Virtex-II Pro's transceiver. The reference is the word clock, and the high byte goes first.
//!
//! The attributes are those of Xilinx's 2-byte Aurora core, with the reference on a dedicated input.

use anyhow::Result;
use linkloom_catalogue::{Label, Reference};
use linkloom_plan::{Loopback, Transceivers};
use linkloom_verilog::assembly::{BlackBox, Library, Part, Tap};

use super::primitive::{feed, primitive, set, set_all, tie};
use super::{Added, Heard, Wanted, Wrapper};
use crate::glue::Step;
use crate::sheet::{Sheet, global_buffer, level};

const OUTPUTS: &str = "TXP TXN RXRECCLK RXREALIGN TXBUFERR RXBUFSTATUS:2 RXDATA:32 RXCHARISK:4
    RXDISPERR:4 RXNOTINTABLE:4 TXKERR:4";
const LOW: &str = "BREFCLK BREFCLK2 REFCLK REFCLK2 POWERDOWN TXPOLARITY TXINHIBIT TXFORCECRCERR
    ENCHANSYNC CONFIGENABLE CONFIGIN CHBONDI:4 TXBYPASS8B10B:4 TXCHARDISPMODE:4 TXCHARDISPVAL:4";
const ATTRIBUTES: &str = "xX_DATA_WIDTH=2 REF_CLK_V_SEL=1 TERMINATION_IMP=50
    COMMA_10B_MASK=10'b1111111111 PCOMMA_10B_VALUE=10'b0011111010 MCOMMA_10B_VALUE=10'b1100000101
    CLK_COR_SEQ_LEN=2 CLK_COR_SEQ_1_1=11'b00111110111 CLK_COR_SEQ_1_2=11'b00111110111
    CLK_COR_REPEAT_WAIT=8 CHAN_BOND_MODE=OFF CHAN_BOND_SEQ_1_1=11'b00101111100
    RX_LOS_INVALID_INCR=1 RX_LOS_THRESHOLD=4";
const TRUE: &str = "ALIGN_COMMA_MSB CLK_CORRECT_USE xX_BUFFER_USE RX_DECODE_USE PCOMMA_DETECT
    MCOMMA_DETECT DEC_PCOMMA_DETECT DEC_MCOMMA_DETECT DEC_VALID_COMMA_ONLY";
const FALSE: &str = "SERDES_10B CLK_COR_SEQ_2_USE CLK_COR_KEEP_IDLE CLK_COR_INSERT_IDLE_FLAG
    CHAN_BOND_ONE_SHOT RX_LOSS_OF_SYNC_FSM xX_CRC_USE";

// Controls.
const RESET: usize = 0;
const READY: usize = 1;
// Conditions.
const CLOCK_RUNS: usize = 0;
const BUFFER_SOUND: usize = 1;

/// Either direction. There is no sign of lock, which takes about 10 us.
const STEPS: [Step; 3] = [
    Step::new(
        "reset, until the word clock has run for the time of a lock",
        &[RESET],
    )
    .until(&[CLOCK_RUNS], 10, 0),
    Step::new("wait until the buffer is sound", &[]).until(&[BUFFER_SOUND], 1, 0),
    Step::new("ready", &[READY]),
];

pub fn add(library: &mut Library, sheet: &mut Sheet, wanted: &Wanted) -> Result<Added> {
    let Transceivers {
        lanes, references, ..
    } = wanted.settings;
    let standard: Label = Label::try_from("LVDS_25".to_owned()).expect("it is a label");
    let mut buffered: Vec<(&Reference, String, Tap)> = Vec::new();
    for reference in references {
        let (name, [p, n]) = sheet.reference(reference, Some(&standard));
        sheet
            .top
            .add_black_box(&name, BlackBox::new("IBUFGDS", &[("O", 1)]));
        sheet.top.connect(&name, &[("I", &p), ("IB", &n)]);
        let clock: Tap = sheet.top.tap(&format!("{name}.O"));
        buffered.push((reference, name, clock));
    }
    let serving = |lane: usize| {
        let found = buffered
            .iter()
            .find(|(it, ..)| it.group == lanes[lane].group);
        found.expect("every lane has a reference")
    };
    let word_clk: Tap = global_buffer(&mut sheet.top, "word_clk", &serving(0).2);
    sheet.clock("word_clk", wanted.word_mhz, &format!("{}_p", serving(0).1));

    let names: Vec<String> = (0..lanes.len())
        .map(|index| format!("link{index}"))
        .collect();
    for (index, (name, lane)) in names.iter().zip(lanes).enumerate() {
        let (reference, _, clock) = serving(index);
        let input: &str = reference
            .site
            .as_deref()
            .expect("the board file was checked");
        sheet
            .top
            .add(name, &wrapper(library, wanted.settings, input)?);
        sheet.top.drive(&format!("{name}.reference"), clock);
        sheet.serial_pads(name, lane, &format!("{name}."));
        sheet.place(&format!("u_{name}/u_gt"), &lane.site);
        let source: String = format!("u_{name}/u_gt/RXRECCLK");
        sheet.clock(&format!("u_{name}/recovered_clk"), wanted.word_mhz, &source);
    }
    Ok(Added {
        word_clk,
        is_steady: level(true),
        lanes: names.iter().map(|name| format!("{name}.")).collect(),
        wrappers: names,
    })
}

/// Exchanges the halves of the low `width` bits.
fn swapped(value: &Tap, width: usize) -> Tap {
    Tap::join([value.bits(width / 2, width / 2), value.bits(0, width / 2)])
}

/// `input` is `BREFCLK` or `BREFCLK2`.
fn wrapper(library: &mut Library, settings: &Transceivers, input: &str) -> Result<Part> {
    let summary: &str = "A Virtex-II Pro transceiver as a symbol port. The primitive sends its high \
        byte first, so the bytes are exchanged each way.";
    let mut lane: Wrapper = Wrapper::new(library, "gt_custom_lane", summary);
    let mut gt: BlackBox = primitive("GT_CUSTOM", OUTPUTS);
    set(&mut gt, ATTRIBUTES);
    set_all(&mut gt, TRUE, "TRUE");
    set_all(&mut gt, FALSE, "FALSE");
    gt.set("TX_PREEMPHASIS", settings.preemphasis);
    gt.set("TX_DIFF_CTRL", settings.swing);
    gt.clock(
        "TXUSRCLK2",
        &["TXDATA", "TXCHARISK", "TXRESET", "TXBUFERR", "TXKERR"],
    );
    gt.clock(
        "RXUSRCLK2",
        &["RXDATA", "RXRESET", "RXBUFSTATUS", "RXPOLARITY"],
    );
    lane.it.add_black_box("gt", gt);

    let [reference, rx_invert, rx_align] =
        ["reference", "rx_invert", "rx_align"].map(|port| lane.it.input(port, 1));
    let (word_clk, runs) = (
        lane.common.word_clk().clone(),
        lane.common.word_clk_runs().clone(),
    );
    let (tx_error, rx_error) = (
        lane.it.tap("gt.TXBUFERR"),
        lane.it.tap("gt.RXBUFSTATUS").bit(1),
    );
    let tx: Tap = lane.sequence(
        "tx_sequence",
        &STEPS,
        &[runs.clone(), tx_error.inverted()],
        None,
    )?;
    let rx: Tap = lane.sequence(
        "rx_sequence",
        &STEPS,
        &[runs, rx_error.inverted()],
        Some(&rx_align),
    )?;
    let tx_reset: Tap = lane.word_reset("tx_released", &tx.bit(RESET))?;
    let rx_reset: Tap = lane.word_reset("rx_released", &rx.bit(RESET))?;
    // The aligner runs on the recovered clock.
    let recovered: Tap = lane.it.name_wire("gt.RXRECCLK", "recovered_clk");
    let aligns: Tap = lane.synchronised("aligns", &rx_align, &recovered)?;

    let (realigned, bad_k) = (
        lane.it.tap("gt.RXREALIGN"),
        lane.it.tap("gt.TXKERR").bits(0, 2),
    );
    let alarms: Vec<Tap> = vec![tx_error, rx_error, realigned, bad_k];
    let heard: Heard = Heard::low_first(&lane.it, 2, alarms, [tx.bit(READY), rx.bit(READY)]);
    let [data, k] = lane.symbols(Heard {
        data: swapped(&heard.data, 16),
        k: swapped(&heard.k, 2),
        bad_code: swapped(&heard.bad_code, 2),
        bad_disparity: swapped(&heard.bad_disparity, 2),
        ..heard
    })?;
    let loopback: u8 = match settings.loopback {
        Loopback::Off => 0b00,
        Loopback::Parallel => 0b01,
        Loopback::Serial => 0b10,
    };
    tie(&mut lane.it, LOW, false);
    feed(
        &mut lane.it,
        &[
            (input, &reference),
            ("REFCLKSEL", &level(input == "BREFCLK2")),
            ("xXUSRCLK xXUSRCLK2", &word_clk),
            ("TXRESET", &tx_reset),
            ("RXRESET", &rx_reset),
            ("RXPOLARITY", &rx_invert),
            ("ENMCOMMAALIGN ENPCOMMAALIGN", &aligns),
            ("LOOPBACK", &Tap::constant(2, loopback)),
            ("TXDATA", &swapped(&data, 16).bits(0, 32)),
            ("TXCHARISK", &swapped(&k, 2).bits(0, 4)),
        ],
    );
    lane.serial_pads("", ["gt.RXP", "gt.RXN", "gt.TXP", "gt.TXN"]);
    lane.finish()
}

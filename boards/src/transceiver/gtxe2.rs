//! The 7 series' GTX transceiver, on its channel PLL. The low byte goes first.
//!
//! The analogue attributes are LiteICLink's, and clock correction is set as by Xilinx's Aurora core.

use anyhow::Result;
use linkloom_catalogue::Name;
use linkloom_plan::{Loopback, Transceivers};
use linkloom_verilog::assembly::{BlackBox, Library, Part, Tap};

use super::primitive::{feed, primitive, set, set_all, tie};
use super::{Added, Heard, Wanted, Wrapper};
use crate::glue::Step;
use crate::sheet::{Sheet, global_buffer, level};

const OUTPUTS: &str = "GTXTXP GTXTXN CPLLLOCK xXOUTCLK xXRESETDONE RXBYTEREALIGN TXBUFSTATUS:2
    RXBUFSTATUS:3 RXDATA:64 RXCHARISK:8 RXDISPERR:8 RXNOTINTABLE:8";
const LOW: &str =
    "CFGRESET CLKRSVD:4 CPLLPD DRPADDR:9 DRPDI:16 DRPEN DRPWE EYESCANMODE EYESCANRESET
    EYESCANTRIGGER GTGREFCLK GTNORTHREFCLK0 GTNORTHREFCLK1 GTREFCLK1 GTRESETSEL GTRSVD:16
    GTSOUTHREFCLK0 GTSOUTHREFCLK1 PCSRSVDIN:16 PCSRSVDIN2:5 PMARSVDIN:5 PMARSVDIN2:5 QPLLCLK
    QPLLREFCLK RESETOVRD RXBUFRESET RXCDRFREQRESET RXCDRHOLD RXCDROVRDEN RXCDRRESET RXCDRRESETRSV
    RXCHBONDEN RXCHBONDI:5 RXCHBONDLEVEL:3 RXCHBONDMASTER RXCHBONDSLAVE RXCOMMADETEN RXDDIEN
    RXDFEAGCHOLD RXDFEAGCOVRDEN RXDFECM1EN RXDFELFHOLD RXDFELPMRESET RXDFETAP2HOLD RXDFETAP2OVRDEN
    RXDFETAP3HOLD RXDFETAP3OVRDEN RXDFETAP4HOLD RXDFETAP4OVRDEN RXDFETAP5HOLD RXDFETAP5OVRDEN
    RXDFEUTHOLD RXDFEUTOVRDEN RXDFEVPHOLD RXDFEVPOVRDEN RXDFEVSEN RXDFEXYDHOLD RXDFEXYDOVRDEN
    RXGEARBOXSLIP RXLPMEN RXLPMHFHOLD RXLPMHFOVRDEN RXLPMLFHOLD RXLPMLFKLOVRDEN RXMCOMMAALIGNEN
    RXMONITORSEL:2 RXOOBRESET RXOSHOLD RXOSOVRDEN RXPCOMMAALIGNEN RXPRBSCNTRESET RXQPIEN RXSLIDE
    SETERRSTATUS TX8B10BBYPASS:8 xX8B10BEN TXCHARDISPMODE:8 TXCHARDISPVAL:8 TXCHARISK:8 TXCOMINIT
    TXCOMSAS TXCOMWAKE TXDEEMPH TXDETECTRX TXDIFFPD xXDLYEN TXDLYHOLD xXDLYOVRDEN xXDLYSRESET
    TXDLYUPDOWN TXELECIDLE TXHEADER:3 TXINHIBIT TXMAINCURSOR:7 TXMARGIN:3 xXPCSRESET xXPD:2
    TXPDELECIDLEMODE xXPHALIGN xXPHALIGNEN xXPHDLYPD xXPHDLYRESET TXPHDLYTSTCLK TXPHINIT xXPHOVRDEN
    TXPISOPD xXPMARESET xXPOLARITY TXPOSTCURSORINV TXPRBSFORCEERR xXPRBSSEL:3 TXPRECURSOR:5
    TXPRECURSORINV TXQPIBIASEN TXQPISTRONGPDOWN TXQPIWEAKPUP xXRATE:3 TXSEQUENCE:7 TXSTARTSEQ
    TXSWING xXSYSCLKSEL:2";
const HIGH: &str = "CPLLLOCKEN TSTIN:20 xXDLYBYPASS RXDFEXYDEN RXDFELFOVRDEN RXELECIDLEMODE:2";
const ATTRIBUTES: &str = "CPLL_CFG=24'hBC07DC PMA_RSV=32'h00018480 RX_BIAS_CFG=12'b000000000100
    RX_CM_TRIM=3'b010 RX_OS_CFG=13'b0000010000000 RX_DFE_GAIN_CFG=23'h020FEA RX_DFE_H2_CFG=12'h000
    RX_DFE_H3_CFG=12'b000001000000 RX_DFE_H5_CFG=11'b00011100000 RX_DFE_KL_CFG=13'b0000011111110
    RX_DFE_KL_CFG2=32'h301148AC RX_DFE_LPM_CFG=16'h0954 RX_DFE_UT_CFG=17'b10001111000000000
    RX_DFE_VP_CFG=17'b00011111100000011 RX_DFE_XYD_CFG=13'h0000 ALIGN_COMMA_ENABLE=10'b1111111111
    TX_XCLK_SEL=TXOUT TXBUF_RESET_ON_RATE_CHANGE=TRUE ES_EYE_SCAN_EN=TRUE PD_TRANS_TIME_NONE_P2=8'h3C";
const CODED: &str = "CLK_CORRECT_USE=TRUE CLK_COR_SEQ_1_ENABLE=4'b1111 DEC_VALID_COMMA_ONLY=FALSE";
const COMPENSATION: &str = "CLK_COR_SEQ_1_1 CLK_COR_SEQ_1_2 CLK_COR_SEQ_1_3 CLK_COR_SEQ_1_4";
const RAW: &str = "CLK_CORRECT_USE=FALSE RXBUF_ADDR_MODE=FAST";

// Controls.
const RESET: usize = 0;
const USER_READY: usize = 1;
const READY: usize = 2;
const PLL_RESET: usize = 3;
// Conditions.
const LOCKED: usize = 0;
const CLOCK_RUNS: usize = 1;
const DONE: usize = 2;
const BUFFER_SOUND: usize = 3;

/// Either direction. Only the sender's sequence resets the PLL.
const STEPS: [Step; 6] = [
    Step::new("leave the transceiver alone after configuration", &[]),
    Step::new("reset the PLL", &[PLL_RESET, RESET]),
    Step::new("reset, until the PLL has locked", &[RESET]).until(&[LOCKED], 4, 1),
    Step::new("wait for the word clock", &[]).until(&[CLOCK_RUNS], 4, 2),
    Step::new("wait until the reset is done", &[USER_READY]).until(&[DONE, BUFFER_SOUND], 11, 2),
    Step::new("ready", &[USER_READY, READY]),
];

pub fn add(library: &mut Library, sheet: &mut Sheet, wanted: &Wanted) -> Result<Added> {
    let settings: &Transceivers = wanted.settings;
    let mut references: Vec<(&Name, Tap)> = Vec::new();
    for reference in &settings.references {
        let (name, [p, n]) = sheet.reference(reference, None);
        sheet
            .top
            .add_black_box(&name, BlackBox::new("IBUFDS_GTE2", &[("O", 1)]));
        sheet
            .top
            .connect(&name, &[("I", &p), ("IB", &n), ("CEB", &level(false))]);
        sheet.clock(
            &format!("{name}_p"),
            settings.reference_mhz,
            &format!("{name}_p"),
        );
        references.push((&reference.group, sheet.top.tap(&format!("{name}.O"))));
    }
    let part: Part = wrapper(library, settings, wanted.is_raw)?;
    let names: Vec<String> = (0..settings.lanes.len())
        .map(|index| format!("link{index}"))
        .collect();
    for (name, lane) in names.iter().zip(&settings.lanes) {
        let serving = references.iter().find(|(group, _)| **group == lane.group);
        let (_, reference) = serving.expect("every lane has a reference");
        sheet.top.add(name, &part);
        let preemphasis: Tap = Tap::constant(5, settings.preemphasis);
        sheet.top.connect(
            name,
            &[("reference", reference), ("preemphasis", &preemphasis)],
        );
        sheet.serial_pads(name, lane, &format!("{name}."));
        sheet.place(&format!("u_{name}/u_gt"), &lane.site);
        if wanted.is_raw {
            let source: String = format!("u_{name}/u_gt/RXOUTCLK");
            sheet.clock(&format!("{name}_rx_clk"), wanted.word_mhz, &source);
        }
    }
    sheet.clock("word_clk", wanted.word_mhz, "u_link0/u_gt/TXOUTCLK");
    let source: Tap = sheet.top.tap("link0.tx_clk");
    Ok(Added {
        word_clk: global_buffer(&mut sheet.top, "word_clk", &source),
        is_steady: sheet.top.tap("link0.is_steady"),
        lanes: names.iter().map(|name| format!("{name}.")).collect(),
        wrappers: names,
    })
}

fn channel(settings: &Transceivers, is_raw: bool) -> BlackBox {
    let Transceivers { pll, bytes, .. } = *settings;
    let mut gt: BlackBox = primitive("GTXE2_CHANNEL", OUTPUTS);
    set(&mut gt, ATTRIBUTES);
    set(&mut gt, if is_raw { RAW } else { CODED });
    set_all(&mut gt, COMPENSATION, "10'b0111110111");
    // The buffer's limits are published for 2 bytes, and are doubled for 4.
    let (least, most) = if is_raw { (7, 9) } else { (12, 17) };
    let numbers: [(&str, usize); 11] = [
        ("CPLL_FBDIV", pll.multiplier),
        ("CPLL_FBDIV_45", pll.prescaler),
        ("CPLL_REFCLK_DIV", pll.input_divider),
        ("xXOUT_DIV", pll.output_divider),
        (
            "xX_CLK25_DIV",
            (settings.reference_mhz / 25.0).ceil() as usize,
        ),
        ("xX_DATA_WIDTH", 10 * bytes),
        ("xX_INT_DATAWIDTH", bytes / 4),
        ("ALIGN_COMMA_WORD", bytes),
        ("CLK_COR_SEQ_LEN", bytes),
        ("CLK_COR_MIN_LAT", least * bytes / 2),
        ("CLK_COR_MAX_LAT", most * bytes / 2),
    ];
    for (name, value) in numbers {
        set_all(&mut gt, name, &value.to_string());
    }
    gt.set(
        "RXCDR_CFG",
        format!("72'h03000023FF10{}00020", 4 / pll.output_divider),
    );
    gt.clock("TXUSRCLK2", &["TXDATA", "TXRESETDONE", "TXBUFSTATUS"]);
    gt.clock(
        "RXUSRCLK2",
        &["RXDATA", "RXRESETDONE", "RXBUFSTATUS", "RXPOLARITY"],
    );
    gt
}

fn wrapper(library: &mut Library, settings: &Transceivers, is_raw: bool) -> Result<Part> {
    let summary: &str = match is_raw {
        true => "A GTX transceiver that only serialises. Bit 0 goes first.",
        false => "A GTX transceiver as a symbol port.",
    };
    let mut lane: Wrapper = Wrapper::new(library, "gtx_lane", summary);
    lane.it.add_black_box("gt", channel(settings, is_raw));
    let [reference, rx_align] = ["reference", "rx_align"].map(|port| lane.it.input(port, 1));
    let preemphasis: Tap = lane.it.input("preemphasis", 5);
    let [locked, tx_done, rx_done, tx_clk] = ["CPLLLOCK", "TXRESETDONE", "RXRESETDONE", "TXOUTCLK"]
        .map(|port| lane.it.tap(&format!("gt.{port}")));
    let errors: [Tap; 2] = [
        lane.it.tap("gt.TXBUFSTATUS").bit(1),
        lane.it.tap("gt.RXBUFSTATUS").bit(2),
    ];
    let runs: Tap = lane.common.word_clk_runs().clone();
    let conditions = [locked.clone(), runs.clone(), tx_done, errors[0].inverted()];
    let tx: Tap = lane.sequence("tx_sequence", &STEPS, &conditions, None)?;
    let conditions = [locked, runs, rx_done, errors[1].inverted()];
    let rx: Tap = lane.sequence("rx_sequence", &STEPS, &conditions, Some(&rx_align))?;
    lane.it.output("tx_clk", &tx_clk);
    lane.it.output("is_steady", &tx.bit(USER_READY));

    let loopback: u8 = match settings.loopback {
        Loopback::Off => 0b000,
        Loopback::Parallel => 0b001,
        Loopback::Serial => 0b010,
    };
    tie(&mut lane.it, LOW, false);
    tie(&mut lane.it, HIGH, true);
    feed(
        &mut lane.it,
        &[
            ("GTREFCLK0", &reference),
            ("CPLLREFCLKSEL", &Tap::constant(3, 0b001)),
            ("CPLLLOCKDETCLK DRPCLK", lane.common.system_clk()),
            ("xXOUTCLKSEL", &Tap::constant(3, 0b010)),
            ("xXUSRCLK xXUSRCLK2", lane.common.word_clk()),
            ("CPLLRESET", &tx.bit(PLL_RESET)),
            ("GTTXRESET", &tx.bit(RESET)),
            ("GTRXRESET", &rx.bit(RESET)),
            ("TXUSERRDY", &tx.bit(USER_READY)),
            ("RXUSERRDY", &rx.bit(USER_READY)),
            ("TXBUFDIFFCTRL", &Tap::constant(3, 0b100)),
            ("TXDIFFCTRL", &Tap::constant(4, settings.swing)),
            ("TXPOSTCURSOR", &preemphasis),
            ("LOOPBACK", &Tap::constant(3, loopback)),
        ],
    );
    if is_raw {
        carry_bits(&mut lane, settings.bytes, &rx.bit(READY));
    } else {
        let alarms: Vec<Tap> = [&errors[..], &[lane.it.tap("gt.RXBYTEREALIGN")]].concat();
        let is_ready: [Tap; 2] = [tx.bit(READY), rx.bit(READY)];
        let [data, k] =
            lane.symbols(Heard::low_first(&lane.it, settings.bytes, alarms, is_ready))?;
        let rx_invert: Tap = lane.it.input("rx_invert", 1);
        tie(&mut lane.it, "xX8B10BEN RXCOMMADETEN", true);
        let inputs = [
            ("TXDATA", &data.bits(0, 64)),
            ("TXCHARISK", &k.bits(0, 8)),
            ("RXPOLARITY", &rx_invert),
            ("RXMCOMMAALIGNEN RXPCOMMAALIGNEN", &rx_align),
        ];
        feed(&mut lane.it, &inputs);
    }
    lane.serial_pads("", ["gt.GTXRXP", "gt.GTXRXN", "gt.GTXTXP", "gt.GTXTXN"]);
    lane.finish()
}

/// Without 8b/10b, each symbol's last two bits travel on what would be its flags.
fn carry_bits(lane: &mut Wrapper, bytes: usize, is_ready: &Tap) {
    let sent: Tap = lane.it.input("tx_raw", 10 * bytes);
    let gathered = |offset: usize, width: usize| {
        Tap::join((0..bytes).map(|symbol| sent.bits(10 * symbol + offset, width)))
            .bits(0, 8 * width)
    };
    let source: Tap = lane.it.tap("gt.RXOUTCLK");
    let rx_clk: Tap = global_buffer(&mut lane.it, "recovered_clk", &source);
    let inputs = [
        ("TXDATA", &gathered(0, 8)),
        ("TXCHARDISPVAL", &gathered(8, 1)),
        ("TXCHARDISPMODE", &gathered(9, 1)),
        ("RXUSRCLK RXUSRCLK2", &rx_clk),
    ];
    feed(&mut lane.it, &inputs);
    let [data, ninth, tenth] =
        ["gt.RXDATA", "gt.RXCHARISK", "gt.RXDISPERR"].map(|pin| lane.it.tap(pin));
    let symbols = (0..bytes).flat_map(|n| [data.bits(8 * n, 8), ninth.bit(n), tenth.bit(n)]);
    lane.it.output("rx_raw", &Tap::join(symbols));
    lane.it.output("rx_clk", &rx_clk);
    lane.it.output("rx_lost", &is_ready.inverted());
}

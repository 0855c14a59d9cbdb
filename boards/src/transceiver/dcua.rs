//! The ECP5's SERDES: duals of two channels on one transmit PLL, which only serialise.
//!
//! The attributes are LiteICLink's for 2.5 Gb/s. The dual's own aligner is left off.

use std::collections::BTreeMap;

use anyhow::Result;
use linkloom_catalogue::{Kind, Lane, Name};
use linkloom_plan::Transceivers;
use linkloom_verilog::assembly::{BlackBox, Library, Part, Tap};

use super::primitive::{feed, primitive, set, set_all, tie};
use super::{Added, Wanted, Wrapper};
use crate::glue::Step;
use crate::sheet::Sheet;

const DUAL: &str = "D_MACROPDB=0b1 D_IB_PWDNB=0b1 D_TXPLL_PWDNB=0b1 D_TX_MAX_RATE=5.0
    D_BITCLK_LOCAL_EN=0b1 D_LOW_MARK=0d4 D_HIGH_MARK=0d12 D_CMUSETBIASI=0b00 D_CMUSETI4CPP=0d3
    D_CMUSETI4CPZ=0d3 D_CMUSETI4VCO=0b00 D_CMUSETICP4P=0b01 D_CMUSETICP4Z=0b101 D_CMUSETINITVCT=0b00
    D_CMUSETISCL4VCO=0b000 D_CMUSETP1GM=0b000 D_CMUSETP2AGM=0b000 D_CMUSETZGM=0b000
    D_SETIRPOLY_AUX=0b01 D_SETICONST_AUX=0b01 D_SETIRPOLY_CH=0b01 D_SETICONST_CH=0b10 D_SETPLLRC=0d1
    D_RG_EN=0b0 D_RG_SET=0b00 D_REQ_ISET=0b011 D_PD_ISET=0b11";
/// Each of these begins with `CH0_` or `CH1_`.
const CHANNEL: &str = "PROTOCOL=10BSER UC_MODE=0b1 ENC_BYPASS=0b1 DEC_BYPASS=0b1 ENABLE_CG_ALIGN=0b1
    UDF_COMMA_MASK=0x3ff UDF_COMMA_A=0x283 UDF_COMMA_B=0x17C CTC_BYPASS=0b1 MIN_IPG_CNT=0b11
    MATCH_2_ENABLE=0b0 MATCH_4_ENABLE=0b0 CC_MATCH_1=0x000 CC_MATCH_2=0x000 CC_MATCH_3=0x000
    CC_MATCH_4=0x000 xPWDNB=0b1 REQ_EN=0b0 RX_RATE_SEL=0d10 RTERM_xX=0d19 RXIN_CM=0b11 RXTERM_CM=0b11
    RLOS_SEL=0b1 RX_LOS_EN=0b1 RX_LOS_LVL=0b100 RX_LOS_CEQ=0b11 CDR_MAX_RATE=5.0 xX_GEAR_MODE=0b1
    FF_xX_H_CLK_EN=0b1 FF_xX_F_CLK_DIS=0b1 SEL_SD_RX_CLK=0b1 AUTO_FACQ_EN=0b1 AUTO_CALIB_EN=0b1
    PDEN_SEL=0b1 DCOATDCFG=0b00 DCOATDDLY=0b00 DCOBYPSATD=0b1 DCOCALDIV=0b000 DCOCTLGI=0b011
    DCODISBDAVOID=0b0 DCOFLTDAC=0b00 DCOFTNRG=0b001 DCOIOSTUNE=0b010 DCOITUNE=0b00 DCOITUNE4LSB=0b010
    DCOIUPDNX2=0b1 DCONUOFLSB=0b100 DCOSCALEI=0b01 DCOSTARTVAL=0b010 DCOSTEP=0b11 TXAMPLITUDE=0d1000
    TDRV_SLICE1_CUR=0b000 TDRV_SLICE1_SEL=0b00";
const CHANNEL_OUTPUTS: &str = "HDOUTP HDOUTN FF_xX_PCLK FFS_RLOL FFS_RLOS";

/// Every step lasts at least 1,024 cycles of 100 MHz.
const STEP_MICROSECONDS: usize = 11;

// Controls.
const SERDES_RESET: usize = 0;
const LANE_RESET: usize = 1;
const DUAL_RESET: usize = 2;
// Conditions. The sender has only the first.
const PLL_LOCKED: usize = 0;
const SIGNAL: usize = 1;
const CDR_LOCKED: usize = 2;

const TX_STEPS: [Step; 4] = [
    Step::new("reset the dual", &[DUAL_RESET, SERDES_RESET, LANE_RESET]).until(
        &[],
        STEP_MICROSECONDS,
        0,
    ),
    Step::new("reset the PLL", &[SERDES_RESET, LANE_RESET]).until(&[], STEP_MICROSECONDS, 0),
    Step::new("wait for the PLL", &[LANE_RESET]).until(&[PLL_LOCKED], STEP_MICROSECONDS, 1),
    Step::new("ready", &[]),
];
const RX_STEPS: [Step; 3] = [
    Step::new(
        "reset, until the sender is ready and there is a signal",
        &[SERDES_RESET, LANE_RESET],
    )
    .until(&[PLL_LOCKED, SIGNAL], STEP_MICROSECONDS, 0),
    Step::new("wait for the CDR", &[LANE_RESET]).until(&[CDR_LOCKED], STEP_MICROSECONDS, 0),
    Step::new("ready", &[]),
];

pub fn add(library: &mut Library, sheet: &mut Sheet, wanted: &Wanted) -> Result<Added> {
    let settings: &Transceivers = wanted.settings;
    let mut references: BTreeMap<&Name, Tap> = BTreeMap::new();
    for reference in &settings.references {
        let (name, [p, n]) = sheet.reference(reference, None);
        let mut input: BlackBox = BlackBox::new("EXTREFB", &[("REFCLKO", 1)]);
        set(&mut input, "REFCK_PWDNB=0b1 REFCK_RTERM=0b0");
        locate(
            &mut input,
            reference
                .site
                .as_deref()
                .expect("the board file was checked"),
        );
        sheet.top.add_black_box(&name, input);
        sheet
            .top
            .connect(&name, &[("REFCLKP", &p), ("REFCLKN", &n)]);
        references.insert(&reference.group, sheet.top.tap(&format!("{name}.REFCLKO")));
    }

    let half_of = |lane: &Lane| lane.half(Kind::Dcua).expect("the board file was checked");
    let mut duals: BTreeMap<String, (Vec<usize>, &Name)> = BTreeMap::new();
    for lane in &settings.lanes {
        let (site, channel) = half_of(lane);
        duals
            .entry(site)
            .or_insert((Vec::new(), &lane.group))
            .0
            .push(channel);
    }
    for (site, (channels, group)) in &duals {
        let name: String = site.to_lowercase();
        sheet
            .top
            .add(&name, &dual(library, settings, site, channels)?);
        sheet
            .top
            .drive(&format!("{name}.reference"), &references[group]);
    }
    let mut lanes: Vec<String> = Vec::new();
    for (index, lane) in settings.lanes.iter().enumerate() {
        let (site, channel) = half_of(lane);
        let name: String = site.to_lowercase();
        lanes.push(format!("{name}.ch{channel}_"));
        sheet.serial_pads(&format!("link{index}"), lane, &lanes[index]);
        let source = |way: &str| format!("u_{name}/u_gt/CH{channel}_FF_{way}_PCLK");
        sheet.clock(
            &format!("link{index}_rx_clk"),
            wanted.word_mhz,
            &source("RX"),
        );
        if index == 0 {
            sheet.clock("word_clk", wanted.word_mhz, &source("TX"));
        }
    }
    let first: String = half_of(&settings.lanes[0]).0.to_lowercase();
    Ok(Added {
        word_clk: sheet
            .top
            .name_wire(&format!("{}tx_clk", lanes[0]), "word_clk"),
        is_steady: sheet.top.tap(&format!("{first}.is_steady")),
        wrappers: duals.keys().map(|site| site.to_lowercase()).collect(),
        lanes,
    })
}

fn locate(primitive: &mut BlackBox, site: &str) {
    primitive
        .attributes
        .push(("LOC".into(), format!("\"{site}\"")));
}

fn prefixed(channel: usize, table: &str) -> String {
    let entries = table.split_whitespace();
    entries
        .map(|entry| format!("CH{channel}_{entry} "))
        .collect()
}

/// The one-bit ports of a word, first bit first. Two after each symbol are not used.
fn data_ports(channel: usize, way: &str) -> impl Iterator<Item = String> {
    (0..10)
        .chain(12..22)
        .map(move |bit| format!("CH{channel}_FF_{way}_D_{bit}"))
}

/// Slice 0 gives up to 8 steps of 0.1 mA, and each of slices 2 to 5 up to 4 steps of 0.8 mA.
fn driver(milliamps: usize) -> String {
    let (coarse, fine) = (milliamps * 10 / 8, milliamps * 10 % 8);
    let slice = |number: usize, steps: usize, digits: usize| {
        let (current, source) = (steps.saturating_sub(1), steps.min(1));
        format!(
            "TDRV_SLICE{number}_CUR=0b{current:0digits$b} TDRV_SLICE{number}_SEL=0b{source:02b} "
        )
    };
    let wide = (0..4).map(|index| slice(2 + index, coarse.saturating_sub(4 * index).min(4), 2));
    wide.chain([slice(0, fine, 3)]).collect()
}

fn dcua(settings: &Transceivers, site: &str, channels: &[usize]) -> BlackBox {
    let mode: &str = match settings.pll.multiplier {
        8 => "0b011",
        10 => "0b001",
        16 => "0b010",
        20 => "0b000",
        _ => "0b100",
    };
    let divider: &str = ["0b000", "0b010", "0b100"][settings.pll.output_divider / 2];
    let outputs: String = channels
        .iter()
        .map(|&it| prefixed(it, CHANNEL_OUTPUTS))
        .collect();
    let mut gt: BlackBox = primitive("DCUA", &(outputs + "D_FFS_PLOL"));
    locate(&mut gt, site);
    set(&mut gt, DUAL);
    set_all(&mut gt, "D_REFCK_MODE", mode);
    set_all(&mut gt, "D_TX_VCO_CK_DIV", divider);
    for &channel in channels {
        set(
            &mut gt,
            &prefixed(channel, &format!("{CHANNEL} {}", driver(settings.swing))),
        );
        set_all(&mut gt, &format!("CH{channel}_RX_DCO_CK_DIV"), divider);
        gt.outputs
            .extend(data_ports(channel, "RX").map(|port| (port, 1)));
        for way in ["TX", "RX"] {
            let clock: String = format!("CH{channel}_FF_{way}I_CLK");
            gt.clocked
                .extend(data_ports(channel, way).map(|port| (port, clock.clone())));
        }
    }
    gt
}

fn dual(
    library: &mut Library,
    settings: &Transceivers,
    site: &str,
    channels: &[usize],
) -> Result<Part> {
    let summary: &str = "An ECP5 dual that only serialises, with its resets. Bit 0 goes first.";
    let mut dual: Wrapper = Wrapper::new(library, "dcua_dual", summary);
    dual.it.add_black_box("gt", dcua(settings, site, channels));
    let (reference, word_clk) = (
        dual.it.input("reference", 1),
        dual.common.word_clk().clone(),
    );
    let locked: Tap = dual.it.tap("gt.D_FFS_PLOL").inverted();
    let tx: Tap = dual.sequence("tx_sequence", &TX_STEPS, &[locked], None)?;
    let is_steady: Tap = tx.bit(LANE_RESET).inverted();
    dual.it.output("is_steady", &is_steady);
    tie(&mut dual.it, "D_FFC_MACROPDB", true);
    let inputs = [
        ("D_REFCLKI", &reference),
        ("D_FFC_MACRO_RST D_FFC_DUAL_RST", &tx.bit(DUAL_RESET)),
        ("D_FFC_TRST", &tx.bit(SERDES_RESET)),
    ];
    feed(&mut dual.it, &inputs);

    for &channel in channels {
        let (port, pin) = (
            |it: &str| format!("ch{channel}_{it}"),
            |it: &str| format!("gt.CH{channel}_{it}"),
        );
        let [silent, unlocked, tx_clk, rx_clk] =
            ["FFS_RLOS", "FFS_RLOL", "FF_TX_PCLK", "FF_RX_PCLK"].map(|it| dual.it.tap(&pin(it)));
        let rx_align: Tap = dual.it.input(&port("rx_align"), 1);
        let conditions = [is_steady.clone(), silent.inverted(), unlocked.inverted()];
        let rx: Tap = dual.sequence(
            &port("rx_sequence"),
            &RX_STEPS,
            &conditions,
            Some(&rx_align),
        )?;
        tie(&mut dual.it, &prefixed(channel, "FFC_xXPWDNB"), true);
        tie(&mut dual.it, &prefixed(channel, "FFC_SIGNAL_DETECT"), false);
        for (name, value) in [
            ("RX_REFCLK", &reference),
            ("FF_TXI_CLK", &word_clk),
            ("FF_RXI_CLK", &rx_clk),
            ("FFC_LANE_TX_RST", &tx.bit(LANE_RESET)),
            ("FFC_RRST", &rx.bit(SERDES_RESET)),
            ("FFC_LANE_RX_RST", &rx.bit(LANE_RESET)),
        ] {
            dual.it.drive(&pin(name), value);
        }
        let sent: Tap = dual.it.input(&port("tx_raw"), 20);
        for (bit, name) in data_ports(channel, "TX").enumerate() {
            dual.it.drive(&format!("gt.{name}"), &sent.bit(bit));
        }
        let heard = data_ports(channel, "RX").map(|name| dual.it.tap(&format!("gt.{name}")));
        let heard: Tap = Tap::join(heard);
        dual.it.output(&port("rx_raw"), &heard);
        dual.it.output(&port("rx_lost"), &rx.bit(LANE_RESET));
        dual.it.output(&port("tx_clk"), &tx_clk);
        dual.it.output(&port("rx_clk"), &rx_clk);
        let pads: [String; 4] = ["HDINP", "HDINN", "HDOUTP", "HDOUTN"].map(pin);
        dual.serial_pads(&port(""), pads.each_ref().map(String::as_str));
    }
    dual.finish()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_default_swing_is_the_published_set_of_slices() {
        let expected = "TDRV_SLICE2_CUR=0b11 TDRV_SLICE2_SEL=0b01 TDRV_SLICE3_CUR=0b10 TDRV_SLICE3_SEL=0b01 \
            TDRV_SLICE4_CUR=0b00 TDRV_SLICE4_SEL=0b00 TDRV_SLICE5_CUR=0b00 TDRV_SLICE5_SEL=0b00 \
            TDRV_SLICE0_CUR=0b011 TDRV_SLICE0_SEL=0b01 ";
        assert_eq!(super::driver(6), expected);
    }
}

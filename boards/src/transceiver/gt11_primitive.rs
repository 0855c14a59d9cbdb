//! The GT11's attributes and fixed inputs. Every one is set, since its defaults do not work.
//!
//! The values are those of two published designs: SLAC's PGP for 2 bytes at 3.125 Gb/s, and
//! Xilinx's Aurora core for 4 bytes, for commas and for clock correction.

use linkloom_catalogue::Pll;
use linkloom_plan::{Loopback, Transceivers};
use linkloom_verilog::assembly::{Assembly, BlackBox, Tap};

use super::primitive::{feed, primitive, set, set_all, tie};

const OUTPUTS: &str = "TX1P TX1N xXLOCK xXBUFERR TXOUTCLK1 RXREALIGN RXDATA:64 RXCHARISK:8
    RXDISPERR:8 RXNOTINTABLE:8 COMBUSOUT:16";
const LOW: &str = "REFCLK1 REFCLK2 GREFCLK xXUSRCLK xXSYNC xXPOLARITY POWERDOWN TXINHIBIT TXENOOB
    RXSLIDE ENCHANSYNC ENMCOMMAALIGN ENPCOMMAALIGN DCLK DEN DWE DADDR:8 DI:16 CHBONDI:5
    TXENC64B66BUSE TXSCRAM64B66BUSE TXGEARBOX64B66BUSE RXDEC64B66BUSE RXDESCRAM64B66BUSE
    RXBLOCKSYNC64B66BUSE RXIGNOREBTF xXCRCCLK xXCRCINTCLK xXCRCDATAVALID xXCRCINIT xXCRCPD xXCRCRESET
    xXCRCDATAWIDTH:3 xXCRCIN:64 TXBYPASS8B10B:8 TXCHARDISPMODE:8 TXCHARDISPVAL:8 TXCHARISK:8";
const HIGH: &str = "TXENC8B10BUSE RXDEC8B10BUSE RXCOMMADETUSE xXCLKSTABLE xXINTDATAWIDTH:2";

const TRUE: &str = "TXCLK0_FORCE_PMACLK PCOMMA_DETECT MCOMMA_DETECT DEC_PCOMMA_DETECT
    DEC_MCOMMA_DETECT CLK_CORRECT_USE CLK_COR_8B10B_DE xX_BUFFER_USE TXHIGHSIGNALEN TXPRE_TAP_PD
    TXAREFBIASSEL PMACLKENABLE PMACOREPWRENABLE RXPDDTST VCO_CTRL_ENABLE RXVCO_CTRL_ENABLE
    xXCRCSAMECLOCK POWER_ENABLE";
const FALSE: &str = "TXPOST_TAP_PD COMMA32 DEC_VALID_COMMA_ONLY PCS_BIT_SLIP PMA_BIT_SLIP
    CLK_COR_SEQ_2_USE CLK_COR_SEQ_DROP CCCB_ARBITRATOR_DISABLE CHAN_BOND_ONE_SHOT CHAN_BOND_SEQ_2_USE
    TXOUTCLK1_USE_SYNC RXRECCLK1_USE_SYNC TXPHASESEL DIGRX_SYNC_MODE ENABLE_DCDR RXBY_32 RXDIGRESET
    RXDIGRX SAMPLE_8X OPPOSITE_SELECT REPEATER BANDGAPSEL BIASRESSEL RXACTST RXAFETST RXCPTST
    xXCRCCLOCKDOUBLE xXCRCENABLE xXCRCINVERTGEN xXPD xXAPD RXAFEPD RXLKAPD RXRCPPD RXRPDPD RXRSDPD
    TXDIGPD TXLVLSHFTPD RXDCCOUPLE RXLB TXSLEWRATE";
const EMPTY_SEQUENCES: &str = "CLK_COR_SEQ_2_1 CLK_COR_SEQ_2_2 CLK_COR_SEQ_2_3 CLK_COR_SEQ_2_4
    CHAN_BOND_SEQ_1_1 CHAN_BOND_SEQ_1_2 CHAN_BOND_SEQ_1_3 CHAN_BOND_SEQ_1_4
    CHAN_BOND_SEQ_2_1 CHAN_BOND_SEQ_2_2 CHAN_BOND_SEQ_2_3 CHAN_BOND_SEQ_2_4";
const COMPENSATION: &str = "CLK_COR_SEQ_1_1 CLK_COR_SEQ_1_2 CLK_COR_SEQ_1_3 CLK_COR_SEQ_1_4";
const ATTRIBUTES: &str = "xXDATA_SEL=2'b00 RXCDRLOS=6'b000000 RXAFEEQ=9'b000000000
    PMAVBGCTRL=5'b00000 RXFECONTROL1=2'b00 RXFECONTROL2=3'b000 RXLKADJ=5'b00000 CYCLE_LIMIT_SEL=2'b00
    RXCYCLE_LIMIT_SEL=2'b00 LOOPCAL_WAIT=2'b00 RXLOOPCAL_WAIT=2'b00 SLOWDOWN_CAL=2'b00
    RXSLOWDOWN_CAL=2'b00 TXCLKMODE=4'b0100 RXCLKMODE=6'b000011 RXUSRDIVISOR=1
    COMMA_10B_MASK=10'h3FF PCOMMA_32B_VALUE=32'h00000283 MCOMMA_32B_VALUE=32'h0000017C
    CLK_COR_MIN_LAT=36 CLK_COR_MAX_LAT=48 CLK_COR_SEQ_2_MASK=4'b1111 CHAN_BOND_MODE=NONE
    CHAN_BOND_LIMIT=16 CHAN_BOND_SEQ_LEN=1 CHAN_BOND_SEQ_1_MASK=4'b1110 CHAN_BOND_SEQ_2_MASK=4'b1111
    SH_CNT_MAX=64 SH_INVALID_CNT_MAX=16 VCODAC_INIT=10'b0000101001 RXVCODAC_INIT=10'b0000101001
    TXLOOPFILT=4'b1101 RXLOOPFILT=4'b1111 xXCTRL1=10'h200 RXRCPADJ=3'b011 RXRIBADJ=2'b11
    RXCMADJ=2'b01 RXFETUNE=2'b01 FDET_HYS_CAL=3'b010 FDET_HYS_SEL=3'b100 FDET_LCK_CAL=3'b101
    FDET_LCK_SEL=3'b001 RXFDET_HYS_CAL=3'b010 RXFDET_HYS_SEL=3'b100 RXFDET_LCK_CAL=3'b101
    RXFDET_LCK_SEL=3'b001 TXDAT_PRDRV_DAC=3'b111 TXPOST_PRDRV_DAC=3'b111 TXPRE_PRDRV_DAC=3'b111
    TXPRE_TAP_DAC=5'b00001 TXTERMTRIM=4'b1100 IREFBIASMODE=2'b11 VREFBIASMODE=2'b11
    PMAIREFTRIM=4'b0111 PMAVREFTRIM=4'b0111 xXCRCINITVAL=32'hFFFFFFFF DCDR_FILTER=3'b010
    RXEQ=64'h4000FF0303030101";

const TWO_BYTES: &str = "xX_CLOCK_DIVIDER=2'b01 xXASYNCDIVIDE=2'b01 RXCLK0_FORCE_PMACLK=TRUE
    DIGRX_FWDCLK=2'b01 ALIGN_COMMA_WORD=2 CLK_COR_SEQ_LEN=2 CLK_COR_SEQ_1_MASK=4'b1100";
const FOUR_BYTES: &str = "xX_CLOCK_DIVIDER=2'b00 xXASYNCDIVIDE=2'b10 RXCLK0_FORCE_PMACLK=FALSE
    DIGRX_FWDCLK=2'b00 ALIGN_COMMA_WORD=4 CLK_COR_SEQ_LEN=4 CLK_COR_SEQ_1_MASK=4'b0000";
const SLOW_REFERENCE: &str = "xXFDCAL_CLOCK_DIVIDE=NONE xXCPSEL=TRUE";
const FAST_REFERENCE: &str = "xXFDCAL_CLOCK_DIVIDE=TWO xXCPSEL=FALSE";

/// How one half of a tile is set up.
#[derive(Clone, Copy)]
pub struct Half<'a> {
    pub settings: &'a Transceivers,
    /// "A" or "B".
    pub mode: &'a str,
    /// The input that has the reference.
    pub reference: &'a str,
    pub pll: Pll,
    pub is_idle: bool,
}

/// Adds the instance `gt`, with all but its resets, data, pads and reference connected.
pub fn add(assembly: &mut Assembly, half: Half, word_clk: &Tap) {
    let Half { settings, pll, .. } = half;
    let mut gt: BlackBox = primitive("GT11", OUTPUTS);
    set(&mut gt, ATTRIBUTES);
    set_all(&mut gt, TRUE, "TRUE");
    set_all(&mut gt, FALSE, "FALSE");
    set_all(&mut gt, EMPTY_SEQUENCES, "11'b00000000000");
    set_all(&mut gt, COMPENSATION, "11'b00111110111");
    set(
        &mut gt,
        if settings.bytes == 2 {
            TWO_BYTES
        } else {
            FOUR_BYTES
        },
    );
    set(
        &mut gt,
        if pll.multiplier > 10 {
            SLOW_REFERENCE
        } else {
            FAST_REFERENCE
        },
    );
    set_all(&mut gt, "GT11_MODE", half.mode);
    set_all(&mut gt, "TXABPMACLKSEL RXPMACLKSEL", half.reference);
    set_all(&mut gt, "xXPLLNDIVSEL", &pll.multiplier.to_string());
    set_all(&mut gt, "xXOUTDIV2SEL", &pll.output_divider.to_string());
    gt.set("TXDAT_TAP_DAC", format!("5'b{:05b}", settings.swing));
    gt.set("TXPOST_TAP_DAC", format!("5'b{:05b}", settings.preemphasis));
    if half.is_idle {
        // With serial loopback, this is the state in which Xilinx's calibration block keeps a
        // receiver that has no signal.
        set(&mut gt, "RXDIGRX=TRUE");
    }
    gt.clock("TXUSRCLK2", &["TXDATA", "TXCHARISK", "TXRESET", "TXBUFERR"]);
    gt.clock(
        "RXUSRCLK2",
        &["RXDATA", "RXRESET", "RXBUFERR", "RXPOLARITY"],
    );
    assembly.add_black_box("gt", gt);

    tie(assembly, LOW, false);
    tie(assembly, HIGH, true);
    let loopback: u8 = match settings.loopback {
        _ if half.is_idle => 0b11,
        Loopback::Off => 0b00,
        Loopback::Parallel => 0b01,
        Loopback::Serial => 0b11,
    };
    // With 2 bytes, the primitive divides USRCLK2 by itself.
    let clocks: &str = if settings.bytes == 2 {
        "xXUSRCLK2"
    } else {
        "xXUSRCLK xXUSRCLK2"
    };
    let inputs = [
        (clocks, word_clk),
        ("xXDATAWIDTH", &Tap::constant(2, settings.bytes / 2)),
        ("LOOPBACK", &Tap::constant(2, loopback)),
    ];
    feed(assembly, &inputs);
}

// The body of a stand-in for channel 0 of a DCUA that only serialises. Bit 0 goes first.
localparam MULTIPLIER = D_REFCK_MODE == "0b100" ? 25 : D_REFCK_MODE == "0b000" ? 20 :
    D_REFCK_MODE == "0b010" ? 16 : D_REFCK_MODE == "0b001" ? 10 : 8;
localparam DIVIDER = D_TX_VCO_CK_DIV == "0b000" ? 1 : D_TX_VCO_CK_DIV == "0b010" ? 2 : 4;
// Each step of the reset lasts at least 1,024 cycles of 100 MHz.
localparam real STEP_PS = 10.24e6;

real ui;
wire locked, dual_over, tx_over, rx_over, tx_enable, rx_enable, has_signal;
reset_rule #(STEP_PS) dual_rule (D_FFC_MACRO_RST && D_FFC_DUAL_RST, D_FFC_MACROPDB, dual_over);
reset_rule #(0, STEP_PS) pll_rule (D_FFC_TRST, dual_over, tx_over);
line_pll #(1.0 * MULTIPLIER / DIVIDER) pll (D_REFCLKI, !tx_over, locked, ui, CH0_FF_TX_PCLK);
assign D_FFS_PLOL = !locked;
reset_rule #(0, STEP_PS) tx_rule (CH0_FFC_LANE_TX_RST, locked, tx_enable);
reset_rule #(0, STEP_PS) cdr_rule (CH0_FFC_RRST, locked, rx_over);
activity signal (CH0_HDINP, has_signal);
assign CH0_FFS_RLOS = !has_signal;
assign #(0, 2e6) CH0_FFS_RLOL = !(rx_over && has_signal);
reset_rule #(0, STEP_PS) rx_rule (CH0_FFC_LANE_RX_RST, !CH0_FFS_RLOL, rx_enable);

wire [19:0] word;
wire [19:0] sent = {
    CH0_FF_TX_D_21, CH0_FF_TX_D_20, CH0_FF_TX_D_19, CH0_FF_TX_D_18, CH0_FF_TX_D_17,
    CH0_FF_TX_D_16, CH0_FF_TX_D_15, CH0_FF_TX_D_14, CH0_FF_TX_D_13, CH0_FF_TX_D_12,
    CH0_FF_TX_D_9, CH0_FF_TX_D_8, CH0_FF_TX_D_7, CH0_FF_TX_D_6, CH0_FF_TX_D_5,
    CH0_FF_TX_D_4, CH0_FF_TX_D_3, CH0_FF_TX_D_2, CH0_FF_TX_D_1, CH0_FF_TX_D_0
};
reg [19:0] shown = 0;
always @(posedge CH0_FF_RXI_CLK) shown <= rx_enable ? word : 0;
assign {
    CH0_FF_RX_D_21, CH0_FF_RX_D_20, CH0_FF_RX_D_19, CH0_FF_RX_D_18, CH0_FF_RX_D_17,
    CH0_FF_RX_D_16, CH0_FF_RX_D_15, CH0_FF_RX_D_14, CH0_FF_RX_D_13, CH0_FF_RX_D_12,
    CH0_FF_RX_D_9, CH0_FF_RX_D_8, CH0_FF_RX_D_7, CH0_FF_RX_D_6, CH0_FF_RX_D_5,
    CH0_FF_RX_D_4, CH0_FF_RX_D_3, CH0_FF_RX_D_2, CH0_FF_RX_D_1, CH0_FF_RX_D_0
} = shown;
serialiser out (CH0_FF_TXI_CLK, tx_enable && CH0_FFC_TXPWDNB, ui, sent, CH0_HDOUTP);
assign CH0_HDOUTN = !CH0_HDOUTP;
deserialiser in (CH0_HDINP, rx_over && CH0_FFC_RXPWDNB, ui, 1'b0, CH0_FFC_SIGNAL_DETECT, CH0_FF_RX_PCLK, word, );

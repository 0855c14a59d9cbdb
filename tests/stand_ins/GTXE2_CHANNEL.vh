// The body of a stand-in for GTXE2_CHANNEL on its CPLL. The low byte goes first.
localparam BYTES = TX_DATA_WIDTH / 10;
real ui;
wire word_clk, pll_reset_over, tx_reset_over, rx_reset_over, clocked;
reset_rule #(10e3) pll_rule (CPLLRESET, 1'b1, pll_reset_over);
line_pll #(2.0 * CPLL_FBDIV * CPLL_FBDIV_45 / CPLL_REFCLK_DIV / TXOUT_DIV, 10 * BYTES) pll (
    CPLLREFCLKSEL == 3'b001 && GTREFCLK0, !pll_reset_over, CPLLLOCK, ui, word_clk
);
assign TXOUTCLK = word_clk && tx_reset_over && TXOUTCLKSEL == 3'b010;

// The resets end after the PLL has locked, and USERRDY rises only once the user clock runs.
reset_rule #(10e3) tx_rule (GTTXRESET, CPLLLOCK, tx_reset_over);
reset_rule #(10e3) rx_rule (GTRXRESET, CPLLLOCK, rx_reset_over);
activity user_clock (TXUSRCLK2, clocked);
always @(posedge GTTXRESET or posedge GTRXRESET)
    if ($realtime < 500e3) $fatal(1, "%m: reset within 500 ns of configuration");
always @(posedge TXUSERRDY) if (!clocked) $fatal(1, "%m: TXUSERRDY rose with no user clock");
assign #(1e6, 0) TXRESETDONE = tx_reset_over && TXUSERRDY;
assign #(2e6, 0) RXRESETDONE = rx_reset_over && RXUSERRDY;

wire line;
wire heard = LOOPBACK ? line : GTXRXP;
assign {GTXTXP, GTXTXN, TXBUFSTATUS} = {line, !line, 2'b00};
if (CLK_CORRECT_USE == "TRUE") begin : coded
    coded_lane #(BYTES, CLK_COR_SEQ_1_1[8:0], CLK_COR_SEQ_LEN) lane (
        .ui(ui), .tx_clk(TXUSRCLK2), .tx_enable(TXRESETDONE && TX8B10BEN), .tx_line(line),
        .tx_data(TXDATA[8*BYTES-1:0]), .tx_k(TXCHARISK[BYTES-1:0]),
        .rx_line(heard), .rx_clk(RXUSRCLK2), .rx_enable(RXRESETDONE && RX8B10BEN), .invert(RXPOLARITY),
        .align(RXCOMMADETEN && RXMCOMMAALIGNEN && RXPCOMMAALIGNEN), .recovered_clk(RXOUTCLK),
        .rx_data(RXDATA[8*BYTES-1:0]), .rx_k(RXCHARISK[BYTES-1:0]), .bad_code(RXNOTINTABLE[BYTES-1:0]),
        .bad_disparity(RXDISPERR[BYTES-1:0]), .realigned(RXBYTEREALIGN), .buffer_error(RXBUFSTATUS[2])
    );
end else begin : raw
    // A symbol's last two bits travel on its flags.
    wire [10*BYTES-1:0] sent, word;
    reg [10*BYTES-1:0] shown = 0;
    always @(posedge RXUSRCLK2) shown <= word;
    for (genvar n = 0; n < BYTES; n = n + 1) begin
        assign sent[10*n+:10] = {TXCHARDISPMODE[n], TXCHARDISPVAL[n], TXDATA[8*n+:8]};
        assign {RXDISPERR[n], RXCHARISK[n], RXDATA[8*n+:8]} = shown[10*n+:10];
    end
    serialiser #(10 * BYTES) out (TXUSRCLK2, TXRESETDONE && !TX8B10BEN, ui, sent, line);
    deserialiser #(10 * BYTES) in (heard, rx_reset_over && !RX8B10BEN, ui, RXPOLARITY, RXCOMMADETEN, RXOUTCLK, word, );
    assign RXBUFSTATUS = 0;
end

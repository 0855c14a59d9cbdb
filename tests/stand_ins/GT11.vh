// The body of a stand-in for GT11. The low byte goes first.
localparam BYTES = TX_CLOCK_DIVIDER == 2'b01 ? 2 : 4;
wire reference = TXABPMACLKSEL == "GREFCLK" ? GREFCLK : TXABPMACLKSEL == "REFCLK1" ? REFCLK1 : REFCLK2;
// An idle half is checked, but its line is not simulated.
localparam IS_IDLE = RXDIGRX == "TRUE";

real ui, period;
wire clocked, tx_pma_over, rx_pma_over, tx_enable, rx_enable;
period_meter meter (reference, period);
assign ui = period * TXOUTDIV2SEL / (2 * TXPLLNDIVSEL);
reset_rule #(50e3) tx_pma_rule (TXPMARESET, 1'b1, tx_pma_over);
reset_rule #(50e3) rx_pma_rule (RXPMARESET, 1'b1, rx_pma_over);
assign #(3e6, 0) TXLOCK = tx_pma_over && period > 0;
assign #(3e6, 0) RXLOCK = rx_pma_over && period > 0;
activity user_clock (TXUSRCLK2, clocked);
reset_rule #(50e3) tx_rule (TXRESET, TXLOCK && clocked, tx_enable);

if (IS_IDLE) begin : idle
    always @(posedge tx_enable) begin
        if (LOOPBACK !== 2'b11 || TXPOST_TAP_PD != "FALSE" || POWERDOWN !== 0 || TXINHIBIT !== 0)
            $fatal(1, "%m: an idle receiver hears nothing");
        if (TXABPMACLKSEL == "GREFCLK" && ui < 1000) $fatal(1, "%m: GREFCLK serves only to 1 Gb/s");
        $display("%m keeps running");
    end
    assign {TX1P, TX1N} = 2'b01;
end else begin : used
    // RXLOCK counts only after 16,384 cycles of the reference.
    reg is_trusted = 0;
    always begin : trusting
        wait (RXLOCK) #(16384 * period) is_trusted = 1;
        wait (!RXLOCK);
    end
    always @(negedge RXLOCK) begin
        disable trusting;
        is_trusted = 0;
    end
    reset_rule #(50e3) rx_rule (RXRESET, is_trusted && clocked, rx_enable);
    always @(posedge tx_enable)
        if (TXDATAWIDTH != BYTES / 2 || RXDATAWIDTH != BYTES / 2 || !TXENC8B10BUSE || !RXDEC8B10BUSE)
            $fatal(1, "%m: the ports' widths or coding are wrong");

    reg word_clk = 0;
    always wait (TXLOCK) #(ui * 5 * BYTES) word_clk = !word_clk;
    assign TXOUTCLK1 = word_clk;
    wire line;
    coded_lane #(BYTES, CLK_COR_SEQ_1_1[8:0], CLK_CORRECT_USE == "TRUE" ? CLK_COR_SEQ_LEN : 0) lane (
        .ui(ui), .tx_clk(TXUSRCLK2), .tx_enable(tx_enable), .tx_line(line),
        .tx_data(TXDATA[8*BYTES-1:0]), .tx_k(TXCHARISK[BYTES-1:0]),
        .rx_line(LOOPBACK ? line : RX1P), .rx_clk(RXUSRCLK2), .rx_enable(rx_enable), .invert(RXPOLARITY),
        .align(RXCOMMADETUSE && ENMCOMMAALIGN && ENPCOMMAALIGN), .recovered_clk(RXRECCLK1),
        .rx_data(RXDATA[8*BYTES-1:0]), .rx_k(RXCHARISK[BYTES-1:0]), .bad_code(RXNOTINTABLE[BYTES-1:0]),
        .bad_disparity(RXDISPERR[BYTES-1:0]), .realigned(RXREALIGN), .buffer_error(RXBUFERR)
    );
    assign {TX1P, TX1N, TXBUFERR} = {line, !line, 1'b0};
end

// The body of a stand-in for GT_CUSTOM with 2 bytes. The high byte goes first.
wire reference = REF_CLK_V_SEL ? (REFCLKSEL ? BREFCLK2 : BREFCLK) : (REFCLKSEL ? REFCLK2 : REFCLK);
real period, ui;
period_meter meter (reference, period);
assign ui = period / (SERDES_10B == "TRUE" ? 10 : 20);

// Lock takes about 10 us, and a reset ends only with the user clock running.
wire clocked, tx_enable, rx_enable;
activity user_clock (TXUSRCLK2, clocked);
reset_rule #(30e3, 10e6) tx_rule (TXRESET, clocked, tx_enable);
reset_rule #(30e3, 10e6) rx_rule (RXRESET, clocked, rx_enable);

wire line;
coded_lane #(2, CLK_COR_SEQ_1_1[8:0], CLK_CORRECT_USE == "TRUE" ? CLK_COR_SEQ_LEN : 0) lane (
    .ui(ui), .tx_clk(TXUSRCLK2), .tx_enable(tx_enable && !POWERDOWN), .tx_line(line),
    .tx_data({TXDATA[7:0], TXDATA[15:8]}), .tx_k({TXCHARISK[0], TXCHARISK[1]}),
    .rx_line(LOOPBACK ? line : RXP), .rx_clk(RXUSRCLK2), .rx_enable(rx_enable), .invert(RXPOLARITY),
    .align(ENMCOMMAALIGN && ENPCOMMAALIGN), .recovered_clk(RXRECCLK),
    .rx_data({RXDATA[7:0], RXDATA[15:8]}), .rx_k({RXCHARISK[0], RXCHARISK[1]}),
    .bad_code({RXNOTINTABLE[0], RXNOTINTABLE[1]}), .bad_disparity({RXDISPERR[0], RXDISPERR[1]}),
    .realigned(RXREALIGN), .buffer_error(RXBUFSTATUS[1])
);
assign {TXP, TXN, TXBUFERR, TXKERR} = {line, !line, 5'd0};

// What the stand-ins for all four transceivers share: a line that carries one bit at a time, real
// 8b/10b, and the rule that a broken requirement ends the simulation.
//
// These keep the byte order and reset rules that the vendors publish. They are not the vendors'
// models, and know nothing of the analogue settings.

`timescale 1ps / 1fs

// The period of a clock, once it has been seen twice.
module period_meter (input wire clk, output real period);
    real last = 0;
    integer edges = 0;
    initial while (edges < 3) begin
        @(posedge clk);
        if (edges == 2) period = $realtime - last;
        last = $realtime;
        edges = edges + 1;
    end
endmodule

// A PLL. It locks some time after its reset ends, and then gives a clock of BITS line bits.
module line_pll #(parameter real BITS_A_CYCLE = 20, parameter BITS = 20, parameter LOCK_PS = 3e6) (
    input wire reference, input wire reset, output reg locked = 0, output real ui, output reg word_clk = 0
);
    real period;
    period_meter meter (reference, period);
    assign ui = period / BITS_A_CYCLE;
    always begin : locking
        wait (reset === 0 && period > 0);
        #(LOCK_PS) locked = 1;
        forever #(ui * BITS / 2) word_clk = !word_clk;
    end
    always @(posedge reset) begin
        disable locking;
        locked = 0;
    end
endmodule

// Sends bit 0 first. A clock that is not the line's rate over BITS garbles the line.
module serialiser #(parameter BITS = 20) (
    input wire clk, input wire enable, input real ui, input wire [BITS-1:0] word, output reg line = 0
);
    integer i;
    reg last = 0;
    always @(posedge clk)
        if (enable === 1)
            for (i = 0; i < BITS; i = i + 1)
                if (word[i] !== last) begin
                    last = word[i];
                    line <= #((i + 1) * ui) last;
                end
endmodule

// Recovers bits from the time between transitions, and gathers them into words, bit 0 first. While
// `align` is high, a comma starts a word. `word_clk` moves only with the line, so it stops
// with it, and a run must be shorter than half a word.
module deserialiser #(parameter BITS = 20) (
    input wire line, input wire enable, input real ui, input wire invert, input wire align,
    output reg word_clk = 0, output reg [BITS-1:0] word = 0, output reg moved = 0
);
    real last = 0;
    integer run, held = 0;
    reg [BITS-1:0] window = 0;
    reg level = 0, has_moved = 0;
    always @(line) begin
        if (enable === 1) begin
            run = ($realtime - last) / ui;
            repeat (run > 40 ? 40 : run) begin
                window = {level ^ invert, window[BITS-1:1]};
                held = held + 1;
                if (align === 1 && held != 10 && (window[BITS-1-:10] == 10'h17c || window[BITS-1-:10] == 10'h283)) begin
                    held = 10;
                    has_moved = 1;
                end
                if (held == BITS / 2) word_clk = 0;
                if (held == BITS) begin
                    word <= window;
                    moved <= has_moved;
                    word_clk = 1;
                    held = 0;
                    has_moved = 0;
                end
            end
        end
        last = $realtime;
        level = line;
    end
endmodule

// A transceiver's 8b/10b and clock correction, around its serialiser. Symbol 0 is lowest, and first.
module coded_lane #(parameter BYTES = 2, parameter [8:0] SKIP = 0, parameter SKIP_LENGTH = 0) (
    input real ui, input wire tx_clk, input wire tx_enable, input wire [8*BYTES-1:0] tx_data,
    input wire [BYTES-1:0] tx_k, output wire tx_line,
    input wire rx_line, input wire rx_clk, input wire rx_enable, input wire invert, input wire align,
    output wire recovered_clk, output reg [8*BYTES-1:0] rx_data = 0, output reg [BYTES-1:0] rx_k = 0,
    output reg [BYTES-1:0] bad_code = 0, output reg [BYTES-1:0] bad_disparity = 0,
    output reg realigned = 0, output reg buffer_error = 0
);
    // By {disparity, k, byte}: {disparity after, code group}.
    reg [10:0] encoded [0:1023];
    // By {disparity, code group}: {disparity after, bad code, bad disparity, k, byte}.
    reg [11:0] decoded [0:2047];
    initial begin
        $readmemh("encoded.hex", encoded);
        $readmemh("decoded.hex", decoded);
    end

    integer t;
    reg tx_disparity = 0;
    reg [10*BYTES-1:0] groups, sent = 0;
    always @(posedge tx_clk) if (tx_enable === 1) begin
        if (^{tx_data, tx_k} === 1'bx) $fatal(1, "%m: unknown symbols to send");
        for (t = 0; t < BYTES; t = t + 1)
            {tx_disparity, groups[10*t+:10]} = encoded[{tx_disparity, tx_k[t], tx_data[8*t+:8]}];
        sent <= groups;
    end
    serialiser #(10 * BYTES) out (tx_clk, tx_enable, ui, sent, tx_line);

    wire [10*BYTES-1:0] heard;
    wire moved;
    deserialiser #(10 * BYTES) in (rx_line, rx_enable, ui, invert, align, recovered_clk, heard, moved);

    // Without clock correction, this buffer overflows within the time of a test.
    localparam CENTRE = 6, SLACK = 4;
    reg [11*BYTES:0] buffer [0:31];
    reg [11*BYTES:0] entry, shown;
    reg rx_disparity = 0, is_running = 0, is_spare;
    integer r, s, written = 0, read = 0;
    always @(negedge recovered_clk) begin
        for (r = 0; r < BYTES; r = r + 1)
            {rx_disparity, entry[11*r+:11]} = decoded[{rx_disparity, heard[10*r+:10]}];
        entry[11*BYTES] = moved;
        buffer[written % 32] = entry;
        written = written + 1;
    end
    always @(posedge rx_clk) begin
        if (rx_enable !== 1) {read, is_running, buffer_error} = {written, 2'b00};
        if (written - read >= CENTRE) is_running = 1;
        if (is_running && (written - read > CENTRE + SLACK || written - read < CENTRE - SLACK)) begin
            {read, is_running, buffer_error} = {written, 2'b01};
        end
        shown = is_running ? buffer[read % 32] : {1'b0, {BYTES{11'h400}}};
        is_spare = SKIP_LENGTH == BYTES && shown == {1'b0, {BYTES{2'b00, SKIP}}};
        if (is_running && !(is_spare && written - read < CENTRE)) read = read + 1;
        if (is_spare && written - read > CENTRE && buffer[read % 32] == shown) read = read + 1;
        for (s = 0; s < BYTES; s = s + 1)
            {bad_code[s], bad_disparity[s], rx_k[s], rx_data[8*s+:8]} <= shown[11*s+:11];
        realigned <= shown[11*BYTES];
    end
endmodule

// A reset must last LEAST_PS, and end only while `may_end` has been high for SETTLED_PS.
module reset_rule #(parameter real LEAST_PS = 0, parameter real SETTLED_PS = 0) (
    input wire reset, input wire may_end, output reg is_over = 0
);
    real began = 0, allowed = 0;
    reg has_begun = 0;
    always @(posedge may_end) allowed = $realtime;
    always begin
        wait (reset === 1);
        began = $realtime;
        is_over = 0;
        wait (reset === 0);
        // Wires settle at time 0, and a zero-length pulse is no reset.
        if ($realtime > began) begin
            if ($realtime - began < LEAST_PS) $fatal(1, "%m: the reset was too short");
            if (may_end !== 1 || $realtime - allowed < SETTLED_PS) $fatal(1, "%m: the reset ended too early");
            is_over = 1;
        end
    end
endmodule

// High while a clock has had an edge in the last 200 ns.
module activity (input wire clk, output reg is_running = 0);
    always begin
        @(posedge clk) is_running = 1;
        #100e3;
        fork : waiting
            @(posedge clk) disable waiting;
            #100e3 is_running = 0;
        join
    end
endmodule

module IBUFG (input wire I, output wire O);
    assign O = I;
endmodule

module BUFG (input wire I, output wire O);
    assign O = I;
endmodule

module IBUFGDS (input wire I, input wire IB, output wire O);
    assign O = I && !IB;
endmodule

// Two boards and a cable, seen only through their pins. `boards.vh` instantiates them as 0 and 1.
// The wires from 0 to 1 are swapped, and the references are 200 ppm apart.
`timescale 1ps / 1fs

module oscillator #(parameter real MHZ = 100) (output reg clk = 0);
    always #(0.5e6 / MHZ) clk = !clk;
endmodule

module bench;
    reg is_plugged = 0;
    reg [1:0] pressed = 0;
    wire [1:0] tx_p, tx_n, ok, error, up;
    wire [1:0] rx_p = {2{is_plugged}} & {tx_n[0], tx_p[1]};
    wire [1:0] rx_n = ~rx_p;
    `include "boards.vh"

    task expect_traffic(input string stage);
        fork : waiting
            wait (&{up, ok}) disable waiting;
            #400e6 $fatal(1, "no traffic %s: up %b, ok %b, error %b", stage, up, ok, error);
        join
        $display("%0.0f us: traffic %s", $realtime / 1e6, stage);
    endtask

    task expect_down(input string stage);
        #5e6 if (up !== 0) $fatal(1, "still up %s", stage);
    endtask

    initial begin
        #30e6 expect_down("with no cable");
        is_plugged = 1;
        expect_traffic("after configuration");
        // Long enough to need clock correction.
        if ($test$plusargs("long")) fork : holding
            #200e6 disable holding;
            wait (!(&up)) $fatal(1, "the link fell");
        join
        if (error !== 0) $fatal(1, "wrong data arrived");
        if ($test$plusargs("disturb")) begin
            is_plugged = 0;
            expect_down("after the cable was pulled");
            is_plugged = 1;
            expect_traffic("after the cable was put back");
            pressed[0] = 1;
            #15e6 expect_down("with a button held");
            pressed[0] = 0;
            expect_traffic("after the button");
        end
        $display("passed");
        $finish;
    end
endmodule

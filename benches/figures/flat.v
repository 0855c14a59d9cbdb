// One direction of a cable: 31 cycles of delay.
module flat_line(input clk, input [17:0] sent, output reg [17:0] heard);
    reg [17:0] words [0:31];
    reg [4:0] place = 0;
    always @(posedge clk) begin
        words[place] <= sent;
        heard <= words[5'(place + 2)];
        place <= place + 1;
    end
endmodule

// Always offers 256-byte frames to any of 64 nodes.
module flat_source(
    input clk, input rst, input [31:0] seed, input ready,
    output valid, output [15:0] data, output last, output reg [5:0] destination
);
    reg [31:0] random;
    reg [6:0] word;
    assign valid = !rst;
    assign data = random[31:16];
    assign last = &word;
    always @(posedge clk)
        if (rst) begin
            random <= seed * 32'h9e3779b9;
            word <= 0;
            destination <= seed[5:0];
        end else if (ready) begin
            random <= random * 1664525 + 1013904223;
            word <= word + 1;
            if (last) destination <= random[31:26];
        end
endmodule


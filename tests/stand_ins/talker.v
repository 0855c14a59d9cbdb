// A user's module. It sends frames of 8 words that count up, and checks those that arrive.
// `led_ok` needs 20 good frames since the link was last down.
`timescale 1ns / 1ps

module talker (
    input wire clk, rst, link_up,
`ifdef NODE
    input wire user_clk, user_rst, node_id, s_axis_tid,
    output wire m_axis_tdest, s_axis_tready,
`endif
    output wire [8*`BYTES-1:0] m_axis_tdata,
    output wire [`BYTES-1:0] m_axis_tkeep,
    output wire m_axis_tvalid, m_axis_tlast,
    input wire m_axis_tready,
    input wire [8*`BYTES-1:0] s_axis_tdata,
    input wire [`BYTES-1:0] s_axis_tkeep,
    input wire s_axis_tvalid, s_axis_tlast, s_axis_tuser,
    output wire led_ok,
    output reg led_error = 0
);
`ifdef NODE
    wire clock = user_clk, reset = user_rst, is_stranger = s_axis_tid == node_id;
    assign {m_axis_tdest, s_axis_tready} = {!node_id, 1'b1};
`else
    wire clock = clk, reset = rst, is_stranger = 0;
`endif
    // No two bytes of a frame are equal.
    function [8*`BYTES-1:0] word(input [2:0] place);
        word = 32'hc3824100 + place * 32'h01010101;
    endfunction

    reg [2:0] sent = 0, heard = 0;
    reg is_wrong = 0;
    integer good = 0;
    wire differs = is_wrong || is_stranger || s_axis_tdata != word(heard) || s_axis_tlast != &heard;
    assign {m_axis_tdata, m_axis_tkeep} = {word(sent), {`BYTES{1'b1}}};
    assign {m_axis_tvalid, m_axis_tlast, led_ok} = {link_up, &sent, good >= 20};
    always @(posedge clock) begin
        if (m_axis_tvalid && m_axis_tready) sent <= sent + 1;
        if (s_axis_tvalid) begin
            {heard, is_wrong} <= s_axis_tlast ? 0 : {heard + 3'd1, differs};
            if (s_axis_tlast && !s_axis_tuser && differs) led_error <= 1;
            if (s_axis_tlast && !s_axis_tuser && !differs) good <= good + 1;
        end
        if (!link_up) good <= 0;
        if (reset) {sent, heard, is_wrong} <= 0;
    end
endmodule

//! Simulates generated Verilog in Verilator, with traffic and scoreboards.

//! Translates rust-hdl circuits to clean Verilog-2001.

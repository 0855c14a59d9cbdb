//! Remote memory, on the generated Verilog.

mod cluster;
mod command;
mod faults;
mod oracles;
mod ordering;
mod packets;
mod rig;

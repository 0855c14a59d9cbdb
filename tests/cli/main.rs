//! End-to-end tests through the real binary. One test program, because each takes a link step.

mod aurora;
mod bad_input;
mod board;
mod check;
mod cluster;
mod ctl;
mod generate;
mod htoe;
mod init;
mod network;
mod processor;
mod sandbox;
mod sim;
mod sweep;
mod synth;
mod testers;

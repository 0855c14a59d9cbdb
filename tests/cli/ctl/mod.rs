//! `linkloom ctl` against `linkloom sim --serve`, over a pseudo-terminal.

mod cluster;
mod cores;
mod port;
mod rig;
mod services;
mod traffic;

//! The network's promise, shown on clusters of the generated node.

mod adaptive;
mod classes;
mod collectives;
mod command;
mod counter;
mod damage;
mod disturbance;
mod latency;
mod rig;
mod traffic;

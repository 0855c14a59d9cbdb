//! Clusters: their keys, their topologies, their routes and the proof.

mod counter;
mod keys;
mod proof;
mod rerouting;
mod support;
mod topologies;
mod trees;

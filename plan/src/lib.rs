//! Reads a linkloom design file into a validated design.

mod traffic;

pub use traffic::{MAX_FRAME_BYTES, Pattern, TraceFrame, Traffic};

//! Reads a linkloom design file into a validated design.

//! Finds and runs the external programs that linkloom drives.

//! The circuits of linkloom, in rust-hdl.

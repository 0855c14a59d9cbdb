// `#[hdl_gen]` accepts only loops over ranges and nested plain `if`s, and expands to pushes.
#![allow(
    clippy::needless_range_loop,
    clippy::collapsible_if,
    clippy::vec_init_then_push
)]

mod assembly;
mod faults;
mod meaning;
mod text;

use linkloom_verilog::dialect::Block;
use linkloom_verilog::{Options, Rtl, TranslateError, translate};

fn translated(block: &dyn Block) -> Result<Rtl, TranslateError> {
    translate(
        block,
        &Options {
            name: "dut",
            origin: "a test",
        },
    )
}

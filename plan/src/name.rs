//! The design's name, which becomes a Verilog module and the start of every file's name.

use crate::expect::{Checked, Refusal, text};
use crate::problem::quote;
use crate::raw::Value;

/// Leaves room for `__<block>.v` in a file name, and stays below the length at which Verilator
/// replaces a name with a hash.
const MAX_LENGTH: usize = 64;

/// Every core has these.
const COMMON_PORTS: [&str; 2] = ["clk", "rst"];

/// `is_port` says whether the chosen core has a port of a given name.
pub(crate) fn design_name(is_port: impl Fn(&str) -> bool) -> impl Fn(&Value) -> Checked<String> {
    move |value| {
        let name = text(value)?;
        let another = || format!("choose another, such as \"{name}_top\"");
        let (why, mend) = if !linkloom_keywords::is_plain_identifier(name) {
            let mend = "start with a letter, and use only ASCII letters, digits and `_`";
            ("it is not a plain Verilog identifier", mend.into())
        } else if name.len() > MAX_LENGTH {
            let mend = format!("use at most {MAX_LENGTH} characters");
            ("it is too long", mend)
        } else if name.contains("__") || name.ends_with('_') {
            let mend = "use single underscores, and none at the end";
            ("sub-modules are called `<name>__<block>`", mend.into())
        } else if linkloom_keywords::is_reserved(name) {
            ("it is a Verilog or SystemVerilog keyword", another())
        } else if COMMON_PORTS.contains(&name) || is_port(name) {
            ("the top module has a port of that name", another())
        } else {
            return Ok(name.into());
        };
        let reason = format!("cannot be {}: {why}", quote(name));
        Err(Refusal::new(reason, mend))
    }
}

//! Everything that decides a block's Verilog. Blocks with equal blueprints share one module.

use ethnum::U256;

use crate::Direction;

/// A `Word` in a form that hashes: its value and its width.
pub type Literal = (U256, usize);

/// Paths are spelt as rust-hdl spells them: `queue$3$head` is `self.queue[3].head`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Blueprint {
    /// The module's name and summary, if the block gives them.
    pub about: Option<(String, String)>,
    pub signals: Vec<Signal>,
    pub constants: Vec<(String, Constant)>,
    pub registers: Vec<Register>,
    /// Each sub-block's path, and the index of its module.
    pub children: Vec<(String, usize)>,
    /// The syntax tree, printed, because rust-hdl's cannot be compared.
    pub body: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signal {
    pub path: String,
    /// `None` for a local signal.
    pub direction: Option<Direction>,
    pub kind: Type,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type {
    pub width: usize,
    /// A `Word` signal takes narrower values; rust-hdl's own types take only their own width.
    pub widens: bool,
    /// For an enum, `Type::Variant` in the order of their codes.
    pub states: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Sized(Literal),
    Int(u128),
    Field { offset: usize, width: usize },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Register {
    pub path: String,
    /// A pipeline stage that is switched off.
    pub is_wire: bool,
    pub kind: Type,
    pub initial: Literal,
}

fn is_index(part: &str) -> bool {
    part.starts_with(|first: char| first.is_ascii_digit())
}

/// A path as the Rust source has it, for messages: `queue[3].head`.
pub fn rust_name(path: &str) -> String {
    let mut name: String = String::new();
    for part in path.split('$') {
        match (is_index(part), name.is_empty()) {
            (true, _) => name.extend(["[", part, "]"]),
            (false, true) => name.push_str(part),
            (false, false) => name.extend([".", part]),
        }
    }
    name
}

/// A path as a Verilog name. An index joins the first word of its field, so `s_axis[0].tdata` is
/// `s0_axis_tdata`. rust-hdl's macros insist on `clock`, which Verilog's readers know as `clk`.
pub fn verilog_name(path: &str) -> String {
    let mut name: String = String::new();
    let mut index_at: usize = 0;
    for part in path.replace("$present$", "$").split('$') {
        if is_index(part) {
            let after_digit: bool = name[..index_at].ends_with(|last: char| last.is_ascii_digit());
            let index: String = format!("{}{part}", if after_digit { "_" } else { "" });
            name.insert_str(index_at, &index);
            index_at += index.len();
        } else {
            let part: &str = if part == "clock" { "clk" } else { part };
            if !name.is_empty() {
                name.push('_');
            }
            index_at = name.len() + part.find('_').unwrap_or(part.len());
            name.push_str(part);
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_joins_the_first_word_of_its_field() {
        assert_eq!(verilog_name("s_axis$10$tdata"), "s10_axis_tdata");
        assert_eq!(verilog_name("grid$1$2$clock"), "grid1_2_clk");
        assert_eq!(verilog_name("s_axi$present$awid"), "s_axi_awid");
        assert_eq!(rust_name("grid$1$2$clock"), "grid[1][2].clock");
    }
}

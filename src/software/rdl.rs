//! The register map in SystemRDL 2.0.

use itertools::Itertools;
use linkloom_cores::control::ControlShape;
use linkloom_registers::{Access, Bits, Placed, Reach, Register, WORD_BYTES};

use super::notice;

/// A register with no fields is one number.
const VALUE: Bits = Bits {
    name: "VALUE",
    meaning: "The whole word.",
    offset: 0,
    width: 32,
    values: &[],
};

pub fn write(name: &str, shape: &ControlShape) -> String {
    let blocks: String = shape.map().into_iter().map(block).join("\n");
    // The suffix keeps the design's name from being one of SystemRDL's keywords.
    format!(
        "// {}\n\naddrmap {name}_registers {{\n    name = \"{name}\";\n    lsb0;\n    \
         default regwidth = 32;\n\n{blocks}}};\n",
        notice(name)
    )
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('`', "").replace('"', "\\\""))
}

fn block(Placed { block, count }: Placed) -> String {
    let reach: &str = match block.reach {
        Reach::Anyone => "",
        Reach::Processor => " Only for this node's own processor.",
    };
    let place: String = if block.is_repeated() {
        format!("[{count}] @ {:#06x} += {:#x}", block.base, block.stride)
    } else {
        format!(" @ {:#06x}", block.base)
    };
    format!(
        "    regfile {{\n        desc = {};\n{}    }} {}{place};\n",
        quoted(&format!("{}{reach}", block.meaning)),
        block.registers.iter().map(words).join(""),
        block.name
    )
}

/// A counter is two registers, since the order of reading them matters.
fn words(register: &Register) -> String {
    let Register {
        name,
        meaning,
        offset,
        ..
    } = *register;
    if register.access != Access::Counter {
        return word(register, name, meaning, offset);
    }
    let low: String = format!("{meaning} Reading this low word holds the high one.");
    let high: &str = "The high word, as it was when a low word was last read.";
    word(register, &format!("{name}_LOW"), &low, offset)
        + &word(register, &format!("{name}_HIGH"), high, offset + WORD_BYTES)
}

fn word(register: &Register, name: &str, meaning: &str, offset: u32) -> String {
    let fields: &[Bits] = match register.fields {
        [] => &[VALUE],
        fields => fields,
    };
    format!(
        "        reg {{\n            desc = {};\n{}        }} {name} @ {offset:#04x};\n",
        quoted(meaning),
        fields.iter().map(|it| field(it, register.access)).join("")
    )
}

fn field(field: &Bits, access: Access) -> String {
    let Bits {
        name,
        offset,
        width,
        values,
        ..
    } = *field;
    let properties: &str = match access {
        Access::Read | Access::Counter => "sw = r; hw = w;",
        Access::ReadWrite => "sw = rw; hw = r; reset = 0;",
        Access::Kept => "sw = rw; hw = r;",
        Access::Write => "sw = w; hw = r; swacc;",
    };
    let encoding: String = if values.is_empty() {
        String::new()
    } else {
        let member = |(code, value): (usize, &&str)| format!("{} = {code};", value.to_uppercase());
        let members: String = values.iter().enumerate().map(member).join(" ");
        format!(" enum {name}_values {{ {members} }}; encode = {name}_values;")
    };
    format!(
        "            field {{ {properties}{encoding} desc = {}; }} {name}[{}:{offset}];\n",
        quoted(field.meaning),
        offset + width - 1
    )
}

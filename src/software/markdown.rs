//! The register map as a page to read.

use itertools::Itertools;
use linkloom_cores::control::ControlShape;
use linkloom_registers::{Bits, Map, Placed, Reach, Register};

use super::{access_words, notice};

pub fn write(name: &str, shape: &ControlShape) -> String {
    let map: Map = shape.map();
    let row = |Placed { block, count }: &Placed| {
        let (name, base, meaning) = (block.name, block.base, block.meaning);
        format!(
            "| `{base:#06x}` | [{name}](#{}) | {count} | {meaning} |\n",
            name.to_lowercase()
        )
    };
    format!(
        "<!-- {} -->\n\n# The registers of `{name}`\n\n\
         Addresses count bytes, and registers have 32 bits. Other addresses fail, and so does a write to \
         what can only be read. What can be written is zero after reset, unless it is kept. Read a \
         counter's low word first: that holds its high word, 4 bytes on. The design's hash is \
         `{:#010x}`.\n\n\
         | Address | Block | Instances | Holds |\n|---|---|---|---|\n{}{}",
        notice(name),
        shape.design_hash,
        map.iter().map(row).join(""),
        map.iter().map(section).join("")
    )
}

fn section(&Placed { block, count }: &Placed) -> String {
    let mut about: String = block.meaning.to_owned();
    if count > 1 {
        let (last, stride) = (count - 1, block.stride);
        about += &format!(" For instance `i`, from 0 to {last}, add `{stride:#x} * i`.");
    }
    if block.reach == Reach::Processor {
        about += " Only this node's own processor can reach it.";
    }
    format!(
        "\n## {}\n\n{about}\n\n| Address | Register | Bits | Access | Meaning |\n|---|---|---|---|---|\n{}",
        block.name,
        block.registers.iter().map(rows).join("")
    )
}

fn rows(register: &Register) -> String {
    format!(
        "| `{:#06x}` | **{}** | | {} | {} |\n{}",
        register.address(0),
        register.name,
        access_words(register),
        register.meaning,
        register.fields.iter().map(field_row).join("")
    )
}

fn field_row(field: &Bits) -> String {
    let bits: String = match field.width {
        1 => field.offset.to_string(),
        width => format!("{}:{}", field.offset + width - 1, field.offset),
    };
    let values = field.values.iter().enumerate();
    let values: String = values
        .map(|(code, value)| format!(" {code} {value}"))
        .join(",");
    format!(
        "| | {} | {bits} | | {}{values} |\n",
        field.name, field.meaning
    )
}

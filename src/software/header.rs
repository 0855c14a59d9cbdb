//! The register map as a C header, with the design's constants that the driver needs.

use linkloom_cores::control::ControlShape;
use linkloom_plan::{Core, Design};
use linkloom_registers::{Bits, Placed, Reach, letter, mailbox, node};

use super::{access_words, notice};

struct Header {
    prefix: String,
    text: String,
}

impl Header {
    fn comment(&mut self, text: &str) {
        self.text += &format!("/* {} */\n", text.replace('`', ""));
    }

    fn define(&mut self, name: &str, value: impl std::fmt::Display) {
        self.text += &format!("#define {}_{name} {value}\n", self.prefix);
    }

    fn section(&mut self, text: &str) {
        self.text += "\n";
        self.comment(text);
    }

    fn block(&mut self, Placed { block, count }: Placed) {
        let reach: &str = match block.reach {
            Reach::Anyone => "",
            Reach::Processor => " Only for this node's own processor.",
        };
        self.section(&format!("==== {}: {}{reach}", block.name, block.meaning));
        if block.is_repeated() {
            self.define(&format!("{}_COUNT", block.name), format!("{count}u"));
        }
        for register in block.registers {
            let name: String = format!("{}_{}", block.name, register.name);
            self.section(&format!(
                "{} ({})",
                register.meaning,
                access_words(register)
            ));
            let first: u32 = register.address(0);
            if block.is_repeated() {
                let address: String = format!("({first:#06x}u + {:#x}u * (index))", block.stride);
                self.define(&format!("{name}(index)"), address);
            } else {
                self.define(&name, format!("{first:#06x}u"));
            }
            for field in register.fields {
                self.field(&format!("{name}_{}", field.name), field);
            }
        }
    }

    fn field(&mut self, name: &str, field: &Bits) {
        self.comment(field.meaning);
        self.define(&format!("{name}_MASK"), format!("{:#010x}u", field.mask()));
        self.define(&format!("{name}_SHIFT"), field.offset);
        for (code, value) in field.values.iter().enumerate() {
            self.define(
                &format!("{name}_{}", value.to_uppercase()),
                format!("{code}u"),
            );
        }
    }
}

pub fn write(design: &Design, shape: &ControlShape) -> String {
    let prefix: String = design.name.to_uppercase();
    let text: String = format!(
        "/* {}\n *\n * Addresses count bytes from the core's base, and registers have 32 bits. Read a \
         counter's\n * low word first: that holds its high word, 4 bytes on.\n */\n\
         #ifndef {prefix}_REGISTERS_H\n#define {prefix}_REGISTERS_H\n\n\
         /* A field out of a register's value, and a value in a field's place. Name it without _MASK. */\n\
         #define {prefix}_GET(field, word) (((word) & field##_MASK) >> field##_SHIFT)\n\
         #define {prefix}_PUT(field, value) ((((unsigned)(value)) << field##_SHIFT) & field##_MASK)\n",
        notice(&design.name)
    );
    let mut header: Header = Header { prefix, text };
    header.section("What this design's registers read.");
    header.define("MAGIC_VALUE", format!("{:#010x}u", node::MAGIC_VALUE));
    header.define("MAP_VERSION", format!("{}u", node::MAP_VERSION));
    header.define("HASH_VALUE", format!("{:#010x}u", shape.design_hash));
    let (nodes, hosts): (usize, usize) = match &design.core {
        Core::Node { network, .. } => (network.nodes, network.hosts),
        _ => (1, 1),
    };
    header.section("The nodes, and how many of the first of them take frames.");
    header.define("NODES", format!("{nodes}u"));
    header.define("HOSTS", format!("{hosts}u"));
    if let Some(longest) = shape.longest_frame {
        header.section("In bytes, for a processor.");
        header.define("LONGEST_FRAME", format!("{longest}u"));
    }
    if shape.has_mailbox() {
        header.section("Letters to other nodes.");
        for (name, value) in [
            ("OPEN", mailbox::OPEN),
            ("CLOSE", mailbox::CLOSE),
            ("READ", letter::KIND_READ.into()),
            ("WRITE", letter::KIND_WRITE.into()),
            ("ANSWERED", letter::ANSWERED.into()),
            ("RETURNED", letter::RETURNED.into()),
            ("TAG_BYTES", letter::TAG_BYTES as u32),
            ("TAG_BITS_A_BYTE", letter::KIND.offset as u32),
            ("PATIENCE_CYCLES", letter::PATIENCE_CYCLES as u32),
        ] {
            header.define(&format!("LETTER_{name}"), format!("{value:#x}u"));
        }
    }
    shape
        .map()
        .into_iter()
        .for_each(|placed| header.block(placed));
    header.text + "\n#endif\n"
}

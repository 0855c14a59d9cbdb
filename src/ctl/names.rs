//! Registers, nodes and ports, as a command line names them.

use std::fmt::{self, Display};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use linkloom_plan::{End, choose_from};
use linkloom_registers::letter::MOST_HOPS;
use linkloom_registers::{
    ADDRESS_BITS, Access, Bits, LARGEST_MAP, Placed, Reach, Register, WORD_BYTES,
};

/// Such as `link2.control`, `link2.control.test`, `scratch` or `0x184`.
#[derive(Clone, Copy)]
pub struct Place {
    pub address: u32,
    /// The register that starts at the address, with its block and the instance of that.
    named: Option<(Placed, usize, Register)>,
    pub field: Option<Bits>,
}

impl Place {
    fn at(address: u32) -> Self {
        let find = |&placed: &Placed| {
            let instance: usize =
                (address.checked_sub(placed.block.base)? / placed.block.stride) as usize;
            let mut registers = placed.block.registers.iter();
            let register: Register = *registers.find(|it| it.address(instance) == address)?;
            (instance < placed.count).then_some((placed, instance, register))
        };
        Self {
            address,
            named: LARGEST_MAP.iter().find_map(find),
            field: None,
        }
    }

    pub fn register(&self) -> Option<Register> {
        self.named.map(|(.., register)| register)
    }

    pub fn reach(&self) -> Option<Reach> {
        self.named.map(|(placed, ..)| placed.block.reach)
    }

    /// The addresses of its words, the lowest first.
    pub fn words(&self) -> Vec<u32> {
        match self.register().map(|register| register.access) {
            Some(Access::Counter) => vec![self.address, self.address + WORD_BYTES],
            _ => vec![self.address],
        }
    }
}

pub fn describe_address(address: u32) -> String {
    format!("register {}", Place::at(address))
}

impl FromStr for Place {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.starts_with(|first: char| first.is_ascii_digit()) {
            let address: u32 = number(text)?;
            ensure!(
                address >> ADDRESS_BITS == 0 && address.is_multiple_of(WORD_BYTES),
                "an address is a multiple of {WORD_BYTES} below {:#x}",
                1 << ADDRESS_BITS
            );
            return Ok(Self::at(address));
        }
        let text: String = text.to_lowercase().replace(['[', ']'], "");
        let mut parts: Vec<&str> = text.split('.').collect();
        let is_first = |it: &Register| it.name.eq_ignore_ascii_case(parts[0]);
        if parts.len() == 1 || LARGEST_MAP[0].block.registers.iter().any(is_first) {
            parts.insert(0, "node");
        }
        let block: &str = parts[0].trim_end_matches(|last: char| last.is_ascii_digit());
        let placed: Placed = choose("block", block, LARGEST_MAP, |it| it.block.name)?;
        let instance: usize = match &parts[0][block.len()..] {
            "" if placed.count > 1 => bail!("say which {block}, as in `{block}0.{}`", parts[1]),
            "" => 0,
            digits => number(digits)? as usize,
        };
        ensure!(instance < placed.count, "no design has a `{}`", parts[0]);
        let kind: String = format!("register of `{block}`");
        let register: Register = choose(&kind, parts[1], placed.block.registers, |it| it.name)?;
        let field: Option<Bits> = match parts[2..] {
            [] => None,
            [name] if !register.fields.is_empty() => {
                Some(choose("field", name, register.fields, |it| it.name)?)
            }
            _ => bail!("`{}` has no such field", parts[1]),
        };
        Ok(Self {
            field,
            ..Self::at(register.address(instance))
        })
    }
}

fn choose<T: Copy>(kind: &str, word: &str, among: &[T], name: fn(&T) -> &'static str) -> Result<T> {
    let names: Vec<String> = among.iter().map(|it| name(it).to_lowercase()).collect();
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let found: Option<usize> = names.iter().position(|&name| name == word);
    (found.map(|position| among[position]))
        .ok_or_else(|| anyhow!("`{word}` is no {kind}; {}", choose_from(word, &names)))
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some((placed, instance, register)) = self.named else {
            return write!(f, "{:#06x}", self.address);
        };
        let block: String = match placed.count {
            1 => placed.block.name.to_owned(),
            _ => format!("{}{instance}", placed.block.name),
        };
        let mut parts = [&block, register.name]
            .into_iter()
            .chain(self.field.map(|it| it.name));
        f.write_str(&parts.join(".").to_lowercase())
    }
}

/// In decimal, or after `0x` or `0b`.
pub fn number(text: &str) -> Result<u32> {
    let digits: String = text.to_lowercase().replace('_', "");
    let parsed = match digits.split_at_checked(2) {
        Some(("0x", digits)) => u32::from_str_radix(digits, 16),
        Some(("0b", digits)) => u32::from_str_radix(digits, 2),
        _ => digits.parse(),
    };
    parsed.map_err(|_| anyhow!("`{text}` is no number of 32 bits, such as 12 or 0xc"))
}

/// `3`, `all`, or a path such as `@1,0`. A number before the `@` means nothing.
#[derive(Clone)]
pub enum Nodes {
    Numbered(usize),
    At(Vec<u8>),
    All,
}

impl FromStr for Nodes {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        const FORMS: &str =
            "write a node's number, `all`, or the ports that lead to it, as in `@1,0`";
        let port = |text: &str| text.trim().parse().ok().filter(|&port: &u8| port < 32);
        let text: String = text.to_lowercase();
        match text.split_once('@') {
            None if text == "all" => Some(Self::All),
            None => text.parse().ok().map(Self::Numbered),
            Some((_, "here")) => Some(Self::At(Vec::new())),
            Some((_, ports)) => (ports.split(',').map(port).collect::<Option<Vec<u8>>>())
                .filter(|path| path.len() <= MOST_HOPS)
                .map(Self::At),
        }
        .context(FORMS)
    }
}

/// `NODE:PORT`.
pub fn end(text: &str) -> Result<End> {
    let end = |(node, port): (&str, &str)| Some((node.parse().ok()?, port.parse().ok()?));
    (text.split_once(':').and_then(end)).context("write a node and one of its ports, as in `12:3`")
}

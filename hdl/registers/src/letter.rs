//! Letters, which carry register accesses over a serial line and across links. `docs/mail.md`
//! describes them.
//!
//! ```text
//! request   port* access+ tag back* crc
//! answer    ANSWERED result* tag back* crc
//! returned  RETURNED port+ access+ tag back* crc
//! ```
//!
//! A node takes the first `port` off a request, and adds the port that it came in by to `back`. It
//! sends a reply on by the last byte of `back`, which it removes. So `back` is empty at the origin.

use crc::{CRC_16_IBM_SDLC, Crc};

use crate::{Bits, WORD_BYTES};

/// What a byte begins.
pub const KIND: Bits = Bits {
    name: "KIND",
    meaning: "What a byte of a letter begins.",
    offset: 6,
    width: 2,
    values: &["port", "read", "write", "reply"],
};
/// The rest of the byte is a port, or part of the tag.
pub const KIND_PORT: u8 = 0x00;
/// The rest of the byte, and the next one, are the address in words, highest bits first.
pub const KIND_READ: u8 = 0x40;
/// As a read, and then the value, lowest byte first.
pub const KIND_WRITE: u8 = 0x80;
pub const KIND_REPLY: u8 = 0xc0;

/// Begins the reply to a request that was carried out. Each read then adds its value, lowest byte
/// first, and each write one byte that means nothing. The first access that fails ends the results.
pub const ANSWERED: u8 = KIND_REPLY | 0x3e;
/// Begins a request that comes back, because the link that its first port names is not up.
pub const RETURNED: u8 = KIND_REPLY | 0x3f;

/// Each has `KIND_PORT`, so the tag comes back unchanged.
pub const TAG_BYTES: usize = 4;
/// CRC-16/X-25 of all before it, lowest byte first.
pub const CRC_BYTES: usize = 2;

/// A mailroom drops a letter of this many bytes or more.
pub const TRAY_BYTES: usize = 2048;
/// A letter within both of these fits, and so does its reply.
pub const MOST_HOPS: usize = 1023;
pub const MOST_ACCESSES: usize = 128;

/// How long a letter waits for a link to come up, and a mailroom for a letter's next byte.
pub const PATIENCE_CYCLES: usize = 1 << 14;

/// On a serial line, as in RFC 1662: `FLAG` stands before and after each letter, and a byte that
/// equals `FLAG` or `ESCAPE` is sent as `ESCAPE` and itself XOR `ESCAPED`.
pub const FLAG: u8 = 0x7e;
pub const ESCAPE: u8 = 0x7d;
pub const ESCAPED: u8 = 0x20;

const CRC: Crc<u16> = Crc::<u16>::new(&CRC_16_IBM_SDLC);

/// One access, at a byte address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Read(u32),
    Write(u32, u32),
}

impl Order {
    pub fn address(self) -> u32 {
        let (Order::Read(address) | Order::Write(address, _)) = self;
        address
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The port to leave each node by. With none, the letter is for the first node.
    pub path: &'a [u8],
    /// At least one.
    pub orders: &'a [Order],
    /// Its low 24 bits tell this request's reply from any other's.
    pub tag: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// A value for each order up to the first that failed. A write's is zero.
    Answered(Vec<u32>),
    /// The link at this position in the path is not up.
    Returned { hop: usize },
}

impl Request<'_> {
    /// The whole letter, with its CRC.
    pub fn encode(&self) -> Vec<u8> {
        let mut letter: Vec<u8> = self.path.to_vec();
        for &order in self.orders {
            let [high, low] = ((order.address() / WORD_BYTES) as u16).to_be_bytes();
            match order {
                Order::Read(_) => letter.extend([KIND_READ | high, low]),
                Order::Write(_, value) => {
                    letter.extend([KIND_WRITE | high, low]);
                    letter.extend(value.to_le_bytes());
                }
            }
        }
        letter.extend(self.tag_bytes());
        letter.extend(CRC.checksum(&letter).to_le_bytes());
        letter
    }

    /// `None` if `letter` is damaged, or is no reply to this request.
    pub fn read_reply(&self, letter: &[u8]) -> Option<Reply> {
        let (&mark, mut rest) = (unseal(letter)?.strip_suffix(&self.tag_bytes())?).split_first()?;
        if mark == RETURNED {
            let is_port = |byte: &&u8| KIND.get(u32::from(**byte)) == 0;
            let ports_left: usize = rest.iter().take_while(is_port).count();
            let hop: usize = self.path.len().checked_sub(ports_left)?;
            return (ports_left > 0).then_some(Reply::Returned { hop });
        }
        let result = |order: &Order| match order {
            Order::Read(_) => take_word(&mut rest),
            Order::Write(..) => rest.split_off_first().map(|_| 0),
        };
        let values: Vec<u32> = self.orders.iter().map_while(result).collect();
        (mark == ANSWERED && rest.is_empty()).then_some(Reply::Answered(values))
    }

    fn tag_bytes(&self) -> [u8; TAG_BYTES] {
        let bits = |index: usize| (self.tag >> (KIND.offset * index)) & !KIND.mask();
        std::array::from_fn(|index| KIND_PORT | bits(index) as u8)
    }
}

/// The accesses that a request asks for: none if it is damaged.
pub fn orders_in(letter: &[u8]) -> impl Iterator<Item = Order> {
    let mut rest: &[u8] = unseal(letter).unwrap_or_default();
    let kind = |byte: u8| byte & KIND.mask() as u8;
    std::iter::from_fn(move || {
        let first: usize = rest.iter().position(|&byte| kind(byte) != KIND_PORT)?;
        let (&[high, low], after) = rest[first..].split_first_chunk()?;
        let address: u32 = u32::from(u16::from_be_bytes([high ^ kind(high), low])) * WORD_BYTES;
        rest = after;
        match kind(high) {
            KIND_READ => Some(Order::Read(address)),
            KIND_WRITE => Some(Order::Write(address, take_word(&mut rest)?)),
            _ => None,
        }
    })
}

fn take_word(bytes: &mut &[u8]) -> Option<u32> {
    let (word, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u32::from_le_bytes(*word))
}

/// A letter without its CRC, if that is right.
pub fn unseal(letter: &[u8]) -> Option<&[u8]> {
    let (content, crc) = letter.split_last_chunk::<CRC_BYTES>()?;
    (!content.is_empty() && CRC.checksum(content) == u16::from_le_bytes(*crc)).then_some(content)
}

/// A letter as it goes over a serial line.
pub fn frame(letter: &[u8]) -> Vec<u8> {
    let mut line: Vec<u8> = vec![FLAG];
    for &byte in letter {
        match byte {
            FLAG | ESCAPE => line.extend([ESCAPE, byte ^ ESCAPED]),
            _ => line.push(byte),
        }
    }
    line.push(FLAG);
    line
}

/// Finds the letters in what comes from a serial line.
#[derive(Default)]
pub struct Unframer {
    letter: Vec<u8>,
    is_escaped: bool,
}

impl Unframer {
    /// The letter that `byte` ends, if it ends one. Its CRC is yet to be checked.
    pub fn push(&mut self, byte: u8) -> Option<Vec<u8>> {
        let was_escaped: bool = std::mem::replace(&mut self.is_escaped, byte == ESCAPE);
        match byte {
            FLAG if !self.letter.is_empty() => return Some(std::mem::take(&mut self.letter)),
            FLAG | ESCAPE => {}
            _ if self.letter.len() == TRAY_BYTES => {}
            _ => (self.letter).push(if was_escaped { byte ^ ESCAPED } else { byte }),
        }
        None
    }
}

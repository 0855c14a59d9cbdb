//! A letter between blocks, and on a link: `OPEN`, its bytes, and `CLOSE`.

use linkloom_registers::letter::KIND;
use linkloom_verilog::dialect::*;

use crate::control::MAIL_BITS;

/// Of a mark, only this bit and bit 0 mean anything.
const MARK: u16 = 0x100;
pub const CLOSE: u16 = MARK;
pub const OPEN: u16 = MARK | 1;

/// Of a port's number in a letter.
pub const PORT_BITS: usize = KIND.offset;

#[derive(LogicInterface)]
pub struct Symbol {
    pub byte: Field,
    pub port: Field,
    /// The bits that are set in a mark, and in one that opens.
    pub is_mark: Int,
    pub opens: Int,
    /// Of a byte's kind: a port has neither bit, and a reply both.
    pub reads: Int,
    pub writes: Int,
    pub open: Const,
    pub close: Const,
}

impl Default for Symbol {
    fn default() -> Self {
        Self {
            byte: Field::new(0, 8),
            port: Field::new(0, PORT_BITS),
            is_mark: Int(MARK.ilog2() as usize),
            opens: Int(0),
            reads: Int(KIND.offset),
            writes: Int(KIND.offset + 1),
            open: Const::new(MAIL_BITS, OPEN),
            close: Const::new(MAIL_BITS, CLOSE),
        }
    }
}

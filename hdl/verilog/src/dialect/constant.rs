//! Values fixed when a block is built. `#[hdl_gen]` sees only a block's fields, so each is one.

use rust_hdl::prelude::*;

use super::{Word, tag};

/// Makes a type a constant atom of rust-hdl, alone or in a `LogicInterface` that groups constants.
macro_rules! constant_atom {
    ($type:ty, |$me:ident| $descriptor:expr, $value:expr) => {
        impl Atom for $type {
            fn bits(&self) -> usize {
                let $me = self;
                Word::width($value)
            }
            fn connected(&self) -> bool {
                true
            }
            fn changed(&self) -> bool {
                false
            }
            fn kind(&self) -> AtomKind {
                AtomKind::Constant
            }
            fn descriptor(&self) -> TypeDescriptor {
                let $me = self;
                $descriptor
            }
            fn vcd(&self) -> VCDValue {
                VCDValue::String(format!("{:x}", self.verilog()))
            }
            fn id(&self) -> usize {
                0
            }
            fn verilog(&self) -> VerilogLiteral {
                let $me = self;
                Word::to_literal($value)
            }
            fn constraints(&self) -> Vec<PinConstraint> {
                Vec::new()
            }
        }
        impl Logic for $type {
            fn update(&mut self) {}
        }
        impl Block for $type {
            fn connect_all(&mut self) {}
            fn update_all(&mut self) {}
            fn has_changed(&self) -> bool {
                false
            }
            fn accept(&self, name: &str, probe: &mut dyn Probe) {
                probe.visit_atom(name, self);
            }
        }
        impl LogicJoin for $type {}
        impl LogicLink for $type {
            fn link(&mut self, _: &mut Self) {}
            fn link_hdl(_: &str, _: &str, _: &str) -> Vec<ast::VerilogLink> {
                Vec::new()
            }
            fn link_connect_source(&mut self) {}
            fn link_connect_dest(&mut self) {}
        }
    };
}
pub(super) use constant_atom;

fn described(tag: &str, width: usize) -> TypeDescriptor {
    TypeDescriptor {
        name: tag.to_owned(),
        kind: TypeKind::Bits(width),
    }
}

/// A constant [`Word`]. It becomes a `localparam` of the field's name.
#[derive(Clone, Copy, Debug)]
pub struct Const(Word);

impl Const {
    pub fn new(width: usize, value: impl Into<Word>) -> Self {
        Self(Word::new(width, value))
    }

    pub fn val(&self) -> Word {
        self.0
    }
}

impl From<Word> for Const {
    fn from(value: Word) -> Self {
        Self::new(value.width(), value)
    }
}

constant_atom!(Const, |me| described(tag::WORD, me.0.width()), me.0);

/// A constant integer, for indices and comparisons. It has no width, and no name in the Verilog.
#[derive(Clone, Copy, Debug)]
pub struct Int(pub usize);

impl Int {
    pub fn val(&self) -> usize {
        self.0
    }
}

constant_atom!(
    Int,
    |me| described(tag::INT, Atom::bits(me)),
    Word::new(64, me.0)
);

/// A run of bits in a word. `word >> field` takes it out, and `value << field` puts it in place.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    offset: usize,
    width: usize,
}

impl Field {
    pub const fn new(offset: usize, width: usize) -> Self {
        Self { offset, width }
    }

    /// The field of `width` bits that follows this one.
    pub const fn then(self, width: usize) -> Self {
        Self::new(self.end(), width)
    }

    pub const fn offset(self) -> usize {
        self.offset
    }

    pub const fn width(self) -> usize {
        self.width
    }

    /// The first bit past the field.
    pub const fn end(self) -> usize {
        self.offset + self.width
    }

    pub fn val(&self) -> Field {
        *self
    }
}

constant_atom!(
    Field,
    |me| described(tag::FIELD, me.width),
    Word::new(64, me.offset)
);

//! Values fixed when a block is built. `#[hdl_gen]` sees only a block's fields, so each is one.

use rust_hdl::prelude::*;

use super::{UNSET, Word, tag};

/// Makes a type a constant atom of rust-hdl, alone or in a `LogicInterface` that groups constants.
macro_rules! constant_atom {
    ($type:ty, |$me:ident| $descriptor:expr, $width:expr, $value:expr) => {
        impl Atom for $type {
            fn bits(&self) -> usize {
                let $me = self;
                $width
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
                Word::from($value).to_literal()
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
#[derive(Clone, Copy, Debug, Default)]
pub struct Const(Option<Word>);

impl Const {
    pub fn new(width: usize, value: impl Into<Word>) -> Self {
        Self(Some(Word::new(width, value)))
    }

    pub fn val(&self) -> Word {
        self.0.unwrap_or_default()
    }
}

impl From<Word> for Const {
    fn from(value: Word) -> Self {
        Self::new(value.width(), value)
    }
}

constant_atom!(
    Const,
    |me| described(tag::WORD, Atom::bits(me)),
    me.0.map_or(UNSET, Word::width),
    me.val()
);

/// A constant integer, for indices and comparisons. It has no width, and no name in the Verilog.
#[derive(Clone, Copy, Debug)]
pub struct Int(pub usize);

impl Int {
    pub fn val(&self) -> usize {
        self.0
    }
}

impl Default for Int {
    fn default() -> Self {
        Self(UNSET)
    }
}

constant_atom!(
    Int,
    |me| described(tag::INT, Atom::bits(me)),
    if me.0 == UNSET { UNSET } else { 64 },
    me.0
);

/// A constant `bool`. An `if` on one is decided during translation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flag(Option<bool>);

impl Flag {
    pub fn new(value: bool) -> Self {
        Self(Some(value))
    }

    pub fn val(&self) -> bool {
        self.0.unwrap_or_default()
    }
}

constant_atom!(
    Flag,
    |me| described(tag::WORD, Atom::bits(me)),
    me.0.map_or(UNSET, |_| 1),
    me.val()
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

impl Default for Field {
    fn default() -> Self {
        Self::new(0, UNSET)
    }
}

constant_atom!(
    Field,
    |me| described(tag::FIELD, me.width),
    if me.width == UNSET { UNSET } else { 64 },
    me.offset
);

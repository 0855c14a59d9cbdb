//! The values that an assembly connects.

use crate::blueprint::Literal;
use crate::dialect::Word;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// An input of the assembly, or a pin.
    Net(String),
    Constant(Literal),
    Parameter(String, Literal),
    Slice(Box<Tap>, usize),
    Join(Vec<Tap>),
    Not(Box<Tap>),
}

/// Some bits of an [`Assembly`](super::Assembly).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tap {
    pub(super) source: Source,
    width: usize,
}

impl Tap {
    pub(super) fn new(source: Source, width: usize) -> Self {
        Self { source, width }
    }

    pub fn constant(width: usize, value: impl Into<Word>) -> Self {
        Self::new(Source::Constant(Word::new(width, value).identity()), width)
    }

    /// A `parameter` of the assembly's module. Connect it whole.
    pub fn parameter(name: &str, default: Word) -> Self {
        let source: Source = Source::Parameter(name.into(), default.identity());
        Self::new(source, default.width())
    }

    /// The first is lowest.
    pub fn join(parts: impl IntoIterator<Item = Tap>) -> Self {
        let parts: Vec<Tap> = parts.into_iter().collect();
        let width: usize = parts.iter().map(Tap::width).sum();
        Self::new(Source::Join(parts), width)
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Bits past the end are zeros.
    pub fn bits(&self, offset: usize, width: usize) -> Self {
        Self::new(Source::Slice(Box::new(self.clone()), offset), width)
    }

    pub fn bit(&self, index: usize) -> Self {
        self.bits(index, 1)
    }

    pub fn inverted(&self) -> Self {
        Self::new(Source::Not(Box::new(self.clone())), self.width)
    }
}

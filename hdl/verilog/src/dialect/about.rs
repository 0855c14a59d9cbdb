//! The name and header comment of a block's module.

use rust_hdl::prelude::*;

use super::constant::constant_atom;
use super::{Word, tag};

/// A field that names a block's Verilog module and says what it does.
///
/// rust-hdl shows a back end neither type names nor doc comments. A block without this field is
/// named after the field that holds it.
#[derive(Clone, Debug, Default)]
pub struct About {
    name: String,
    summary: String,
}

impl About {
    pub fn new(name: impl Into<String>, summary: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            summary: summary.into(),
        }
    }
}

// An atom can carry text only in its type description.
constant_atom!(
    About,
    |_me| TypeDescriptor {
        name: tag::ABOUT.to_owned(),
        kind: TypeKind::Enum(vec![_me.name.to_owned(), _me.summary.clone()]),
    },
    0,
    0
);

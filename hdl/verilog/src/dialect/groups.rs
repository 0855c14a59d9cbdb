//! Blocks and ports whose number is chosen at run time.

use std::ops::{Index, IndexMut};

use rust_hdl::prelude::{Block, Logic, Probe};

/// A field of none or one block: an option that costs nothing when off.
pub fn optional<B>(block: Option<B>) -> Vec<B> {
    block.into_iter().collect()
}

/// A `Vec` whose indices start at 1, for ports that come after an unnumbered first one.
pub struct FromOne<B>(pub Vec<B>);

impl<B> Default for FromOne<B> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<B> Index<usize> for FromOne<B> {
    type Output = B;
    fn index(&self, index: usize) -> &B {
        &self.0[index - 1]
    }
}

impl<B> IndexMut<usize> for FromOne<B> {
    fn index_mut(&mut self, index: usize) -> &mut B {
        &mut self.0[index - 1]
    }
}

impl<B> Logic for FromOne<B> {
    fn update(&mut self) {}
}

impl<B: Block> Block for FromOne<B> {
    fn connect_all(&mut self) {
        self.0.connect_all();
    }
    fn update_all(&mut self) {
        self.0.update_all();
    }
    fn has_changed(&self) -> bool {
        self.0.has_changed()
    }
    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        for (index, block) in (1..).zip(&self.0) {
            block.accept(&format!("{name}${index}"), probe);
        }
    }
}

/// Ports that only some designs have, under a name with no number. Use `present` only under an `if`
/// on a `Flag`. The Verilog's names leave that word out.
#[derive(Default)]
pub struct Maybe<B> {
    pub present: B,
    exists: bool,
}

impl<B: Default> Maybe<B> {
    pub fn new(ports: Option<B>) -> Self {
        Self {
            exists: ports.is_some(),
            present: ports.unwrap_or_default(),
        }
    }
}

impl<B> Logic for Maybe<B> {
    fn update(&mut self) {}
}

impl<B: Block> Block for Maybe<B> {
    fn connect_all(&mut self) {
        self.present.connect_all();
    }
    fn update_all(&mut self) {
        self.present.update_all();
    }
    fn has_changed(&self) -> bool {
        self.present.has_changed()
    }
    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        if self.exists {
            self.present.accept(&format!("{name}$present"), probe);
        }
    }
}

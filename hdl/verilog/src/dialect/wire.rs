//! A signal whose width is chosen at run time.

use std::marker::PhantomData;

use rust_hdl::core::ast::VerilogLink;
use rust_hdl::core::signal::get_signal_id;
use rust_hdl::prelude::*;

use super::{UNSET, Word, tag};

/// rust-hdl's `Signal` for a [`Word`]: write `.next`, read `.val()`.
///
/// A narrower value is extended with zeros; a wider one does not translate. A wire of width 0 is
/// absent from the Verilog, reads as 0 and accepts any value.
#[derive(Clone, Debug)]
pub struct Wire<D: Direction> {
    pub next: Word,
    settled: Word,
    changed: bool,
    connected: bool,
    is_unset: bool,
    id: usize,
    direction: PhantomData<D>,
}

/// `count` wires of one width.
pub fn wires<D: Direction>(count: usize, width: usize) -> Vec<Wire<D>> {
    (0..count).map(|_| Wire::new(width)).collect()
}

impl<D: Direction> Wire<D> {
    pub fn new(width: usize) -> Self {
        Self::starting_at(Word::new(width, 0))
    }

    pub(super) fn starting_at(value: Word) -> Self {
        Self {
            next: value,
            settled: value,
            changed: false,
            connected: false,
            is_unset: false,
            id: get_signal_id(),
            direction: PhantomData,
        }
    }

    pub fn width(&self) -> usize {
        self.settled.width()
    }

    /// As in rust-hdl, an input shows its settled value, and any other wire the last one written.
    pub fn val(&self) -> Word {
        match D::KIND {
            AtomKind::InputParameter => self.settled,
            _ => Word::new(self.width(), self.next),
        }
    }
}

impl<D: Direction> Default for Wire<D> {
    fn default() -> Self {
        Self {
            is_unset: true,
            ..Self::new(0)
        }
    }
}

impl<D: Direction> Atom for Wire<D> {
    fn bits(&self) -> usize {
        if self.is_unset { UNSET } else { self.width() }
    }
    fn connected(&self) -> bool {
        self.connected
    }
    fn changed(&self) -> bool {
        self.changed
    }
    fn kind(&self) -> AtomKind {
        D::KIND
    }
    fn descriptor(&self) -> TypeDescriptor {
        TypeDescriptor {
            name: tag::WORD.to_owned(),
            kind: TypeKind::Bits(self.width()),
        }
    }
    fn vcd(&self) -> VCDValue {
        VCDValue::String(format!("{:x}", self.settled))
    }
    fn id(&self) -> usize {
        self.id
    }
    fn verilog(&self) -> VerilogLiteral {
        self.settled.to_literal()
    }
    fn constraints(&self) -> Vec<PinConstraint> {
        Vec::new()
    }
}

impl<D: Direction> Logic for Wire<D> {
    fn update(&mut self) {}
    fn connect(&mut self) {
        self.connected = true;
    }
}

impl<D: Direction> Block for Wire<D> {
    fn connect_all(&mut self) {}
    fn update_all(&mut self) {
        let next: Word = Word::new(self.width(), self.next);
        self.changed = next != self.settled;
        self.settled = next;
    }
    fn has_changed(&self) -> bool {
        self.changed
    }
    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        probe.visit_atom(name, self);
    }
}

impl Wire<In> {
    pub fn join(&mut self, other: &mut Wire<Out>) {
        self.next = other.val();
    }
}

impl Wire<Out> {
    pub fn join(&mut self, other: &mut Wire<In>) {
        other.next = self.val();
    }
}

impl LogicJoin for Wire<In> {
    fn join_connect(&mut self) {
        self.connect();
    }
    fn join_hdl(field: &str, this: &str, that: &str) -> Vec<VerilogLink> {
        Signal::<In, Bit>::join_hdl(field, this, that)
    }
}

impl LogicJoin for Wire<Out> {
    fn join_hdl(field: &str, this: &str, that: &str) -> Vec<VerilogLink> {
        Signal::<Out, Bit>::join_hdl(field, this, that)
    }
}

impl LogicLink for Wire<In> {
    fn link(&mut self, inner: &mut Self) {
        inner.next = self.val();
    }
    fn link_hdl(field: &str, this: &str, that: &str) -> Vec<VerilogLink> {
        Signal::<In, Bit>::link_hdl(field, this, that)
    }
    fn link_connect_source(&mut self) {}
    fn link_connect_dest(&mut self) {
        self.connect();
    }
}

impl LogicLink for Wire<Out> {
    fn link(&mut self, inner: &mut Self) {
        self.next = inner.val();
    }
    fn link_hdl(field: &str, this: &str, that: &str) -> Vec<VerilogLink> {
        Signal::<Out, Bit>::link_hdl(field, this, that)
    }
    fn link_connect_source(&mut self) {
        self.connect();
    }
    fn link_connect_dest(&mut self) {}
}

//! The registers that empty a node, and read and write its routes.
//!
//! Ports: `reroute` follows its register only while `is_quiet`. `write` stores `port` and `vc` at
//! `dest`. `look` asks for the route at `dest`, which must be on `found_*` a cycle later.
//! Timing: a route is answered 3 cycles after `start`.
//! Reset: ends a change of routes.

use linkloom_registers::{route, routing};
use linkloom_verilog::dialect::*;

use super::NodeShape;
use crate::control::bus::{AccessIn, AccessOut, DATA_BITS, field, narrow_field};
use crate::control::{Bank, Decoder, Splitter, word};
use crate::primitives::index_bits;

#[derive(LogicBlock, Default)]
pub struct RouteRegisters {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub bus: AccessIn,
    pub is_quiet: Signal<In, Bit>,
    pub reroute: Signal<Out, Bit>,
    pub is_flushed: Signal<In, Bit>,
    pub is_loaded: Signal<In, Bit>,
    pub is_rewritten: Signal<In, Bit>,
    pub write: Signal<Out, Bit>,
    pub dest: Wire<Out>,
    /// A header for `dest` that gets all of its route.
    pub header: Wire<Out>,
    pub port: Wire<Out>,
    pub vc: Wire<Out>,
    pub detours: Wire<Out>,
    pub look: Signal<Out, Bit>,
    pub found_tag: Wire<In>,
    pub found_vc: Wire<In>,

    splitter: Splitter,
    bank: Bank,
    decoder: Decoder,
    reroutes: DFF<Bit>,
    is_empty: DFF<Bit>,
    /// A write of a link or a channel that does not exist fails.
    is_possible: DFF<Bit>,
    writes: DFF<Bit>,
    looked: DFF<Bit>,
    is_done: DFF<Bit>,
    read_data: Reg,

    change: Int,
    reroute_bit: Field,
    progress: Int,
    is_empty_bit: Field,
    is_rewritten_bit: Field,
    port_bits: Field,
    vc_bits: Field,
    used_port_bits: Field,
    used_vc_bits: Field,
    detour_bits: Field,
    port_in_tag: Field,
    detours_in_tag: Field,
    is_unordered: Field,
    links: Int,
    vcs: Int,
}

impl RouteRegisters {
    pub fn new(shape: &NodeShape) -> Self {
        let (port_bits, vc_bits) = (shape.route_port_bits(), index_bits(shape.vcs));
        let node_bits: usize = shape.packet().node_bits;
        let port_in_tag: Field = Field::new(0, index_bits(shape.outputs()));
        Self {
            about: About::new(
                "route_registers",
                "The registers that empty a node, and read and write its routes.",
            ),
            dest: Wire::new(node_bits),
            port: Wire::new(port_bits),
            vc: Wire::new(vc_bits),
            found_tag: Wire::new(shape.tag_bits()),
            found_vc: Wire::new(shape.packet().header().vc.width()),
            detours: Wire::new(shape.detour_bits()),
            header: Wire::new(shape.packet().routing_bits().width()),
            is_unordered: match shape.adaptive {
                Some(_) => shape.packet().header().is_unordered,
                None => Field::new(0, 0),
            },
            port_in_tag,
            detours_in_tag: port_in_tag.then(shape.detour_bits()),
            detour_bits: narrow_field(route::DETOUR_LINKS, shape.detour_bits()),
            splitter: Splitter::new(2),
            bank: Bank::new(routing::BLOCK.times(1)),
            decoder: Decoder::new(route::BLOCK.times(1 << node_bits)),
            read_data: Reg::new(DATA_BITS),
            change: word(routing::CHANGE),
            reroute_bit: field(routing::REROUTE),
            progress: word(routing::PROGRESS),
            is_empty_bit: field(routing::IS_EMPTY),
            is_rewritten_bit: field(routing::IS_REWRITTEN),
            port_bits: field(route::PORT),
            vc_bits: field(route::VC),
            used_port_bits: narrow_field(route::PORT, port_bits),
            used_vc_bits: narrow_field(route::VC, vc_bits),
            links: Int(shape.links),
            vcs: Int(shape.vcs),
            ..Self::default()
        }
    }
}

impl Logic for RouteRegisters {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, bank, decoder);
        dff_setup!(
            self,
            clock,
            reroutes,
            is_empty,
            is_possible,
            writes,
            looked,
            is_done,
            read_data
        );
        AccessIn::link(&mut self.bus, &mut self.splitter.bus);
        AccessOut::join(&mut self.splitter.slave[0], &mut self.bank.bus);
        self.bank.rst.next = self.rst.val();
        if self.is_quiet.val() {
            self.reroutes.d.next =
                (self.bank.stored[0][self.change.val()].val() >> self.reroute_bit.val()).any();
        }
        self.reroute.next = self.reroutes.q.val();
        self.is_empty.d.next =
            self.reroutes.q.val() && self.is_flushed.val() && self.is_loaded.val();
        self.bank.shown[0][self.progress.val()].next = (self.is_empty.q.val()
            << self.is_empty_bit.val())
            | (self.is_rewritten.val() << self.is_rewritten_bit.val());

        self.decoder.start.next = self.bus.start.val();
        self.decoder.by_mail.next = self.bus.by_mail.val();
        self.decoder.address.next = self.bus.address.val();
        self.is_possible.d.next = self.bus.write_data.val() >> self.port_bits.val()
            <= self.links.val()
            && self.bus.write_data.val() >> self.vc_bits.val() < self.vcs.val();
        self.writes.d.next = self.decoder.hit.val()
            && self.bus.write.val()
            && self.is_empty.q.val()
            && self.is_possible.q.val();
        self.write.next = self.writes.q.val();
        self.dest.next = self.decoder.instance.val();
        self.header.next = self.dest.val() | (true << self.is_unordered.val());
        self.detours.next = self.bus.write_data.val() >> self.detour_bits.val();
        self.port.next = self.bus.write_data.val() >> self.used_port_bits.val();
        self.vc.next = self.bus.write_data.val() >> self.used_vc_bits.val();

        self.look.next = self.decoder.hit.val() && !self.bus.write.val() && self.is_loaded.val();
        self.looked.d.next = self.look.val();
        self.read_data.d.next = 0.into();
        if self.looked.q.val() {
            self.read_data.d.next = ((self.found_tag.val() >> self.port_in_tag.val())
                << self.port_bits.val())
                | (self.found_vc.val() << self.vc_bits.val())
                | ((self.found_tag.val() >> self.detours_in_tag.val()) << self.detour_bits.val());
        }
        self.is_done.d.next = self.looked.q.val() || self.writes.q.val();
        self.splitter.slave[1].done.next = self.is_done.q.val();
        self.splitter.slave[1].read_data.next = self.read_data.q.val();
    }
}

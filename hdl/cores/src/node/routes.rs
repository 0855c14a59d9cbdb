//! A node's route tables: one for each input, all with the same contents.
//!
//! One bitstream serves every node, so it holds every node's routes, as runs of destinations that
//! go the same way. After reset, this node's are copied into the tables.
//!
//! Ports: `lookup` takes a header's first word, and gives its output and virtual channel a cycle
//! later. An unordered packet's detours come above the output.
//! `route_*` writes one entry. `wipe` visits every node's number once while `loading`.
//! Timing: loading takes a cycle for each number, and two more for each run.
//! Reset: starts loading, from when `node` must be steady. Once routes have been written, they are
//! kept, unless `route.restore` is high too: the node must go on agreeing with the others.

use linkloom_verilog::dialect::*;

use super::{Hop, NodeShape};
use crate::packet::Header;
use crate::primitives::{Rom, Table, index_bits};

#[derive(LogicInterface, Default)]
pub struct Lookup {
    pub look: Signal<In, Bit>,
    pub header: Wire<In>,
    pub output: Wire<Out>,
    pub vc: Wire<Out>,
}

/// Writes the way to one destination.
#[derive(LogicInterface, Default)]
pub struct RoutePort {
    pub write: Signal<In, Bit>,
    pub dest: Wire<In>,
    pub port: Wire<In>,
    pub vc: Wire<In>,
    pub detours: Wire<In>,
    pub restore: Signal<In, Bit>,
    /// Writes are ignored while this is low.
    pub ready: Signal<Out, Bit>,
}

impl RoutePort {
    pub fn new(shape: &NodeShape) -> Self {
        Self {
            dest: Wire::new(shape.packet().node_bits),
            port: Wire::new(shape.route_port_bits()),
            vc: Wire::new(index_bits(shape.vcs)),
            detours: Wire::new(shape.detour_bits()),
            ..Self::default()
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct Routes {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub node: Wire<In>,
    pub route: RoutePort,
    pub lookup: Vec<Lookup>,
    pub rewritten: Signal<Out, Bit>,
    pub loading: Signal<Out, Bit>,
    pub wipe: Signal<Out, Bit>,
    pub wipe_address: Wire<Out>,

    rom: Rom,
    run: Reg,
    /// A one is shifted in each cycle until `current` is the run that `run` names.
    fetching: Reg,
    current: Reg,
    destination: Reg,
    is_loading: DFF<Bit>,
    copies: Signal<Local, Bit>,
    is_rewritten: DFF<Bit>,
    wipes: DFF<Bit>,
    write: DFF<Bit>,
    was_loading: DFF<Bit>,
    write_address: Reg,
    write_entry: Reg,
    table: Vec<Table>,
    endpoint: Vec<Reg>,
    is_unordered: Vec<Reg>,

    header: Header,
    port: Field,
    vc: Field,
    detours: Field,
    detours_in_tag: Field,
    hop: Field,
    run_end: Field,
    above_run: Field,
    links: Int,
    vcs: Int,
    endpoints: Int,
    /// The first channel of each endpoint's class.
    first_channel: Vec<Const>,
    has_classes: Flag,
}

/// The last destination of each run, and its hop.
fn runs(hops: &[Option<Hop>], numbers: usize) -> Vec<(usize, Option<Hop>)> {
    let hop = |destination: usize| hops.get(destination).copied().flatten();
    (0..numbers)
        .filter(|&last| last + 1 == numbers || hop(last) != hop(last + 1))
        .map(|last| (last, hop(last)))
        .collect()
}

impl Routes {
    pub fn new(shape: &NodeShape) -> Self {
        let header: Header = shape.packet().header();
        // The registers and the global counter each read a table of their own.
        let inputs: usize = shape.outputs()
            + usize::from(shape.control.is_some())
            + usize::from(shape.counter_master.is_some());
        let node_bits: usize = header.destination.width();
        let port: Field = Field::new(0, shape.route_port_bits());
        let vc: Field = port.then(index_bits(shape.vcs));
        let detours: Field = vc.then(shape.detour_bits());
        let run_end: Field = detours.then(node_bits);

        let rows: Vec<_> = (0..1 << node_bits)
            .map(|node| {
                runs(
                    shape.routes.get(node).map_or(&[], Vec::as_slice),
                    1 << node_bits,
                )
            })
            .collect();
        let run_bits: usize = index_bits(rows.iter().map(Vec::len).fold(2, usize::max));
        let word = |&(last, hop): &(usize, Option<Hop>)| {
            let Hop {
                port,
                vc: channel,
                detours: links,
            } = hop.unwrap_or(Hop {
                port: shape.links,
                vc: 0,
                detours: 0,
            });
            (port | channel << vc.offset() | last << run_end.offset()) as u32
                | links << detours.offset()
        };
        let words = rows.iter().flat_map(|row| {
            row.iter()
                .map(word)
                .chain(std::iter::repeat(0))
                .take(1 << run_bits)
        });
        let lookup = |_| Lookup {
            header: Wire::new(shape.packet().routing_bits().width()),
            output: Wire::new(shape.tag_bits()),
            vc: Wire::new(header.vc.width()),
            ..Lookup::default()
        };
        Self {
            about: About::new(
                "routes",
                "A route table for each input, loaded after reset with this node's share of the ROM.",
            ),
            node: Wire::new(node_bits),
            route: RoutePort::new(shape),
            lookup: (0..inputs).map(lookup).collect(),
            wipe_address: Wire::new(node_bits),
            rom: Rom::new(words.collect(), run_end.end()),
            run: Reg::new(run_bits),
            fetching: Reg::new(2),
            current: Reg::new(run_end.end()),
            destination: Reg::new(node_bits),
            write_address: Reg::new(node_bits),
            write_entry: Reg::new(detours.end()),
            table: (0..inputs)
                .map(|_| Table::new(node_bits, detours.end()))
                .collect(),
            endpoint: Reg::many(inputs, header.endpoint.width()),
            is_unordered: Reg::many(inputs, header.is_unordered.width()),
            detours,
            detours_in_tag: Field::new(index_bits(shape.outputs()), detours.width()),
            header,
            port,
            vc,
            hop: Field::new(0, detours.end()),
            run_end,
            above_run: Field::new(run_bits, node_bits),
            links: Int(shape.links),
            vcs: Int(shape.vcs),
            endpoints: Int(shape.local_ports()),
            first_channel: (0..shape.local_ports())
                .map(|e| {
                    Const::new(
                        header.vc.width(),
                        shape.class_of(e) * shape.channels_a_class(),
                    )
                })
                .collect(),
            has_classes: Flag::new(shape.classes() > 0),
            ..Self::default()
        }
    }
}

impl Logic for Routes {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            run,
            fetching,
            current,
            destination,
            is_loading,
            write,
            was_loading,
            write_address,
            write_entry
        );
        clock!(self, clock, rom);
        self.rom.address.next = self.run.q.val() | (self.node.val() << self.above_run.val());
        self.current.d.next = self.rom.data.val();
        self.fetching.d.next = (self.fetching.q.val() << 1) | 1;
        self.copies.next = self.is_loading.q.val() && self.fetching.q.val().all();
        if self.copies.val() {
            self.destination.d.next = self.destination.q.val() + 1;
            self.is_loading.d.next = !self.destination.q.val().all();
            if self.destination.q.val() == self.current.q.val() >> self.run_end.val() {
                self.run.d.next = self.run.q.val() + 1;
                self.fetching.d.next = 0.into();
            }
        }
        if self.rst.val() {
            self.is_loading.d.next = true;
            self.run.d.next = 0.into();
            self.fetching.d.next = 0.into();
            self.destination.d.next = 0.into();
        }

        dff_setup!(self, clock, is_rewritten, wipes);
        self.wipes.d.next = self.copies.val();
        self.was_loading.d.next = self.is_loading.q.val() || self.rst.val();
        if self.is_loading.q.val() {
            self.write.d.next = self.copies.val() && !self.is_rewritten.q.val();
            self.write_address.d.next = self.destination.q.val();
            self.write_entry.d.next = self.current.q.val() >> self.hop.val();
        } else {
            self.write.d.next = self.route.write.val();
            self.is_rewritten.d.next = self.is_rewritten.q.val() || self.route.write.val();
            self.write_address.d.next = self.route.dest.val();
            self.write_entry.d.next = self.route.port.val()
                | (self.route.vc.val() << self.vc.val())
                | (self.route.detours.val() << self.detours.val());
            if self.route.port.val() >= self.links.val() || self.route.vc.val() >= self.vcs.val() {
                self.write_entry.d.next = self.links.val().into();
            }
        }
        if self.rst.val() && self.route.restore.val() {
            self.is_rewritten.d.next = false;
        }
        self.route.ready.next = !self.is_loading.q.val();
        self.rewritten.next = self.is_rewritten.q.val();
        self.loading.next = self.was_loading.q.val();
        self.wipe.next = self.wipes.q.val();
        self.wipe_address.next = self.write_address.q.val();

        for i in 0..self.table.len() {
            clock!(self, clock, table[i]);
            dff_setup!(self, clock, endpoint[i], is_unordered[i]);
            self.table[i].write.next = self.write.q.val();
            self.table[i].write_address.next = self.write_address.q.val();
            self.table[i].write_entry.next = self.write_entry.q.val();
            self.table[i].look.next = self.lookup[i].look.val();
            self.table[i].address.next =
                self.lookup[i].header.val() >> self.header.destination.val();
            if self.lookup[i].look.val() {
                self.endpoint[i].d.next = self.lookup[i].header.val() >> self.header.endpoint.val();
                self.is_unordered[i].d.next =
                    self.lookup[i].header.val() >> self.header.is_unordered.val();
            }
            self.lookup[i].vc.next = self.table[i].entry.val() >> self.vc.val();
            self.lookup[i].output.next = self.table[i].entry.val() >> self.port.val();
            if self.is_unordered[i].q.val().any() {
                self.lookup[i].output.next = (self.table[i].entry.val() >> self.port.val())
                    | ((self.table[i].entry.val() >> self.detours.val())
                        << self.detours_in_tag.val());
            }
            for e in 1..self.endpoints.val() {
                if self.has_classes.val() && self.endpoint[i].q.val() == e {
                    self.lookup[i].vc.next =
                        self.first_channel[e].val() + (self.table[i].entry.val() >> self.vc.val());
                }
                if self.table[i].entry.val() >> self.port.val() == self.links.val()
                    && self.endpoint[i].q.val() == e
                {
                    self.lookup[i].output.next = (self.links.val() + e).into();
                }
            }
        }
    }
}

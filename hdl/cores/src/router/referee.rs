//! The arbiter of an output with virtual channels: the queues on each channel take turns, and so do
//! the channels that have a packet and credit.
//!
//! Ports: `asking[c]` has a bit for each queue that may use channel `c`, and `request` one for each
//! that can reach this output. `connected` names one of those, until its request falls.
//! `channel` is that packet's. With classes, each has an equal run of the channels; `weight` and
//! `moves` are the `Scheduler`'s.
//! Timing: `connected` rises 2 cycles after a request, and is zero for a cycle between packets.
//! Reset: by the requests falling.

use linkloom_verilog::dialect::*;

use super::{Classes, Scheduler, WEIGHT_BITS};

use crate::lane::pair::side_by_side;
use crate::primitives::{RoundRobin, index_bits};

#[derive(LogicBlock, Default)]
pub struct Referee {
    about: About,
    pub clock: Signal<In, Clock>,
    pub request: Wire<In>,
    pub asking: Vec<Wire<In>>,
    pub blocked: Wire<In>,
    pub weight: Vec<Wire<In>>,
    pub moves: Wire<In>,
    pub connected: Wire<Out>,
    pub channel: Wire<Out>,

    queue_turns: Vec<RoundRobin>,
    /// The queue whose turn it is on each channel, if that channel's bit of `is_ready` is set.
    owner: Vec<Reg>,
    is_ready: Reg,
    ready: Wire<Local>,
    scheduler: Vec<Scheduler>,
    /// `is_ready`, but for what the scheduler says.
    has_packet: Reg,
    class_has_packet: Wire<Local>,
    class_is_current: Wire<Local>,
    may_go: Wire<Local>,
    /// The channels of a class take turns among themselves, whatever goes in between.
    sibling_turns: Vec<RoundRobin>,
    last_sibling: Vec<Reg>,
    channel_turns: RoundRobin,
    last_channel: Reg,
    goes: Wire<Local>,
    picked: Wire<Local>,
    connection: Reg,
    is_busy: DFF<Bit>,
    seat: Vec<Seat>,
    class_channels: Vec<Const>,
    class_of: Vec<Int>,
    sibling_of: Vec<Int>,
    siblings: Vec<Field>,
}

/// A queue's place on one channel, and at the output.
#[derive(LogicInterface)]
struct Seat {
    channel: Int,
    place: Int,
    rank: Int,
}

impl Referee {
    /// `channels` lists each one's queues, by their rank among all `queues`.
    pub fn new(queues: usize, channels: &[Vec<usize>], classes: Option<Classes>) -> Self {
        let seats = channels.iter().enumerate().flat_map(|(channel, ranks)| {
            ranks.iter().enumerate().map(move |(place, &rank)| Seat {
                channel: Int(channel),
                place: Int(place),
                rank: Int(rank),
            })
        });
        let (count, sizes) = (channels.len(), || channels.iter().map(Vec::len));
        let class_count: usize = classes.map_or(0, |it| it.count);
        let channels_a_class: usize = count / class_count.max(1);
        Self {
            about: About::new(
                "referee",
                "Gives turns to the queues on each virtual channel, and to the channels with credit.",
            ),
            request: Wire::new(queues),
            asking: sizes().map(Wire::new).collect(),
            blocked: Wire::new(if count > 1 { count } else { 0 }),
            connected: Wire::new(queues),
            channel: Wire::new(index_bits(count)),
            queue_turns: sizes().map(RoundRobin::new).collect(),
            owner: sizes().map(|size| Reg::new(index_bits(size))).collect(),
            is_ready: Reg::new(count),
            ready: Wire::new(count),
            channel_turns: RoundRobin::new(count),
            last_channel: Reg::new(index_bits(count)),
            goes: Wire::new(count),
            picked: Wire::new(queues),
            connection: Reg::new(queues),
            seat: seats.collect(),
            weight: wires(class_count, WEIGHT_BITS),
            moves: Wire::new(class_count.min(1)),
            scheduler: optional(classes.map(Scheduler::new)),
            has_packet: Reg::new(class_count * channels_a_class),
            class_has_packet: Wire::new(class_count),
            class_is_current: Wire::new(class_count),
            may_go: Wire::new(class_count * channels_a_class),
            class_channels: (0..class_count)
                .map(|class| {
                    Word::from_bits((0..count).map(|c| c / channels_a_class == class)).into()
                })
                .collect(),
            sibling_turns: (0..class_count)
                .map(|_| RoundRobin::new(channels_a_class))
                .collect(),
            last_sibling: Reg::many(class_count, index_bits(channels_a_class)),
            siblings: side_by_side(class_count, channels_a_class),
            sibling_of: (0..count).map(|c| Int(c % channels_a_class)).collect(),
            class_of: (0..count).map(|c| Int(c / channels_a_class)).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Referee {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, is_ready, last_channel, connection, is_busy);
        for c in 0..self.owner.len() {
            dff_setup!(self, clock, owner[c]);
            self.queue_turns[c].request.next = self.asking[c].val();
            self.queue_turns[c].current.next = self.owner[c].q.val();
            if !self.asking[c].val().get_bit(self.owner[c].q.val()) {
                self.owner[c].d.next = self.queue_turns[c].successor.val();
            }
            self.ready.next = self.ready.val().replace_bit(c, self.asking[c].val().any());
        }
        self.is_ready.d.next = self.ready.val() & !(self.ready.val() & self.blocked.val());
        dff_setup!(self, clock, has_packet);
        for only in 0..self.scheduler.len() {
            clock!(self, clock, scheduler[only]);
            self.has_packet.d.next = self.ready.val() & !self.blocked.val();
            for k in 0..self.class_channels.len() {
                self.scheduler[only].weight[k].next = self.weight[k].val();
                dff_setup!(self, clock, last_sibling[k]);
                self.sibling_turns[k].request.next =
                    self.has_packet.q.val() >> self.siblings[k].val();
                self.sibling_turns[k].current.next = self.last_sibling[k].q.val();
                self.class_has_packet.next = self.class_has_packet.val().replace_bit(
                    k,
                    (self.has_packet.q.val() & self.class_channels[k].val()).any(),
                );
                self.class_is_current.next = self.class_is_current.val().replace_bit(
                    k,
                    self.class_channels[k]
                        .val()
                        .get_bit(self.last_channel.q.val()),
                );
            }
            for c in 0..self.owner.len() {
                self.may_go.next = self.may_go.val().replace_bit(
                    c,
                    self.scheduler[only]
                        .may_go
                        .val()
                        .get_bit(self.class_of[c].val())
                        && self.sibling_turns[self.class_of[c].val()].successor.val()
                            == self.sibling_of[c].val(),
                );
                if self.last_channel.q.val() == c {
                    self.last_sibling[self.class_of[c].val()].d.next =
                        self.sibling_of[c].val().into();
                }
            }
            self.scheduler[only].has_packet.next = self.class_has_packet.val();
            self.scheduler[only].current.next = self.class_is_current.val();
            self.scheduler[only].is_busy.next = self.is_busy.q.val();
            self.scheduler[only].moves.next = self.moves.val().any();
            self.is_ready.d.next = self.ready.val() & !self.blocked.val() & self.may_go.val();
        }

        self.channel_turns.request.next = self.is_ready.q.val();
        self.channel_turns.current.next = self.last_channel.q.val();
        for c in 0..self.owner.len() {
            self.goes.next = self.goes.val().replace_bit(
                c,
                self.is_ready.q.val().get_bit(c) && self.channel_turns.successor.val() == c,
            );
        }
        self.picked.next = 0.into();
        for s in 0..self.seat.len() {
            self.picked.next = self.picked.val().replace_bit(
                self.seat[s].rank.val(),
                self.picked.val().get_bit(self.seat[s].rank.val())
                    || (self.goes.val().get_bit(self.seat[s].channel.val())
                        && self.owner[self.seat[s].channel.val()].q.val()
                            == self.seat[s].place.val()),
            );
        }
        if self.is_busy.q.val() {
            self.connection.d.next = self.connection.q.val() & self.request.val();
            self.is_busy.d.next = (self.connection.q.val() & self.request.val()).any();
        } else {
            self.connection.d.next = self.picked.val() & self.request.val();
            self.is_busy.d.next = self.is_ready.q.val().any();
            if self.is_ready.q.val().any() {
                self.last_channel.d.next = self.channel_turns.successor.val();
            }
        }
        self.connected.next = self.connection.q.val();
        self.channel.next = self.last_channel.q.val();
    }
}

//! Queues, arbiters and a crossbar with only the crosspoints that are asked for.
//!
//! Ports: one `arrival` for each queue, whose tag is a position in that queue's list of outputs.
//! One `departure` for each output, as in `Output`. Frames leave a queue in order, and never interleave at an output.
//! `drain` has an entry for each queue behind credits; those come first. `head` shows what each
//! queue is waiting for, unless the pace is `Direct`.
//! Timing: as `Pace` says.
//! Reset: drops everything inside.

use linkloom_verilog::dialect::*;

use super::{
    Classes, Detouring, DrainOut, Outlook, OutlookOut, Output, Queue, QueueShape, Steering,
    WEIGHT_BITS,
};
use crate::primitives::index_bits;
use crate::stream::{WordsIn, WordsOut};

/// How far a switch trades cycles for a faster clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// 2 cycles from `arrival` to `departure`, or 3 through block RAM, and none between frames.
    Direct,
    /// 3 cycles, and 2 between frames. `departure.ready` acts a cycle late, so that it need not
    /// reach a queue's block RAM, and every valid word must be taken.
    Registered,
    /// The same with virtual channels, which a frame's first word names: 5 cycles, and 3 between
    /// frames. A frame does not start on a channel that is `blocked`.
    Channelled(Channels),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channels {
    pub vcs: usize,
    /// Where a frame's first word names one.
    pub vc_offset: usize,
    /// With this, a queue's last channel is for detours.
    pub detouring: Option<Detouring>,
    /// With these, each class has an equal run of the channels, and a queue keeps to one.
    pub classes: Option<Classes>,
}

impl Pace {
    pub(super) fn channels(self) -> Option<Channels> {
        match self {
            Pace::Channelled(channels) => Some(channels),
            _ => None,
        }
    }

    /// How many links a tag offers as detours.
    pub(super) fn detour_links(self) -> usize {
        self.channels()
            .and_then(|it| it.detouring)
            .map_or(0, |it| it.links)
    }
}

/// A queue's request for one channel of an output, and its position as each side counts.
#[derive(LogicInterface)]
struct Claim {
    queue: Int,
    own_channel: Int,
    slot: Int,
    output: Int,
    channel: Int,
    place: Int,
    /// The output has a single channel, whatever the frame names.
    takes_any: Flag,
}

/// A queue whose packets may take detours.
#[derive(LogicInterface)]
struct Strayer {
    queue: Int,
    class: Int,
}

/// A crosspoint, and its position as each side counts.
#[derive(LogicInterface)]
struct Crosspoint {
    queue: Int,
    slot: Int,
    output: Int,
    rank: Int,
}

#[derive(LogicInterface)]
pub struct Head {
    pub request: Wire<Out>,
    pub word: Wire<Out>,
}

#[derive(LogicBlock, Default)]
pub struct Switch {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub arrival: Vec<WordsIn>,
    pub departure: Vec<WordsOut>,
    pub blocked: Vec<Wire<In>>,
    pub drain: Vec<DrainOut>,
    pub head: Vec<Head>,
    pub steering: Vec<Steering>,
    pub weight: Vec<Wire<In>>,

    queue: Vec<Queue>,
    output: Vec<Output>,
    outlook: Vec<Outlook>,
    grants: Vec<Wire<Local>>,
    requests: Vec<Wire<Local>>,
    valids: Vec<Wire<Local>>,
    lasts: Vec<Wire<Local>>,
    askings: Vec<Vec<Wire<Local>>>,
    cross: Vec<Crosspoint>,
    claim: Vec<Claim>,
    strayer: Vec<Strayer>,
    weighed_outputs: Int,
    detour_links: Int,
    discarded: Vec<Const>,
}

/// Every claim, and for each output and channel the ranks of the queues that have one.
fn claims(
    cross: &[Crosspoint],
    queues: &[Queue],
    first_channels: &[usize],
    channels: &[usize],
    pace: Pace,
) -> (Vec<Claim>, Vec<Vec<Vec<usize>>>) {
    if pace.channels().is_none() {
        return (Vec::new(), vec![Vec::new(); channels.len()]);
    }
    let mut ranks: Vec<Vec<Vec<usize>>> = channels.iter().map(|&n| vec![Vec::new(); n]).collect();
    let mut claims: Vec<Claim> = Vec::new();
    for point in cross {
        let takes_any: bool = channels[point.output.0] == 1;
        let first: usize = first_channels[point.queue.0];
        let open = if takes_any {
            0..1
        } else {
            first..first + queues[point.queue.0].asking.len()
        };
        for (own_channel, channel) in open.enumerate() {
            let members: &mut Vec<usize> = &mut ranks[point.output.0][channel];
            claims.push(Claim {
                queue: point.queue,
                own_channel: Int(own_channel),
                slot: point.slot,
                output: point.output,
                channel: Int(channel),
                place: Int(members.len()),
                takes_any: Flag::new(takes_any),
            });
            members.push(point.rank.0);
        }
    }
    (claims, ranks)
}

impl Switch {
    /// `channels` has each output's number of them. Every channel is open to some queue.
    pub fn new(queues: &[QueueShape], channels: &[usize], width: usize, pace: Pace) -> Self {
        let mut fan_in: Vec<usize> = vec![0; channels.len()];
        let mut cross: Vec<Crosspoint> = Vec::new();
        for (queue, shape) in queues.iter().enumerate() {
            for (slot, output) in shape
                .outputs
                .iter()
                .enumerate()
                .filter_map(|(slot, output)| Some((slot, (*output)?)))
            {
                cross.push(Crosspoint {
                    queue: Int(queue),
                    slot: Int(slot),
                    output: Int(output),
                    rank: Int(fan_in[output]),
                });
                fan_in[output] += 1;
            }
        }
        let queue: Vec<Queue> = queues
            .iter()
            .map(|shape| Queue::new(shape, width, pace))
            .collect();
        let first_channels: Vec<usize> = queues.iter().map(|shape| shape.channels.start).collect();
        let (claim, ranks) = claims(&cross, &queue, &first_channels, channels, pace);
        let classes: Option<Classes> = pace.channels().and_then(|it| it.classes);
        let detouring = pace.channels().filter(|it| it.detouring.is_some());
        let bit_per_queue = || fan_in.iter().map(|&queues| Wire::new(queues)).collect();
        let output: Vec<Output> = fan_in
            .iter()
            .zip(&ranks)
            .map(|(&queues, ranks)| Output::new(queues, width, pace, ranks))
            .collect();
        let (outputs, slots) = (
            channels.len(),
            queues.iter().map(|shape| shape.outputs.len()),
        );
        Self {
            about: About::new(
                "switch",
                format!(
                    "A cut-through crossbar from {} queues to {outputs} outputs.",
                    queues.len()
                ),
            ),
            arrival: slots
                .clone()
                .map(|slots| WordsIn::new(width, index_bits(slots) + pace.detour_links()))
                .collect(),
            blocked: output
                .iter()
                .map(|output| Wire::new(output.blocked.width()))
                .collect(),
            drain: queues
                .iter()
                .filter(|shape| shape.behind_credits)
                .map(|_| DrainOut::default())
                .collect(),
            head: slots
                .clone()
                .filter(|_| pace != Pace::Direct)
                .map(|slots| Head {
                    request: Wire::new(slots),
                    word: Wire::new(width),
                })
                .collect(),
            departure: output
                .iter()
                .map(|output| WordsOut::new(width, output.departure.tag.width()))
                .collect(),
            strayer: (0..queue.len())
                .filter(|&q| !queue[q].outlook.is_empty())
                .map(|q| Strayer {
                    queue: Int(q),
                    class: Int(first_channels[q] / queues[q].channels.len()),
                })
                .collect(),
            weight: wires(classes.map_or(0, |it| it.count), WEIGHT_BITS),
            detour_links: Int(pace.detour_links()),
            weighed_outputs: Int(output.iter().filter(|it| !it.weight.is_empty()).count()),
            steering: optional(detouring.map(|_| Steering::new(pace.detour_links()))),
            outlook: detouring
                .iter()
                .flat_map(|it| {
                    let each: usize = it.vcs / classes.map_or(1, |classes| classes.count);
                    (0..it.vcs).step_by(each).map(move |first| {
                        Outlook::new(pace.detour_links(), first..first + each, it.vcs)
                    })
                })
                .collect(),
            queue,
            output,
            grants: slots.map(Wire::new).collect(),
            discarded: queues
                .iter()
                .map(|shape| Word::from_bits(shape.outputs.iter().map(Option::is_none)).into())
                .collect(),
            requests: bit_per_queue(),
            valids: bit_per_queue(),
            lasts: bit_per_queue(),
            askings: (ranks.iter())
                .map(|ranks| ranks.iter().map(|it| Wire::new(it.len())).collect())
                .collect(),
            cross,
            claim,
            ..Self::default()
        }
    }
}

impl Logic for Switch {
    #[hdl_gen]
    #[rustfmt::skip]
    fn update(&mut self) {
        for q in 0..self.queue.len() {
            self.grants[q].next = self.discarded[q].val();
        }
        for x in 0..self.cross.len() {
            self.requests[self.cross[x].output.val()].next = self.requests[self.cross[x].output.val()].val()
                .replace_bit(self.cross[x].rank.val(), self.queue[self.cross[x].queue.val()].request.val().get_bit(self.cross[x].slot.val()));
            self.valids[self.cross[x].output.val()].next = self.valids[self.cross[x].output.val()].val()
                .replace_bit(self.cross[x].rank.val(), self.queue[self.cross[x].queue.val()].valid.val());
            self.lasts[self.cross[x].output.val()].next = self.lasts[self.cross[x].output.val()].val()
                .replace_bit(self.cross[x].rank.val(), self.queue[self.cross[x].queue.val()].last.val());
            self.output[self.cross[x].output.val()].word[self.cross[x].rank.val()].next =
                self.queue[self.cross[x].queue.val()].word.val();
            self.grants[self.cross[x].queue.val()].next = self.grants[self.cross[x].queue.val()].val()
                .replace_bit(self.cross[x].slot.val(), self.output[self.cross[x].output.val()].grant.val().get_bit(self.cross[x].rank.val()));
        }
        for x in 0..self.claim.len() {
            if self.claim[x].takes_any.val() {
                self.askings[self.claim[x].output.val()][0].next = self.requests[self.claim[x].output.val()].val();
            } else {
                self.askings[self.claim[x].output.val()][self.claim[x].channel.val()].next = self.askings[self.claim[x].output.val()][self.claim[x].channel.val()].val()
                    .replace_bit(self.claim[x].place.val(), self.queue[self.claim[x].queue.val()].asking[self.claim[x].own_channel.val()].val().get_bit(self.claim[x].slot.val()));
            }
            self.output[self.claim[x].output.val()].asking[self.claim[x].channel.val()].next =
                self.askings[self.claim[x].output.val()][self.claim[x].channel.val()].val();
        }
        for q in 0..self.queue.len() {
            clock!(self, clock, queue[q]);
            self.queue[q].rst.next = self.rst.val();
            self.queue[q].grant.next = self.grants[q].val();
            WordsIn::link(&mut self.arrival[q], &mut self.queue[q].arrival);
        }
        for k in 0..self.outlook.len() {
            clock!(self, clock, outlook[k]);
            Steering::link(&mut self.steering[0], &mut self.outlook[k].steering);
            for l in 0..self.detour_links.val() {
                self.outlook[k].link[l].is_ready.next = self.departure[l].ready.val();
                self.outlook[k].link[l].blocked.next = self.blocked[l].val();
                self.outlook[k].link[l].is_wanted.next = self.requests[l].val().any();
                self.outlook[k].link[l].is_awaited.next = self.output[l].is_awaited.val().any();
            }
        }
        for s in 0..self.strayer.len() {
            OutlookOut::join(&mut self.outlook[self.strayer[s].class.val()].outlook, &mut self.queue[self.strayer[s].queue.val()].outlook[0]);
        }
        for o in 0..self.weighed_outputs.val() {
            for k in 0..self.weight.len() {
                self.output[o].weight[k].next = self.weight[k].val();
            }
        }
        for q in 0..self.drain.len() {
            DrainOut::link(&mut self.drain[q], &mut self.queue[q].drain[0]);
        }
        for q in 0..self.head.len() {
            self.head[q].request.next = self.queue[q].request.val();
            self.head[q].word.next = self.queue[q].word.val();
        }
        for o in 0..self.output.len() {
            self.output[o].blocked.next = self.blocked[o].val();
            clock!(self, clock, output[o]);
            self.output[o].rst.next = self.rst.val();
            self.output[o].request.next = self.requests[o].val();
            self.output[o].valid.next = self.valids[o].val();
            self.output[o].last.next = self.lasts[o].val();
            WordsOut::link(&mut self.departure[o], &mut self.output[o].departure);
        }
    }
}

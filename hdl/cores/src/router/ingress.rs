//! One input of the stand-alone router: steers each frame to a virtual channel, or drops it.
//!
//! Ports: a frame for output `tdest` goes to `channel[tdest % channels]`, tagged `tdest / channels`.
//! One for an output that does not exist is taken at full rate, and `dropped` is high for one cycle
//! after its last word.
//! Timing: combinational, but for `dropped`.
//! Reset: clears `dropped`.

use linkloom_verilog::dialect::*;

use super::RouterShape;
use crate::primitives::index_bits;
use crate::stream::{AxisIn, Payload, WordsOut};

#[derive(LogicBlock, Default)]
pub struct Ingress {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub s_axis: AxisIn,
    pub channel: Vec<WordsOut>,
    pub dropped: Signal<Out, Bit>,

    exists: Signal<Local, Bit>,
    channel_number: Wire<Local>,
    slot: Wire<Local>,
    /// Absent if every `tdest` names a port.
    just_dropped: Reg,

    payload: Payload,
    ports: Int,
    channels: Int,
    /// With a power of two of channels, dividing is only slicing.
    divides_evenly: Flag,
    remainder: Field,
    quotient: Field,
    slot_bits: Vec<Field>,
    number: Vec<Int>,
}

impl Ingress {
    pub fn new(shape: RouterShape) -> Self {
        let (payload, channels) = (shape.payload(), shape.queues());
        let slot_bits: Vec<Field> = (0..channels)
            .map(|vc| Field::new(0, index_bits(shape.reach(vc).len())))
            .collect();
        let remainder: Field = Field::new(0, index_bits(channels));
        Self {
            about: About::new(
                "ingress",
                format!("One router input. It steers each frame to channel `tdest % {channels}`."),
            ),
            s_axis: AxisIn::new(payload, shape.port_bits()),
            channel: slot_bits
                .iter()
                .map(|slot| WordsOut::new(payload.width(), slot.width()))
                .collect(),
            channel_number: Wire::new(remainder.width()),
            slot: Wire::new(slot_bits[0].width()),
            just_dropped: Reg::new(usize::from(!shape.ports.is_power_of_two())),
            payload,
            ports: Int(shape.ports),
            channels: Int(channels),
            divides_evenly: Flag::new(channels.is_power_of_two()),
            remainder,
            quotient: remainder.then(slot_bits[0].width()),
            slot_bits,
            number: (0..shape.ports).map(Int).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Ingress {
    #[hdl_gen]
    fn update(&mut self) {
        self.exists.next = self.s_axis.tdest.val() < self.ports.val();
        if self.divides_evenly.val() {
            self.channel_number.next = self.s_axis.tdest.val() >> self.remainder.val();
            self.slot.next = self.s_axis.tdest.val() >> self.quotient.val();
        } else {
            self.channel_number.next = 0.into();
            self.slot.next = 0.into();
            for port in 0..self.number.len() {
                if self.s_axis.tdest.val() == port {
                    self.channel_number.next = self.number[port % self.channels.val()].val().into();
                    self.slot.next = self.number[port / self.channels.val()].val().into();
                }
            }
        }

        self.s_axis.tready.next = !self.exists.val();
        for vc in 0..self.channel.len() {
            self.channel[vc].valid.next =
                self.s_axis.tvalid.val() && self.exists.val() && self.channel_number.val() == vc;
            self.channel[vc].word.next = (self.s_axis.tdata.val() << self.payload.data.val())
                | (self.s_axis.tkeep.val() << self.payload.keep.val());
            self.channel[vc].last.next = self.s_axis.tlast.val();
            self.channel[vc].tag.next = self.slot.val() >> self.slot_bits[vc].val();
            self.s_axis.tready.next = self.s_axis.tready.val()
                || (self.channel[vc].ready.val() && self.channel_number.val() == vc);
        }

        dff_setup!(self, clock, just_dropped);
        self.just_dropped.d.next = (self.s_axis.tvalid.val()
            && self.s_axis.tlast.val()
            && !self.exists.val()
            && !self.rst.val())
        .into();
        self.dropped.next = self.just_dropped.q.val().any();
    }
}

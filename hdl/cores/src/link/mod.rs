//! A reliable link: credits, CRC and go-back-N replay over one lane. `format` has the protocol.
//!
//! Ports: `packets` go out, and `push`, `word`, `last` and `exit` come in, to one buffer for each
//! virtual channel, which reports back on `buffer`. Every good packet crosses once and in order;
//! marked copies may come between. `look` and `header` ask a route table, which answers on
//! `next_*` a cycle later. While `hold`, or a test, packets wait as for a cable that is out.
//! Timing: 4 cycles from `phy` to `push`, and 4 from `packets` to `phy`.
//! Reset: both ends drop what has not been acknowledged. Reset the buffers too. A managed link only
//! restarts its lane and is held, so that mail still crosses; `lane_rst` resets the rest.

mod courier;
mod format;
mod greeter;
mod parser;
mod receiver;
mod replay;
mod reporter;
mod sender;
mod tester;

use linkloom_registers::link::STATE_NAMES;
use linkloom_verilog::dialect::*;

use crate::control::{MailSlot, ViewOut};
use crate::lane::{Channel, SymbolPort};
use crate::primitives::index_bits;
use crate::router::DrainIn;
use crate::stream::WordsIn;
use crate::time::TimeSlot;
pub use courier::Courier;
pub use format::LinkShape;
use format::PORT_BITS;
pub use greeter::Greeter;
pub use parser::Parser;
pub use receiver::Receiver;
pub use replay::Replay;
pub use reporter::Reporter;
pub use sender::Sender;
pub use tester::Tester;

/// Why a link is down, and who was last at its far end.
#[derive(LogicInterface, Default)]
pub struct LinkState {
    pub status: Wire<Out>,
    pub peer_node: Wire<Out>,
    pub peer_port: Wire<Out>,
}

impl LinkState {
    pub fn new(shape: LinkShape) -> Self {
        Self {
            status: Wire::new(index_bits(STATE_NAMES.len())),
            peer_node: Wire::new(shape.packet.node_bits),
            peer_port: Wire::new(PORT_BITS),
        }
    }
}

#[derive(LogicBlock, Default)]
pub struct Link {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub lane_rst: Wire<In>,
    pub hold: Wire<In>,
    pub node: Wire<In>,
    pub port: Wire<In>,
    pub packets: WordsIn,
    pub blocked: Wire<Out>,
    pub push: Wire<Out>,
    pub word: Wire<Out>,
    pub last: Signal<Out, Bit>,
    pub exit: Wire<Out>,
    pub buffer: Vec<DrainIn>,
    pub look: Signal<Out, Bit>,
    pub header: Wire<Out>,
    pub next_output: Wire<In>,
    pub next_vc: Wire<In>,
    pub up: Signal<Out, Bit>,
    pub replays: Signal<Out, Bit>,
    pub state: LinkState,
    pub view: Vec<ViewOut>,
    pub mail: Vec<MailSlot>,
    pub time: Vec<TimeSlot>,
    pub phy: SymbolPort,

    channel: Channel,
    parser: Parser,
    receiver: Receiver,
    reporter: Reporter,
    greeter: Greeter,
    replay: Replay,
    sender: Sender,
    courier: Vec<Courier>,
    tester: Vec<Tester>,
    sends: Wire<Local>,
    node_bits: Field,
    port_bits: Field,
}

impl Link {
    pub fn new(shape: LinkShape, output_bits: usize) -> Self {
        let (receiver, replay) = (Receiver::new(shape, output_bits), Replay::new(shape));
        let node_bits: Field = Field::new(0, shape.packet.node_bits);
        Self {
            about: About::new(
                "link",
                "A reliable link: credits, CRC and go-back-N replay over one lane.",
            ),
            node: Wire::new(node_bits.width()),
            port: Wire::new(PORT_BITS),
            lane_rst: Wire::new(shape.is_managed.into()),
            hold: Wire::new(shape.is_managed.into()),
            view: optional(shape.is_managed.then(|| ViewOut::new(shape.view()))),
            mail: optional(shape.is_managed.then(MailSlot::default)),
            time: optional(shape.carries_time.then(TimeSlot::default)),
            courier: optional(shape.has_courier().then(|| Courier::new(shape))),
            tester: optional(shape.has_tester.then(|| Tester::new(shape.test_bits()))),
            packets: WordsIn::new(shape.packet.mark().end(), replay.packets.tag.width()),
            blocked: Wire::new(replay.blocked.width()),
            push: Wire::new(shape.packet.vcs),
            word: Wire::new(shape.packet.mark().end()),
            exit: Wire::new(output_bits),
            buffer: (0..shape.packet.vcs).map(|_| DrainIn::default()).collect(),
            header: Wire::new(shape.packet.width()),
            next_output: Wire::new(output_bits),
            next_vc: Wire::new(receiver.next_vc.width()),
            state: LinkState::new(shape),
            phy: SymbolPort::new(shape.channel),
            channel: Channel::new(shape.channel, false),
            parser: Parser::new(shape),
            receiver,
            reporter: Reporter::new(shape),
            greeter: Greeter::new(shape),
            replay,
            sender: Sender::new(shape),
            sends: Wire::new(shape.channel.pairs()),
            node_bits,
            port_bits: node_bits.then(PORT_BITS),
            ..Self::default()
        }
    }
}

impl Logic for Link {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, channel, parser, receiver, reporter, greeter, replay, sender
        );
        SymbolPort::link(&mut self.phy, &mut self.channel.phy);
        self.channel.rst.next = self.rst.val();
        self.channel.distrust.next = self.greeter.distrust.val();
        self.parser.open.next = self.channel.rx_open.val();
        self.sends.next = 0.into();
        for p in 0..self.channel.rx.len() {
            self.parser.pair[p].next = self.channel.rx[p].val();
            self.channel.tx[p].next = self.sender.pair[p].val();
            self.sends.next = self.sends.val().replace_bit(p, self.sender.send.val());
        }
        self.channel.tx_send.next = self.sends.val();

        self.greeter.rst.next = self.rst.val();
        self.greeter.up.next = self.channel.up.val();
        self.greeter.period_ends.next = self.channel.period_ends.val();
        self.greeter.place.next = self.node.val() | (self.port.val() << self.port_bits.val());
        self.greeter.got_block.next = self.parser.got_block.val();
        self.greeter.got_design.next = self.parser.got_design.val();
        self.greeter.got_identity.next = self.parser.got_identity.val();
        self.greeter.got_status.next = self.parser.got_status.val();
        self.greeter.message.next = self.parser.message.val();
        self.up.next = self.greeter.running.val();
        self.state.peer_node.next = self.greeter.peer.val() >> self.node_bits.val();
        self.state.peer_port.next = self.greeter.peer.val() >> self.port_bits.val();
        self.state.status.next = self.channel.status.val();
        if self.greeter.running.val() {
            self.state.status.next = 7.into();
        } else if self.greeter.refused.val() && self.channel.up.val() {
            self.state.status.next = 6.into();
        }

        self.receiver.rst.next = self.rst.val();
        self.receiver.forget.next = self.greeter.forget.val();
        self.receiver.parsed.next = self.parser.word.val();
        self.receiver.is_boundary.next = self.parser.is_boundary.val();
        self.receiver.is_header.next = self.parser.is_header.val();
        self.receiver.is_body.next = self.parser.is_body.val();
        self.receiver.starts_packet.next = self.parser.starts_packet.val();
        self.receiver.got_resume.next = self.parser.got_resume.val();
        self.receiver.message.next = self.parser.message.val();
        self.receiver.failed.next = self.parser.failed.val();
        self.receiver.next_output.next = self.next_output.val();
        self.receiver.next_vc.next = self.next_vc.val();
        self.look.next = self.parser.is_header.val();
        self.header.next = self.parser.word.val();
        self.push.next = self.receiver.push.val();
        self.word.next = self.receiver.word.val();
        self.last.next = self.receiver.last.val();
        self.exit.next = self.receiver.exit.val();

        self.reporter.forget.next = self.greeter.forget.val();
        self.reporter.running.next = self.greeter.running.val();
        self.reporter.tick.next = self.channel.tick.val();
        self.reporter.period_ends.next = self.channel.period_ends.val();
        self.reporter.line_is_idle.next = self.sender.is_idle.val();
        self.reporter.position.next = self.receiver.position.val();
        self.reporter.complaint.next = self.receiver.complaint.val();
        self.reporter.has_news.next = self.receiver.has_news.val();
        self.reporter.taken.next = self.sender.status_taken.val();
        for v in 0..self.buffer.len() {
            DrainIn::link(&mut self.buffer[v], &mut self.reporter.buffer[v]);
        }

        WordsIn::link(&mut self.packets, &mut self.replay.packets);
        self.blocked.next = self.replay.blocked.val();
        self.replays.next = self.replay.replays.val();
        self.replay.rst.next = self.rst.val();
        self.replay.forget.next = self.greeter.forget.val();
        self.replay.running.next = self.greeter.running.val();
        self.replay.tick.next = self.channel.tick.val();
        self.replay.got_status.next = self.parser.got_status.val();
        self.replay.message.next = self.parser.message.val();
        self.replay.take.next = self.sender.take.val();
        self.replay.rewind.next = self.sender.rewind.val();

        self.sender.up.next = self.channel.up.val();
        self.sender.running.next = self.greeter.running.val();
        self.sender.identity.next = self.greeter.identity.val();
        self.sender.must_resume.next = self.replay.must_resume.val();
        self.sender.acknowledged.next = self.replay.acknowledged.val();
        self.sender.status_is_due.next = self.reporter.is_due.val();
        self.sender.status.next = self.reporter.message.val();
        self.sender.has_word.next = self.replay.has_word.val();
        self.sender.has_word_soon.next = self.replay.has_word_soon.val();
        self.sender.word.next = self.replay.word.val();
        self.sender.last.next = self.replay.last.val();
        self.sender.tx_ready.next = self.channel.tx_ready.val();

        for only in 0..self.courier.len() {
            clock!(self, clock, courier[only]);
            self.courier[only].running.next = self.greeter.running.val().into();
            self.courier[only].up.next = self.channel.up.val();
            self.courier[only].taken.next = self.sender.mail_taken.val().any();
            self.courier[only].got_mail.next = self.parser.got_mail.val().any();
            self.courier[only].heard.next = self.parser.message.val();
            self.reporter.has_mail.next = self.courier[only].has_mail.val().into();
            self.sender.has_mail.next = self.courier[only].has_mail.val().into();
            self.sender.mail.next = self.courier[only].message.val();
        }
        for only in 0..self.time.len() {
            TimeSlot::link(&mut self.time[only], &mut self.courier[0].time[only]);
        }
        for only in 0..self.view.len() {
            self.channel.rst.next = self.lane_rst.val().any();
            self.greeter.rst.next = self.lane_rst.val().any();
            self.greeter.wipe.next = self.rst.val().into();
            self.greeter.hold.next = self.hold.val() | self.rst.val() | self.view[only].test.val();
            MailSlot::link(&mut self.mail[only], &mut self.courier[0].slot[only]);

            self.view[only].state.next = self.state.status.val();
            self.view[only].lane_is_up.next = self.channel.up.val();
            self.view[only].fault.next = self.phy.fault.val().any();
            self.view[only].is_inverted.next = self.channel.phy.rx_invert.val().any();
            self.view[only].is_held.next = self.greeter.hold.val();
            self.view[only].peer_is_held.next = self.greeter.peer_is_held.val();
            self.view[only].has_peer.next = self.greeter.has_peer.val();
            self.view[only].peer_node.next = self.state.peer_node.val();
            self.view[only].peer_port.next = self.state.peer_port.val();
            self.view[only].code_error.next = self.channel.soft_error.val();
            self.view[only].replays.next = self.replay.replays.val().into();
            self.view[only].word_sent.next = self.replay.admitted.val();
            self.view[only].word_received.next = self.receiver.push.val().any().into();
        }
        for only in 0..self.tester.len() {
            clock!(self, clock, tester[only]);
            self.tester[only].test.next = self.view[0].test.val().any();
            self.tester[only].up.next = self.channel.up.val();
            self.tester[only].running.next = self.greeter.running.val();
            self.tester[only].tick.next = self.channel.tick.val();
            self.tester[only].has_mail.next = self.courier[0].has_mail.val();
            self.tester[only].advance.next = self.sender.pattern_taken.val().any();
            self.tester[only].parsed.next = self.parser.word.val();
            self.tester[only].was_pattern.next = self.parser.was_pattern.val().any();
            self.sender.may_test.next = self.tester[only].may_send.val().into();
            self.sender.pattern.next = self.tester[only].pattern.val();
            self.view[0].is_locked.next = self.tester[only].locked.val().into();
            self.view[0].test_bits.next = self.tester[only].bits.val();
            self.view[0].test_errors.next = self.tester[only].errors.val();
        }
    }
}

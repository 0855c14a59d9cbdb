//! Which links would suit a detour now. Credit is what the next hop says of its congestion.
//!
//! Ports: `link` describes each link's output. `takes_none` keeps every packet to its route. In
//! `outlook`, a link is `open` if it works and has credit for a detour, `unclaimed` if also nobody
//! waits for it, and `idle` if also nobody uses it. It is `congested` if it does not work, or one of
//! the routes' channels lacks credit.
//! Timing: 1 cycle.
//! Reset: none.

use std::ops::Range;

use linkloom_verilog::dialect::*;

use crate::prbs::{Pattern, Sequence};
use crate::primitives::index_bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Detouring {
    /// The outputs below this number are links.
    pub links: usize,
    /// Detours are longer than routes, so they are taken only while a route is congested.
    pub is_indirect: bool,
}

macro_rules! outlook {
    ($name:ident, $direction:ident, $other:tt) => {
        #[derive(LogicInterface, Default)]
        #[join = $other]
        pub struct $name {
            pub open: Wire<$direction>,
            pub unclaimed: Wire<$direction>,
            pub idle: Wire<$direction>,
            pub congested: Wire<$direction>,
            /// Choose by `dice`, and not in turn.
            pub is_random: Signal<$direction, Bit>,
            pub dice: Wire<$direction>,
        }

        impl $name {
            pub fn new(links: usize) -> Self {
                Self {
                    open: Wire::new(links),
                    unclaimed: Wire::new(links),
                    idle: Wire::new(links),
                    congested: Wire::new(links),
                    dice: Wire::new(index_bits(links)),
                    ..Self::default()
                }
            }
        }
    };
}
outlook!(OutlookIn, In, "OutlookOut");
outlook!(OutlookOut, Out, "OutlookIn");

/// What the links and the registers say about detours.
#[derive(LogicInterface, Default)]
pub struct Steering {
    /// A bit for each link.
    pub is_up: Wire<In>,
    pub takes_none: Signal<In, Bit>,
    pub is_random: Signal<In, Bit>,
}

impl Steering {
    pub fn new(links: usize) -> Self {
        Self {
            is_up: Wire::new(links),
            ..Self::default()
        }
    }
}

#[derive(LogicInterface, Default)]
pub struct LinkLoad {
    pub is_ready: Signal<In, Bit>,
    pub blocked: Wire<In>,
    pub is_wanted: Signal<In, Bit>,
    pub is_awaited: Signal<In, Bit>,
}

#[derive(LogicBlock, Default)]
pub struct Outlook {
    about: About,
    pub clock: Signal<In, Clock>,
    pub steering: Steering,
    pub link: Vec<LinkLoad>,
    pub outlook: OutlookOut,

    working: Wire<Local>,
    credited: Wire<Local>,
    short_of_credit: Wire<Local>,
    wanted: Wire<Local>,
    awaited: Wire<Local>,
    open: Reg,
    unclaimed: Reg,
    idle: Reg,
    congested: Reg,
    dice: Sequence,

    route_channels: Field,
    detour_channel: Int,
    dice_bits: Field,
}

impl Outlook {
    /// Of `channels`, among all `vcs`, the last is for detours.
    pub fn new(links: usize, channels: Range<usize>, vcs: usize) -> Self {
        let load = |_| LinkLoad {
            blocked: Wire::new(vcs),
            ..LinkLoad::default()
        };
        Self {
            about: About::new("outlook", "Which links would suit a detour now."),
            steering: Steering::new(links),
            link: (0..links).map(load).collect(),
            outlook: OutlookOut::new(links),
            working: Wire::new(links),
            credited: Wire::new(links),
            short_of_credit: Wire::new(links),
            wanted: Wire::new(links),
            awaited: Wire::new(links),
            open: Reg::new(links),
            unclaimed: Reg::new(links),
            idle: Reg::new(links),
            congested: Reg::new(links),
            dice: Sequence::new(&[Pattern::PRBS15], 8),
            route_channels: Field::new(channels.start, channels.len() - 1),
            detour_channel: Int(channels.end - 1),
            dice_bits: Field::new(0, index_bits(links)),
            ..Self::default()
        }
    }
}

impl Logic for Outlook {
    #[hdl_gen]
    #[rustfmt::skip]
    fn update(&mut self) {
        dff_setup!(self, clock, open, unclaimed, idle, congested);
        for l in 0..self.link.len() {
            self.working.next = self.working.val().replace_bit(l, self.steering.is_up.val().get_bit(l) && self.link[l].is_ready.val());
            self.credited.next = self.credited.val().replace_bit(l, !self.link[l].blocked.val().get_bit(self.detour_channel.val()));
            self.short_of_credit.next = self.short_of_credit.val().replace_bit(l, (self.link[l].blocked.val() >> self.route_channels.val()).any());
            self.wanted.next = self.wanted.val().replace_bit(l, self.link[l].is_wanted.val());
            self.awaited.next = self.awaited.val().replace_bit(l, self.link[l].is_awaited.val());
        }
        self.open.d.next = self.working.val() & self.credited.val();
        self.unclaimed.d.next = self.working.val() & self.credited.val() & !self.awaited.val();
        self.idle.d.next = self.working.val() & self.credited.val() & !self.wanted.val();
        self.congested.d.next = !self.working.val() | self.short_of_credit.val();
        if self.steering.takes_none.val() {
            self.unclaimed.d.next = 0.into();
            self.idle.d.next = 0.into();
        }
        self.outlook.open.next = self.open.q.val();
        self.outlook.unclaimed.next = self.unclaimed.q.val();
        self.outlook.idle.next = self.idle.q.val();
        self.outlook.congested.next = self.congested.q.val();

        clock!(self, clock, dice);
        self.dice.rst.next = false;
        self.dice.flipped.next = false;
        self.dice.advance.next = true;
        self.dice.load.next = false;
        self.dice.load_word.next = 0.into();
        self.outlook.is_random.next = self.steering.is_random.val();
        self.outlook.dice.next = self.dice.word.val() >> self.dice_bits.val();
    }
}

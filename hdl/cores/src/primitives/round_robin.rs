//! Finds whose turn is next.
//!
//! Ports: `successor` is the first bit of `request` after `current`, going round, so `current`
//! itself comes last. With no request it means nothing, and may be out of range.
//! Timing: combinational, with a depth that grows as the logarithm of the count.

use linkloom_verilog::dialect::*;

use super::index_bits;

/// Requests are searched in groups of this many, whose logic fits one 6-input LUT.
const GROUP: usize = 4;

#[derive(LogicBlock, Default)]
pub struct RoundRobin {
    about: About,
    pub request: Wire<In>,
    pub current: Wire<In>,
    pub successor: Wire<Out>,

    /// Finds the next group, if there is more than one.
    groups: Vec<RoundRobin>,
    group_request: Wire<Local>,
    next_group: Wire<Local>,
    in_this_group: Wire<Local>,
    in_next_group: Wire<Local>,
    has_later: Signal<Local, Bit>,
    later_place: Wire<Local>,
    first_place: Wire<Local>,

    members: Vec<Field>,
    place: Field,
    group: Field,
    last_place: Int,
}

impl RoundRobin {
    pub fn new(count: usize) -> Self {
        let (size, groups) = (count.min(GROUP), count.div_ceil(GROUP));
        let place: Field = Field::new(0, index_bits(size));
        let group: Field = place.then(index_bits(groups));
        Self {
            about: About::new(
                "round_robin",
                format!("The first of {count} requests after the current one, going round."),
            ),
            request: Wire::new(count),
            current: Wire::new(group.end()),
            successor: Wire::new(group.end()),
            groups: (groups > 1)
                .then(|| Self::new(groups))
                .into_iter()
                .collect(),
            group_request: Wire::new(groups),
            next_group: Wire::new(group.width()),
            in_this_group: Wire::new(size),
            in_next_group: Wire::new(size),
            later_place: Wire::new(place.width()),
            first_place: Wire::new(place.width()),
            members: (0..groups)
                .map(|group| Field::new(group * size, size))
                .collect(),
            place,
            group,
            last_place: Int(size - 1),
            ..Self::default()
        }
    }
}

impl Logic for RoundRobin {
    #[hdl_gen]
    fn update(&mut self) {
        self.next_group.next = 0.into();
        for only in 0..self.groups.len() {
            self.groups[only].request.next = self.group_request.val();
            self.groups[only].current.next = self.current.val() >> self.group.val();
            self.next_group.next = self.groups[only].successor.val();
        }
        for g in 0..self.members.len() {
            self.group_request.next = self
                .group_request
                .val()
                .replace_bit(g, (self.request.val() >> self.members[g].val()).any());
            if g == 0 || (self.current.val() >> self.group.val()) == g {
                self.in_this_group.next = self.request.val() >> self.members[g].val();
            }
            if g == 0 || self.next_group.val() == g {
                self.in_next_group.next = self.request.val() >> self.members[g].val();
            }
        }

        // Counting down lets the lowest place win.
        self.has_later.next = false;
        self.later_place.next = self.last_place.val().into();
        self.first_place.next = self.last_place.val().into();
        for n in 0..self.in_this_group.width() {
            if self.in_this_group.val().get_bit(self.last_place.val() - n)
                && (self.current.val() >> self.place.val()) < self.last_place.val() - n
            {
                self.has_later.next = true;
                self.later_place.next = (self.last_place.val() - n).into();
            }
            if self.in_next_group.val().get_bit(self.last_place.val() - n) {
                self.first_place.next = (self.last_place.val() - n).into();
            }
        }

        if self.has_later.val() {
            self.successor.next = ((self.current.val() >> self.group.val()) << self.group.val())
                | self.later_place.val();
        } else {
            self.successor.next =
                (self.next_group.val() << self.group.val()) | self.first_place.val();
        }
    }
}

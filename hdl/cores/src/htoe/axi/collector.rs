//! Holds the responses to 16 requests, and gives out their words in the order of the requests.
//!
//! Ports: `books` takes `slot` for a run. `responses` is everything for the slave; this takes those
//! whose tags have `half` in their top bit. `error` is AXI's `resp`.
//! Timing: a word each cycle, and one idle cycle after each response.
//! Reset: forgets all requests.

use linkloom_verilog::dialect::*;

use super::gatherer::RunIn;
use crate::htoe::packet::{Header, TAG_BITS, WORD_BITS};
use crate::htoe::wiring::bundle;
use crate::primitives::{Fifo, Ram, RamStyle};

pub const SLOT_BITS: usize = TAG_BITS - 1;
const SLOTS: usize = 1 << SLOT_BITS;

bundle!(
    /// The words of responses, which cannot wait.
    ResponsesOut "ResponsesOut", ResponsesIn "ResponsesIn" ()
    { valid, first, last, }
    { word: WORD_BITS, }
);

#[derive(LogicBlock, Default)]
pub struct Collector {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub has_slot: Signal<Out, Bit>,
    pub slot: Wire<Out>,
    pub books: Signal<In, Bit>,
    pub run: RunIn,
    pub responses: ResponsesIn,
    pub valid: Signal<Out, Bit>,
    pub ready: Signal<In, Bit>,
    pub id: Wire<Out>,
    pub data: Wire<Out>,
    pub error: Wire<Out>,
    pub last: Signal<Out, Bit>,

    bookings: Fifo,
    next_slot: Reg,
    words: Ram,
    errors: Ram,
    is_mine: DFF<Bit>,
    arriving_slot: Reg,
    arriving_place: Reg,
    has_arrived: DFF<Bit>,
    is_done: Reg,
    done: Wire<Local>,
    oldest: Reg,
    is_ready: DFF<Bit>,
    booking: Reg,
    place: Reg,
    moves: Signal<Local, Bit>,
    finishes: Signal<Local, Bit>,
    /// By stage: out of the RAM, and at the port.
    has_word: Reg,
    labels: Vec<Reg>,
    word: Reg,

    header: Header,
    half: Flag,
    slot_in_tag: Field,
    slot_in_address: Field,
    top_of_tag: Int,
    booked_id: Field,
    booked_last: Field,
    booked_words: Field,
    label_error: Field,
    resp_high: Field,
}

impl Collector {
    /// Reads have the lower half of the tags. A response to a write has at most one word.
    pub fn new(id_bits: usize, for_writes: bool) -> Self {
        let place_bits: usize = if for_writes { 0 } else { 3 };
        let booked_id: Field = Field::new(0, id_bits);
        let booked_last: Field = booked_id.then(1);
        Self {
            about: About::new(
                "axi_collector",
                "Puts responses in the order of their requests.",
            ),
            slot: Wire::new(SLOT_BITS),
            run: RunIn::new(id_bits),
            responses: ResponsesIn::new(),
            id: Wire::new(id_bits),
            data: Wire::new(WORD_BITS),
            error: Wire::new(2),
            bookings: Fifo::new(SLOTS, booked_last.end() + place_bits),
            next_slot: Reg::new(SLOT_BITS),
            words: Ram::new(SLOTS << place_bits, WORD_BITS, RamStyle::Block),
            errors: Ram::new(SLOTS, 2, RamStyle::Distributed),
            arriving_slot: Reg::new(SLOT_BITS),
            arriving_place: Reg::new(place_bits),
            is_done: Reg::new(SLOTS),
            done: Wire::new(SLOTS),
            oldest: Reg::new(SLOT_BITS),
            booking: Reg::new(booked_last.end() + place_bits),
            place: Reg::new(place_bits),
            has_word: Reg::new(2),
            labels: Reg::many(2, booked_last.end() + 2),
            word: Reg::new(WORD_BITS),
            half: Flag::new(for_writes),
            slot_in_tag: Field::new(Header::default().tag.offset(), SLOT_BITS),
            slot_in_address: Field::new(place_bits, SLOT_BITS),
            top_of_tag: Int(Header::default().tag.end() - 1),
            booked_id,
            booked_last,
            booked_words: booked_last.then(place_bits),
            label_error: booked_last.then(2),
            resp_high: Field::new(1, 1),
            ..Self::default()
        }
    }
}

impl Logic for Collector {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            next_slot,
            is_mine,
            arriving_slot,
            arriving_place,
            has_arrived
        );
        dff_setup!(
            self, clock, is_done, oldest, is_ready, booking, place, has_word, word
        );
        dff_setup!(self, clock, labels[0], labels[1]);
        clock!(self, clock, bookings, words, errors);
        self.bookings.rst.next = self.rst.val();
        self.bookings.in_valid.next = self.books.val();
        self.bookings.in_data.next =
            self.run.id.val() | (self.run.ends_burst.val() << self.booked_last.val());
        if !self.half.val() {
            self.bookings.in_data.next = self.run.id.val()
                | (self.run.ends_burst.val() << self.booked_last.val())
                | (self.run.words.val() << self.booked_words.val());
        }
        self.has_slot.next = self.bookings.in_ready.val();
        self.slot.next = self.next_slot.q.val();
        if self.books.val() {
            self.next_slot.d.next = self.next_slot.q.val() + 1;
        }

        if self.responses.first.val() {
            self.is_mine.d.next =
                self.responses.word.val().get_bit(self.top_of_tag.val()) == self.half.val();
            self.arriving_slot.d.next = self.responses.word.val() >> self.slot_in_tag.val();
            self.arriving_place.d.next = 0.into();
        } else if self.responses.valid.val() {
            self.arriving_place.d.next = self.arriving_place.q.val() + 1;
        }
        // Any error is SLVERR, but a master abort is DECERR.
        self.errors.write.next =
            self.responses.valid.val() && self.responses.first.val() && self.is_mine.d.val();
        self.errors.write_address.next = self.responses.word.val() >> self.slot_in_tag.val();
        self.errors.write_data.next = ((self.responses.word.val() >> self.header.error0.val())
            & (self.responses.word.val() >> self.header.error1.val()))
            | (((self.responses.word.val() >> self.header.error0.val())
                | (self.responses.word.val() >> self.header.error1.val()))
                << self.resp_high.val());
        self.words.write.next =
            self.responses.valid.val() && !self.responses.first.val() && self.is_mine.q.val();
        self.words.write_address.next = self.arriving_place.q.val()
            | (self.arriving_slot.q.val() << self.slot_in_address.val());
        self.words.write_data.next = self.responses.word.val();
        self.has_arrived.d.next =
            self.responses.valid.val() && self.responses.last.val() && self.is_mine.d.val();

        self.moves.next = self.ready.val() || !self.has_word.q.val().get_bit(1);
        self.finishes.next = self.moves.val()
            && self.is_ready.q.val()
            && self.place.q.val() == (self.booking.q.val() >> self.booked_words.val());
        self.is_ready.d.next =
            self.is_done.q.val().get_bit(self.oldest.q.val()) && !self.finishes.val();
        self.booking.d.next = self.bookings.out_data.val();
        self.bookings.out_ready.next = self.finishes.val();
        self.words.read.next = self.moves.val().into();
        self.words.read_address.next =
            self.place.q.val() | (self.oldest.q.val() << self.slot_in_address.val());
        self.errors.read.next = 0.into();
        self.errors.read_address.next = self.oldest.q.val();
        if self.moves.val() {
            self.has_word.d.next = (self.has_word.q.val() << 1) | self.is_ready.q.val();
            self.labels[0].d.next = (self.booking.q.val() >> self.booked_id.val())
                | (((self.booking.q.val() >> self.booked_last.val()).any() && self.finishes.val())
                    << self.booked_last.val())
                | (self.errors.read_data.val() << self.label_error.val());
            self.labels[1].d.next = self.labels[0].q.val();
            self.word.d.next = self.words.read_data.val();
            if self.is_ready.q.val() {
                self.place.d.next = self.place.q.val() + 1;
            }
        }
        self.done.next = self.is_done.q.val();
        if self.finishes.val() {
            self.place.d.next = 0.into();
            self.oldest.d.next = self.oldest.q.val() + 1;
            self.done.next = self.done.val().replace_bit(self.oldest.q.val(), false);
        }
        if self.has_arrived.q.val() {
            self.done.next = self
                .done
                .val()
                .replace_bit(self.arriving_slot.q.val(), true);
        }
        self.is_done.d.next = self.done.val();
        if self.rst.val() {
            self.next_slot.d.next = 0.into();
            self.oldest.d.next = 0.into();
            self.place.d.next = 0.into();
            self.is_done.d.next = 0.into();
            self.is_ready.d.next = false;
            self.has_arrived.d.next = false;
            self.has_word.d.next = 0.into();
        }
        self.valid.next = self.has_word.q.val().get_bit(1);
        self.id.next = self.labels[1].q.val() >> self.booked_id.val();
        self.last.next = (self.labels[1].q.val() >> self.booked_last.val()).any();
        self.error.next = self.labels[1].q.val() >> self.label_error.val();
        self.data.next = self.word.q.val();
    }
}

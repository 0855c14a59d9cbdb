//! Sorts received pairs into data, frame marks, idles and damage.
//!
//! Ports: each signal of `sorted` has a bit, or 16 bits, for each pair. `distrust` is high at the
//! second malformed pair with no line error or frame end between: one flipped bit cannot cause
//! that, but a transceiver that has quietly moved its word boundary does.
//! Timing: 1 cycle.
//! Reset: while `open` is low, every pair is `bad` and `foreign`.

use linkloom_verilog::dialect::*;

use crate::lane::pair::{PAIR_BITS, PairDecoder, side_by_side};

macro_rules! sorted {
    ($name:ident, $direction:ident, $other:tt) => {
        /// Where `bad` is set, the other flags are guesses.
        #[derive(LogicInterface, Default)]
        #[join = $other]
        pub struct $name {
            pub bytes: Wire<$direction>,
            /// One byte of data or two.
            pub data: Wire<$direction>,
            pub padded: Wire<$direction>,
            pub control: Wire<$direction>,
            pub start: Wire<$direction>,
            pub end: Wire<$direction>,
            pub bad: Wire<$direction>,
            /// Part of bring-up, so what follows is no frame. Always `bad` too.
            pub foreign: Wire<$direction>,
        }

        impl $name {
            pub fn new(pairs: usize) -> Self {
                let [data, padded, control, start, end, bad, foreign] =
                    std::array::from_fn(|_| Wire::new(pairs));
                Self {
                    bytes: Wire::new(16 * pairs),
                    data,
                    padded,
                    control,
                    start,
                    end,
                    bad,
                    foreign,
                }
            }
        }
    };
}
sorted!(SortedIn, In, "SortedOut");
sorted!(SortedOut, Out, "SortedIn");

#[derive(LogicBlock, Default)]
pub struct Classifier {
    about: About,
    pub clock: Signal<In, Clock>,
    pub pair: Vec<Wire<In>>,
    pub open: Signal<In, Bit>,
    pub sorted: SortedOut,
    pub distrust: Signal<Out, Bit>,

    decoder: Vec<PairDecoder>,
    /// Each pair's flags, then its bytes.
    verdict: Vec<Reg>,
    holds_data: Wire<Local>,
    errors: Wire<Local>,
    malformed: Signal<Local, Bit>,
    suspicious: DFF<Bit>,

    bytes: Field,
    data: Field,
    padded: Field,
    control: Field,
    start: Field,
    end: Field,
    bad: Field,
    foreign: Field,
    error: Field,
    pair_bytes: Vec<Field>,
    whole_words: Flag,
}

impl Classifier {
    /// With `whole_words`, data and idles in one cycle count as malformed.
    pub fn new(pairs: usize, whole_words: bool) -> Self {
        let [data, padded, control, start, end, bad, foreign, error] =
            std::array::from_fn(|bit| Field::new(bit, 1));
        let bytes: Field = error.then(16);
        Self {
            about: About::new(
                "classifier",
                "Sorts received pairs into data, frame marks, idles and damage.",
            ),
            pair: wires(pairs, PAIR_BITS),
            sorted: SortedOut::new(pairs),
            decoder: PairDecoder::many(pairs),
            verdict: Reg::many(pairs, bytes.end()),
            holds_data: Wire::new(pairs),
            errors: Wire::new(pairs),
            bytes,
            data,
            padded,
            control,
            start,
            end,
            bad,
            foreign,
            error,
            pair_bytes: side_by_side(pairs, 16),
            whole_words: Flag::new(whole_words),
            ..Self::default()
        }
    }
}

impl Logic for Classifier {
    #[hdl_gen]
    fn update(&mut self) {
        self.sorted.bytes.next = 0.into();
        for p in 0..self.pair.len() {
            dff_setup!(self, clock, verdict[p]);
            self.decoder[p].pair.next = self.pair[p].val();
            self.holds_data.next = self.holds_data.val().replace_bit(
                p,
                self.decoder[p].is_data.val() || self.decoder[p].is_padded.val(),
            );
            self.verdict[p].d.next = (self.decoder[p].data.val() << self.bytes.val())
                | (self.holds_data.val().get_bit(p) << self.data.val())
                | (self.decoder[p].is_padded.val() << self.padded.val())
                | (self.decoder[p].is_control.val() << self.control.val())
                | (self.decoder[p].is_start.val() << self.start.val())
                | (self.decoder[p].is_end.val() << self.end.val())
                | ((!self.open.val()
                    || self.decoder[p].error.val()
                    || !(self.holds_data.val().get_bit(p) || self.decoder[p].is_control.val()))
                    << self.bad.val())
                | ((!self.open.val() || self.decoder[p].is_ordered_set.val())
                    << self.foreign.val())
                | (self.decoder[p].error.val() << self.error.val());

            self.sorted.bytes.next = self.sorted.bytes.val()
                | ((self.verdict[p].q.val() >> self.bytes.val()) << self.pair_bytes[p].val());
            self.sorted.data.next = self
                .sorted
                .data
                .val()
                .replace_bit(p, (self.verdict[p].q.val() >> self.data.val()).any());
            self.sorted.padded.next = self
                .sorted
                .padded
                .val()
                .replace_bit(p, (self.verdict[p].q.val() >> self.padded.val()).any());
            self.sorted.control.next = self
                .sorted
                .control
                .val()
                .replace_bit(p, (self.verdict[p].q.val() >> self.control.val()).any());
            self.sorted.start.next = self
                .sorted
                .start
                .val()
                .replace_bit(p, (self.verdict[p].q.val() >> self.start.val()).any());
            self.sorted.end.next = self
                .sorted
                .end
                .val()
                .replace_bit(p, (self.verdict[p].q.val() >> self.end.val()).any());
            self.sorted.bad.next = self
                .sorted
                .bad
                .val()
                .replace_bit(p, (self.verdict[p].q.val() >> self.bad.val()).any());
            self.sorted.foreign.next = self
                .sorted
                .foreign
                .val()
                .replace_bit(p, (self.verdict[p].q.val() >> self.foreign.val()).any());
            self.errors.next = self
                .errors
                .val()
                .replace_bit(p, (self.verdict[p].q.val() >> self.error.val()).any());
        }

        dff_setup!(self, clock, suspicious);
        self.malformed.next = !self.errors.val().any()
            && !self.sorted.foreign.val().any()
            && (self.sorted.bad.val().any()
                || (self.whole_words.val()
                    && self.sorted.data.val().any()
                    && !self.sorted.data.val().all()));
        self.distrust.next = self.malformed.val() && self.suspicious.q.val();
        self.suspicious.d.next = (self.suspicious.q.val() || self.malformed.val())
            && !(self.errors.val() | self.sorted.end.val() | self.sorted.foreign.val()).any();
    }
}

//! What the LEDs show: a heartbeat, that all is well, an error, and then each link.
//!
//! Ports: the heartbeat is a short flash: about once a second while `is_released`, and otherwise 8
//! times as often, with the other LEDs dark. `ok`, `error` and `link_up` may be on any clock, since
//! they only go to pins.
//! Timing: nothing depends on it.
//! Reset: none.

use linkloom_verilog::dialect::*;

const FIRST_LINK: usize = 3;

#[derive(LogicBlock, Default)]
pub struct Lights {
    about: About,
    pub clock: Signal<In, Clock>,
    pub tock: Signal<In, Bit>,
    pub is_released: Signal<In, Bit>,
    pub ok: Wire<In>,
    pub error: Wire<In>,
    pub link_up: Wire<In>,
    pub lit: Wire<Out>,

    tocks: Reg,
    slow: Field,
    fast: Field,
    links: Field,
}

impl Lights {
    pub fn new(verdicts: usize, links: usize) -> Self {
        Self {
            about: About::new(
                "lights",
                "`lit` is a heartbeat, every `ok`, any `error`, and then `link_up`.",
            ),
            ok: Wire::new(verdicts),
            error: Wire::new(verdicts),
            link_up: Wire::new(links),
            lit: Wire::new(FIRST_LINK + links),
            tocks: Reg::new(7),
            slow: Field::new(4, 3),
            fast: Field::new(2, 2),
            links: Field::new(FIRST_LINK, links),
            ..Self::default()
        }
    }
}

impl Logic for Lights {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, tocks);
        if self.tock.val() {
            self.tocks.d.next = self.tocks.q.val() + 1;
        }
        self.lit.next = (self.tocks.q.val() >> self.fast.val()).all().into();
        if self.is_released.val() {
            self.lit.next = (self.link_up.val() << self.links.val())
                .replace_bit(0, (self.tocks.q.val() >> self.slow.val()).all())
                .replace_bit(1, self.ok.val().all())
                .replace_bit(2, self.error.val().any());
        }
    }
}

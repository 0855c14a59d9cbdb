//! What has no exact Verilog is refused, with the block and the signal named.

use linkloom_verilog::dialect::*;
use rust_hdl::prelude::Signed;

use crate::translated;

#[derive(LogicBlock, Default)]
struct Inverter {
    a: Signal<In, Bit>,
    y: Signal<Out, Bit>,
}

impl Logic for Inverter {
    #[hdl_gen]
    fn update(&mut self) {
        self.y.next = !self.a.val();
    }
}

#[derive(LogicBlock, Default)]
struct Holder<B: Block> {
    part: [B; 1],
}

impl<B: Block> Logic for Holder<B> {
    fn update(&mut self) {}
}

/// Defines a block with inputs `a` and `c`, output `y` and further fields, and a test of its error.
macro_rules! refused {
    ($test:ident, { $($field:ident: $type:ty),* }, $update:item, $message:expr) => {
        #[test]
        fn $test() {
            #[derive(LogicBlock, Default)]
            struct Faulty {
                a: Signal<In, Bits<4>>,
                c: Signal<In, Bit>,
                y: Signal<Out, Bits<4>>,
                $($field: $type),*
            }
            impl Logic for Faulty {
                $update
            }
            let error = translated(&Holder::<Faulty>::default()).unwrap_err().to_string();
            assert!(error.starts_with(concat!("block `dut.part[0]`: ", $message)), "{error}");
        }
    };
}

refused!(
    a_latch,
    {},
    #[hdl_gen]
    fn update(&mut self) {
        if self.c.val() {
            self.y.next = self.a.val();
        }
    },
    "`y` would be a latch"
);

refused!(
    a_latch_on_some_bits,
    {},
    #[hdl_gen]
    fn update(&mut self) {
        self.y.next = self.y.val().replace_bit(0, self.c.val());
    },
    "`y` would be a latch"
);

refused!(an_undriven_input_of_a_sub_block, { gate: Inverter }, #[hdl_gen] fn update(&mut self) {
    self.y.next = self.a.val();
}, "nothing drives `gate.a`");

refused!(a_register_without_a_clock, { state: DFF<Bits<4>> }, #[hdl_gen] fn update(&mut self) {
    self.state.d.next = self.a.val();
    self.y.next = self.state.q.val();
}, "nothing drives `state.clock`");

refused!(a_loop_through_a_sub_block, { gate: Inverter }, #[hdl_gen] fn update(&mut self) {
    self.y.next = self.a.val();
    self.gate.a.next = self.gate.y.val() && self.c.val();
}, "a combinational loop runs through `gate.a`, `gate.y`");

refused!(
    a_loop_on_one_signal,
    {},
    #[hdl_gen]
    fn update(&mut self) {
        self.y.next = self.y.val() + self.a.val();
    },
    "a combinational loop runs through `y`"
);

refused!(
    a_value_too_wide_for_its_signal,
    {},
    #[hdl_gen]
    fn update(&mut self) {
        self.y.next = 16.into();
    },
    "`y` has no exact Verilog: it has 4 bits and is given 5"
);

refused!(
    arithmetic_on_an_erased_index,
    {},
    #[hdl_gen]
    fn update(&mut self) {
        self.y.next = self.a.val().replace_bit(self.a.val().index() + 1, true);
    },
    "`y` has no exact Verilog: arithmetic on a signal in an index"
);

refused!(
    a_rust_constant,
    {},
    #[hdl_gen]
    fn update(&mut self) {
        self.y.next = self.a.val() & u64::MAX;
    },
    "`y` has no exact Verilog: `u64.MAX` is not a signal"
);

refused!(
    a_write_to_an_input,
    {},
    #[hdl_gen]
    fn update(&mut self) {
        self.y.next = self.a.val();
        self.c.next = true;
    },
    "`c` has no exact Verilog: it is driven from elsewhere"
);

refused!(a_signed_signal, { offset: Signal<In, Signed<4>> }, #[hdl_gen] fn update(&mut self) {
    self.y.next = self.a.val();
}, "`offset` has no exact Verilog: signed types");

refused!(an_inverted_clock, { clock: Signal<In, Clock>, state: DFF<Bits<4>> }, #[hdl_gen] fn update(&mut self) {
    self.state.clock.next = !self.clock.val();
    self.state.d.next = self.a.val();
    self.y.next = self.state.q.val();
}, "`state.clock` has no exact Verilog: a clock must be a signal");

refused!(a_wire_that_was_given_no_width, { extra: Wire<In> }, #[hdl_gen] fn update(&mut self) {
    self.y.next = self.a.val();
}, "`extra` has no exact Verilog: its constructor leaves it at the default");

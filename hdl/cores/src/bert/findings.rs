//! What a receiver tells its channel, in the channel's clock domain.

use linkloom_verilog::dialect::*;

use crate::primitives::value_bits;

/// The limits of one kind of receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReceiverShape {
    /// The most bits that it reports in one cycle.
    pub bits: usize,
    /// The most code errors that it reports in one cycle: none without a line code.
    pub code_errors: usize,
    /// Cycles from a wrong bit at its input to `echo`.
    pub echo_delay: usize,
}

/// Each end of the findings. `bits`, `errors` and `code_errors` are amounts to add in this cycle.
/// `echo` pulses a fixed time after each wrong word.
macro_rules! findings {
    ($name:ident, $direction:ty, $partner:literal) => {
        #[derive(LogicInterface, Default)]
        #[join = $partner]
        pub struct $name {
            pub bits: Wire<$direction>,
            pub errors: Wire<$direction>,
            pub code_errors: Wire<$direction>,
            pub locked: Signal<$direction, Bit>,
            pub inverted: Signal<$direction, Bit>,
            pub echo: Signal<$direction, Bit>,
        }

        impl $name {
            pub fn new(shape: ReceiverShape) -> Self {
                Self {
                    bits: Wire::new(value_bits(shape.bits)),
                    errors: Wire::new(value_bits(shape.bits)),
                    code_errors: Wire::new(value_bits(shape.code_errors)),
                    ..Self::default()
                }
            }
        }
    };
}
findings!(FindingsOut, Out, "FindingsIn");
findings!(FindingsIn, In, "FindingsOut");

//! The register bus. Masters ask the `Hub`, which passes one access at a time to every slave.
//!
//! 1. A master raises `request`, and holds it and the access steady until `done`. `failed` and
//!    `read_data` count beside `done`. A `request` in the cycle after `done` is ignored.
//! 2. Slaves see `start` for one cycle, and the access steady from a cycle before until one answers.
//! 3. The slave that owns the address answers with `done` for one cycle. Its `read_data` is zero at
//!    all other times, so answers are merged by OR.
//! 4. An access that no slave answers within `Hub::PATIENCE` cycles fails.

use linkloom_registers::{ADDRESS_BITS, Bits as RegisterBits, WORD_BYTES};
use linkloom_verilog::dialect::*;

/// An address on this bus counts words.
pub const WORD_ADDRESS_BITS: usize = ADDRESS_BITS - WORD_BYTES.ilog2() as usize;
pub const DATA_BITS: usize = 32;

/// Where a register's field lies.
pub const fn field(bits: RegisterBits) -> Field {
    Field::new(bits.offset, bits.width)
}

/// The same, for a value that has only `width` of its bits in this design.
pub const fn narrow_field(bits: RegisterBits, width: usize) -> Field {
    Field::new(bits.offset, width)
}

macro_rules! bus_end {
    (
        $(#[$doc:meta])* $name:ident joins $other:tt, $forth:ident and $back:ident,
        asks $($ask:ident),+; answers $($answer:ident),+
    ) => {
        $(#[$doc])*
        #[derive(LogicInterface)]
        #[join = $other]
        pub struct $name {
            $(pub $ask: Signal<$forth, Bit>,)+
            pub address: Wire<$forth>,
            pub write_data: Wire<$forth>,
            $(pub $answer: Signal<$back, Bit>,)+
            pub read_data: Wire<$back>,
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    $($ask: Signal::default(),)+
                    address: Wire::new(WORD_ADDRESS_BITS),
                    write_data: Wire::new(DATA_BITS),
                    $($answer: Signal::default(),)+
                    read_data: Wire::new(DATA_BITS),
                }
            }
        }
    };
}

bus_end!(
    /// A master's end.
    RequestOut joins "RequestIn", Out and In, asks request, write; answers done, failed
);
bus_end!(
    /// The hub's end towards a master.
    RequestIn joins "RequestOut", In and Out, asks request, write; answers done, failed
);
bus_end!(
    /// The hub's end towards the slaves. `by_mail` is low for the local processor.
    AccessOut joins "AccessIn", Out and In, asks start, write, by_mail; answers done
);
bus_end!(
    /// A slave's end.
    AccessIn joins "AccessOut", In and Out, asks start, write, by_mail; answers done
);

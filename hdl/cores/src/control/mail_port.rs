//! What joins the mailroom to a link.
//!
//! Mail crosses a link one symbol to a block, beside packets, credits and routes, and whenever the
//! lane is up: also while the link is greeting, refused or held. A damaged block is lost.
//!
//! 1. `offer` and `sent` stay steady until `taken`, which comes within 32 cycles while `is_up`, or
//!    until `is_up` falls. `offer` must be low in the cycle after `taken`, and the one after that.
//! 2. `got` is high for a cycle beside `received`, which means nothing at other times.

use linkloom_verilog::dialect::*;

/// A link has room for 16.
pub const MAIL_BITS: usize = 9;

macro_rules! mail_port {
    ($(#[$doc:meta])* $name:ident, $forth:ident, $back:ident, $other:tt) => {
        $(#[$doc])*
        #[derive(LogicInterface)]
        #[join = $other]
        pub struct $name {
            pub offer: Signal<$forth, Bit>,
            pub sent: Wire<$forth>,
            pub taken: Signal<$back, Bit>,
            pub got: Signal<$back, Bit>,
            pub received: Wire<$back>,
            pub is_up: Signal<$back, Bit>,
        }

        impl Default for $name {
            fn default() -> Self {
                Self {
                    offer: Signal::default(),
                    sent: Wire::new(MAIL_BITS),
                    taken: Signal::default(),
                    got: Signal::default(),
                    received: Wire::new(MAIL_BITS),
                    is_up: Signal::default(),
                }
            }
        }
    };
}

mail_port!(
    /// As the mailroom sees it.
    MailPort, Out, In, "MailSlot"
);
mail_port!(
    /// As a link sees it.
    MailSlot, In, Out, "MailPort"
);

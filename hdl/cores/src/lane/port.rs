//! The symbol port, between a channel and its transceivers. Lane 0 is lowest in each signal.

use linkloom_verilog::dialect::*;

use super::ChannelShape;

macro_rules! symbol_port {
    ($(#[$doc:meta])* $name:ident, $sent:ident, $received:ident, $other:tt) => {
        $(#[$doc])*
        #[derive(LogicInterface, Default)]
        #[join = $other]
        pub struct $name {
            pub tx_data: Wire<$sent>,
            pub tx_k: Wire<$sent>,
            pub rx_invert: Wire<$sent>,
            /// High while the transceivers should look for commas. Obeying it keeps a bit error
            /// that makes a false comma from restarting the channel.
            pub rx_align: Wire<$sent>,
            pub rx_data: Wire<$received>,
            pub rx_k: Wire<$received>,
            /// A bit for each symbol with an invalid code or the wrong disparity.
            pub rx_error: Wire<$received>,
            /// A bit for each lane that has lost lock or had a buffer error.
            pub fault: Wire<$received>,
        }

        impl $name {
            pub fn new(shape: ChannelShape) -> Self {
                let symbols: usize = shape.lanes * shape.bytes;
                Self {
                    tx_data: Wire::new(8 * symbols),
                    tx_k: Wire::new(symbols),
                    rx_invert: Wire::new(shape.lanes),
                    rx_align: Wire::new(shape.lanes.min(1)),
                    rx_data: Wire::new(8 * symbols),
                    rx_k: Wire::new(symbols),
                    rx_error: Wire::new(symbols),
                    fault: Wire::new(shape.lanes),
                }
            }
        }
    };
}

symbol_port!(
    /// As the channel sees it.
    SymbolPort, Out, In, "TransceiverSide"
);
symbol_port!(
    /// As the transceivers see it.
    TransceiverSide, In, Out, "SymbolPort"
);

//! AXI4's five channels, 64 bits wide.

use linkloom_verilog::dialect::*;

use crate::htoe::packet::WORD_BITS;

/// `awuser` on the slave: what a write does. 0 writes, and 1 adds.
pub mod operation {
    pub const BITS: usize = 3;
    pub const COMPARE_AND_SWAP: usize = 2;
    pub const AND: usize = 3;
    pub const OR: usize = 4;
    pub const XOR: usize = 5;
}

macro_rules! axi_port {
    ($(#[$doc:meta])* $name:ident, $forth:ident, $back:ident) => {
        $(#[$doc])*
        #[derive(LogicInterface, Default)]
        pub struct $name {
            pub awid: Wire<$forth>,
            pub awaddr: Wire<$forth>,
            pub awlen: Wire<$forth>,
            pub awsize: Wire<$forth>,
            pub awburst: Wire<$forth>,
            pub awuser: Wire<$forth>,
            pub awvalid: Signal<$forth, Bit>,
            pub awready: Signal<$back, Bit>,
            pub wdata: Wire<$forth>,
            pub wstrb: Wire<$forth>,
            pub wlast: Signal<$forth, Bit>,
            pub wvalid: Signal<$forth, Bit>,
            pub wready: Signal<$back, Bit>,
            pub bid: Wire<$back>,
            pub bresp: Wire<$back>,
            pub buser: Wire<$back>,
            pub bvalid: Signal<$back, Bit>,
            pub bready: Signal<$forth, Bit>,
            pub arid: Wire<$forth>,
            pub araddr: Wire<$forth>,
            pub arlen: Wire<$forth>,
            pub arsize: Wire<$forth>,
            pub arburst: Wire<$forth>,
            pub arvalid: Signal<$forth, Bit>,
            pub arready: Signal<$back, Bit>,
            pub rid: Wire<$back>,
            pub rdata: Wire<$back>,
            pub rresp: Wire<$back>,
            pub rlast: Signal<$back, Bit>,
            pub rvalid: Signal<$back, Bit>,
            pub rready: Signal<$forth, Bit>,
        }

        impl $name {
            pub fn new(id_bits: usize, address_bits: usize, has_atomics: bool) -> Self {
                let user = |bits: usize| usize::from(has_atomics) * bits;
                Self {
                    awid: Wire::new(id_bits),
                    awaddr: Wire::new(address_bits),
                    awlen: Wire::new(8),
                    awsize: Wire::new(3),
                    awburst: Wire::new(2),
                    awuser: Wire::new(user(operation::BITS)),
                    wdata: Wire::new(WORD_BITS),
                    wstrb: Wire::new(8),
                    bid: Wire::new(id_bits),
                    bresp: Wire::new(2),
                    buser: Wire::new(user(WORD_BITS)),
                    arid: Wire::new(id_bits),
                    araddr: Wire::new(address_bits),
                    arlen: Wire::new(8),
                    arsize: Wire::new(3),
                    arburst: Wire::new(2),
                    rid: Wire::new(id_bits),
                    rdata: Wire::new(WORD_BITS),
                    rresp: Wire::new(2),
                    ..Self::default()
                }
            }
        }
    };
}

axi_port!(
    /// The user's way to other nodes' memory.
    AxiSlavePort, In, Out
);
axi_port!(
    /// Other nodes' way to this node's memory.
    AxiMasterPort, Out, In
);

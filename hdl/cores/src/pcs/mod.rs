//! A soft physical coding sublayer, for transceivers that only serialise.
//!
//! Ports: towards the transceiver, `tx_raw` is on `clock`, and `rx_raw` on the recovered `rx_clk`.
//! `rx_lost` may be asynchronous, or tied low. Towards the lane, all on `clock`, it mirrors the
//! symbol port. A comma may arrive in any byte. While `fault` is high the other outputs mean
//! nothing: there is no lock, or the elastic buffer ran over or dry.
//! Timing: 2 cycles to send, and 14 to receive with the elastic buffer centred.
//! Reset: empties the elastic buffer, and sends from negative disparity. What runs on `rx_clk`
//! recovers by itself and has no reset.

mod aligner;
mod code;
mod decoder;
mod elastic;
mod encoder;
mod lock;

use linkloom_code8b10b::{GROUP_BITS, Symbol};
use linkloom_verilog::dialect::*;

use crate::primitives::Synchroniser;
pub use aligner::Aligner;
pub use decoder::Decoder;
pub use elastic::ElasticBuffer;
pub use encoder::Encoder;
pub use lock::Lock;

#[derive(LogicBlock, Default)]
pub struct Pcs {
    about: About,
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub tx_data: Wire<In>,
    pub tx_k: Wire<In>,
    pub rx_invert: Signal<In, Bit>,
    pub rx_data: Wire<Out>,
    pub rx_k: Wire<Out>,
    pub rx_error: Wire<Out>,
    pub fault: Signal<Out, Bit>,
    pub tx_raw: Wire<Out>,
    pub rx_clk: Signal<In, Clock>,
    pub rx_raw: Wire<In>,
    pub rx_lost: Signal<In, Bit>,

    encoder: Encoder,
    invert: Synchroniser,
    lost: Synchroniser,
    aligner: Aligner,
    decoder: Decoder,
    lock: Lock,
    buffer: ElasticBuffer,

    data: Field,
    k: Field,
    error: Field,
    locked: Field,
    compensation: Const,
}

impl Pcs {
    /// `bytes` is 2 or 4.
    pub fn new(bytes: usize) -> Self {
        assert!(matches!(bytes, 2 | 4), "a word has 2 or 4 symbols");
        let data: Field = Field::new(0, 8 * bytes);
        let k: Field = data.then(bytes);
        let error: Field = k.then(bytes);
        let locked: Field = error.then(1);
        let summary: String = format!(
            "A soft PCS for {bytes} symbols a word: 8b/10b, comma alignment, polarity and clock \
             compensation.\n\n\
             `rx_raw` is on `rx_clk`, `rx_lost` is asynchronous, and all else is on `clk`. Constrain \
             the paths between the two clocks to one period, without clock skew."
        );
        Self {
            about: About::new("pcs", summary),
            tx_data: Wire::new(data.width()),
            tx_k: Wire::new(bytes),
            rx_data: Wire::new(data.width()),
            rx_k: Wire::new(bytes),
            rx_error: Wire::new(bytes),
            tx_raw: Wire::new(GROUP_BITS * bytes),
            rx_raw: Wire::new(GROUP_BITS * bytes),
            encoder: Encoder::new(bytes),
            invert: Synchroniser::new(1),
            lost: Synchroniser::new(1),
            aligner: Aligner::new(bytes),
            decoder: Decoder::new(bytes),
            lock: Lock::new(bytes),
            buffer: ElasticBuffer::new(locked.end()),
            data,
            k,
            error,
            locked,
            compensation: Const::new(
                data.width(),
                u32::from_le_bytes([Symbol::CLOCK_COMPENSATION.byte; 4]),
            ),
            ..Self::default()
        }
    }
}

impl Logic for Pcs {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, encoder, buffer);
        self.encoder.rst.next = self.rst.val();
        self.encoder.data.next = self.tx_data.val();
        self.encoder.k.next = self.tx_k.val();
        self.tx_raw.next = self.encoder.raw.val();

        clock!(self, rx_clk, invert, lost, aligner, decoder, lock);
        self.invert.unsettled.next = self.rx_invert.val().into();
        self.lost.unsettled.next = self.rx_lost.val().into();
        self.aligner.raw.next = self.rx_raw.val();
        self.aligner.invert.next = self.invert.settled.val().any();
        self.aligner.hunt.next = !self.lock.locked.val();
        self.decoder.raw.next = self.aligner.aligned.val();
        self.lock.lost.next = self.lost.settled.val().any();
        self.lock.data.next = self.decoder.data.val();
        self.lock.k.next = self.decoder.k.val();
        self.lock.error.next = self.decoder.error.val();

        self.buffer.write_clk.next = self.rx_clk.val();
        self.buffer.write_word.next = (self.decoder.data.val() << self.data.val())
            | (self.decoder.k.val() << self.k.val())
            | (self.decoder.error.val() << self.error.val())
            | (self.lock.locked.val() << self.locked.val());
        // A run of /CC/ holds whole words wherever it starts. Words from before lock are spare
        // too, so that the buffer is centred when lock comes.
        self.buffer.spare.next = !self.lock.locked.val()
            || (self.decoder.data.val() == self.compensation.val()
                && self.decoder.k.val().all()
                && !self.decoder.error.val().any());

        self.buffer.rst.next = self.rst.val();
        self.rx_data.next = self.buffer.word.val() >> self.data.val();
        self.rx_k.next = self.buffer.word.val() >> self.k.val();
        self.rx_error.next = self.buffer.word.val() >> self.error.val();
        self.fault.next =
            !self.buffer.valid.val() || !(self.buffer.word.val() >> self.locked.val()).any();
    }
}

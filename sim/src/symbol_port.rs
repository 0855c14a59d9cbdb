//! Connects a design's symbol port to lines, one for each lane.

use anyhow::Result;

use crate::line::{Line, Received, Symbols};
use crate::verilator::{Library, Model, Pin};

#[derive(Clone, Copy)]
pub struct SymbolPins {
    tx_data: Pin,
    tx_k: Pin,
    rx_invert: Pin,
    rx_align: Pin,
    rx_data: Pin,
    rx_k: Pin,
    rx_error: Pin,
    fault: Pin,
    pub lanes: usize,
    /// Symbols a cycle in each lane.
    pub bytes: usize,
}

impl SymbolPins {
    pub fn find(library: &Library, prefix: &str) -> Result<Self> {
        let pin = |signal: &str| library.pin(&format!("{prefix}_{signal}"));
        let (tx_k, fault) = (pin("tx_k")?, pin("fault")?);
        Ok(Self {
            tx_data: pin("tx_data")?,
            tx_k,
            rx_invert: pin("rx_invert")?,
            rx_align: pin("rx_align")?,
            rx_data: pin("rx_data")?,
            rx_k: pin("rx_k")?,
            rx_error: pin("rx_error")?,
            fault,
            lanes: library.width(fault),
            bytes: library.width(tx_k) / library.width(fault),
        })
    }

    /// What the design is sending on a lane.
    #[inline]
    pub fn sent(&self, model: &Model, lane: usize) -> Symbols {
        let first: usize = lane * self.bytes;
        Symbols {
            data: (model.get(self.tx_data) >> (8 * first)) as u32
                & (u32::MAX >> (32 - 8 * self.bytes)),
            k: (model.get(self.tx_k) >> first) as u8 & ((1 << self.bytes) - 1),
        }
    }

    pub fn send(&self, model: &Model, lines: &mut [Line]) {
        for (lane, line) in lines.iter_mut().enumerate() {
            line.send(self.sent(model, lane));
        }
    }

    #[inline]
    pub fn may_realign(&self, model: &Model) -> bool {
        model.is_high(self.rx_align)
    }

    #[inline]
    pub fn receive_from(&self, model: &mut Model, lines: &mut [Line]) {
        let may_realign: bool = self.may_realign(model);
        self.receive(model, |lane, invert| {
            lines[lane].allow_realignment(may_realign);
            lines[lane].receive(invert)
        });
    }

    /// Gives each lane the word that `arrives`, which is told the lane and its `rx_invert`.
    #[inline]
    pub fn receive(&self, model: &mut Model, mut arrives: impl FnMut(usize, bool) -> Received) {
        let (mut data, mut k, mut error, mut fault) = (0_u128, 0_u32, 0_u32, 0_u32);
        for lane in 0..self.lanes {
            let word: Received = arrives(lane, model.get(self.rx_invert) >> lane & 1 == 1);
            let first: usize = lane * self.bytes;
            data |= u128::from(word.data) << (8 * first);
            k |= u32::from(word.k) << first;
            error |= u32::from(word.error) << first;
            fault |= u32::from(word.fault) << lane;
        }
        model.set(self.rx_data, data);
        model.set(self.rx_k, k);
        model.set(self.rx_error, error);
        model.set(self.fault, fault);
    }
}

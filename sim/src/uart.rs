//! The far end of a UART: 8 data bits, no parity, and one stop bit.

use std::collections::VecDeque;

const BITS_A_BYTE: usize = 10;

pub struct Terminal {
    /// A byte stays here until its stop bit ends.
    pub to_send: VecDeque<u8>,
    pub received: Vec<u8>,
    cycles_a_bit: f64,
    /// Cycles since the start bit of the byte that is being sent. It begins with a bit's rest.
    sending: f64,
    /// The same for the byte that is arriving, and its bits so far.
    hearing: Option<(f64, Vec<bool>)>,
}

impl Terminal {
    pub fn new(cycles_a_bit: f64) -> Self {
        Self {
            to_send: VecDeque::new(),
            received: Vec::new(),
            cycles_a_bit,
            sending: -cycles_a_bit,
            hearing: None,
        }
    }

    /// One cycle: takes the level of the design's `uart_tx`, and gives that of its `uart_rx`.
    pub fn step(&mut self, heard: bool) -> bool {
        self.hear(heard);
        let Some(&byte) = self.to_send.front() else {
            return true;
        };
        let bit: f64 = self.sending / self.cycles_a_bit;
        self.sending += 1.0;
        let length: f64 = BITS_A_BYTE as f64 * self.cycles_a_bit;
        if self.sending >= length {
            self.sending -= length;
            self.to_send.pop_front();
        }
        bit < 0.0 || (0x200 | u16::from(byte) << 1) >> bit as usize & 1 == 1
    }

    fn hear(&mut self, level: bool) {
        let Some((cycles, bits)) = &mut self.hearing else {
            self.hearing = (!level).then(|| (0.5, Vec::new()));
            return;
        };
        *cycles += 1.0;
        if *cycles + 0.5 >= (bits.len() as f64 + 0.5) * self.cycles_a_bit {
            bits.push(level);
        }
        if bits.len() == BITS_A_BYTE {
            let data = bits[1..BITS_A_BYTE - 1].iter().rev();
            let byte: u8 = data.fold(0, |byte, &bit| byte << 1 | u8::from(bit));
            self.received.extend((level && !bits[0]).then_some(byte));
            self.hearing = None;
        }
    }
}

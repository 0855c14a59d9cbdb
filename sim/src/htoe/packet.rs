//! HyperTransport packets, written from the protocol's tables and not from the circuit's.

pub const POSTED: usize = 0;
pub const NON_POSTED: usize = 1;
pub const RESPONSE: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    PostedWrite,
    Write,
    Read,
    Atomic,
    Flush,
    Fence,
    ReadResponse,
    TargetDone,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Normal,
    TargetAbort,
    Poison,
    MasterAbort,
}

/// The last three are linkloom's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    Add(u64),
    Swap { expected: u64, new: u64 },
    And(u64),
    Or(u64),
    Xor(u64),
}

impl Atomic {
    pub fn apply(self, old: u64) -> u64 {
        match self {
            Atomic::Add(value) => old.wrapping_add(value),
            Atomic::Swap { expected, new } if old == expected => new,
            Atomic::Swap { .. } => old,
            Atomic::And(value) => old & value,
            Atomic::Or(value) => old | value,
            Atomic::Xor(value) => old ^ value,
        }
    }

    /// Its number on AXI's `awuser`, and its operands.
    pub fn parts(self) -> (u32, Vec<u64>) {
        match self {
            Atomic::Add(value) => (1, vec![value]),
            Atomic::Swap { expected, new } => (2, vec![expected, new]),
            Atomic::And(value) => (3, vec![value]),
            Atomic::Or(value) => (4, vec![value]),
            Atomic::Xor(value) => (5, vec![value]),
        }
    }
}

pub fn halves(word: u64) -> [u32; 2] {
    [word as u32, (word >> 32) as u32]
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Packet {
    /// Address bits 63 to 40.
    pub extension: u32,
    pub header: u64,
    pub data: Vec<u32>,
}

impl Packet {
    fn request(command: u64, address: u64, count: usize, data: Vec<u32>) -> Self {
        Packet {
            extension: (address >> 40) as u32,
            header: command | (count as u64) << 22 | address >> 2 << 26,
            data,
        }
    }

    /// Sized requests are coherent.
    pub fn read(address: u64, doublewords: usize) -> Self {
        Self::request(0b010101, address, doublewords - 1, Vec::new())
    }

    pub fn read_bytes(address: u64, mask: usize) -> Self {
        Self::request(0b010001, address, mask, Vec::new())
    }

    pub fn write(address: u64, data: &[u32]) -> Self {
        Self::request(0b001101, address, data.len() - 1, data.to_vec())
    }

    /// Bit `k` of `mask` enables byte `k` of the aligned 32 bytes.
    pub fn write_bytes(address: u64, mask: u32, data: &[u32]) -> Self {
        Self::request(0b001001, address, data.len(), [&[mask], data].concat())
    }

    pub fn atomic(address: u64, operation: Atomic) -> Self {
        let (code, operands) = operation.parts();
        let mut data: Vec<u32> = operands.into_iter().flat_map(halves).collect();
        data.extend((code > 2).then_some(code));
        Self::request(0b111101, address, data.len() - 1, data)
    }

    pub fn flush() -> Self {
        Self::request(0b000010, 0, 0, Vec::new())
    }

    pub fn fence() -> Self {
        Self::request(0b111100, 0, 0, Vec::new())
    }

    /// The response to this request.
    pub fn answer(&self, status: Status, data: Vec<u32>) -> Self {
        let command: u64 = if data.is_empty() { 0b110011 } else { 0b110000 };
        let passes: bool = self.kind() == Kind::Read && self.bits(3, 1) == 1;
        let (count, status) = (data.len().saturating_sub(1) as u64, status as u64);
        let header: u64 = command | count << 22 | (status & 1) << 21 | status >> 1 << 29;
        let answer: Packet = Packet {
            extension: 0,
            header,
            data,
        };
        (answer.named(self.unit(), self.tag())).with(15, 1, passes.into())
    }

    pub fn with(mut self, offset: u32, width: u32, value: u64) -> Self {
        self.header = self.header & !(((1 << width) - 1) << offset) | value << offset;
        self
    }

    pub fn posted(self) -> Self {
        self.with(5, 1, 1)
    }

    /// With PassPW set.
    pub fn passing(self) -> Self {
        self.with(15, 1, 1)
    }

    pub fn named(self, unit: usize, tag: usize) -> Self {
        self.with(8, 5, unit as u64).with(16, 5, tag as u64)
    }

    pub fn bits(&self, offset: u32, width: u32) -> usize {
        (self.header >> offset & ((1 << width) - 1)) as usize
    }

    pub fn unit(&self) -> usize {
        self.bits(8, 5)
    }

    pub fn tag(&self) -> usize {
        self.bits(16, 5)
    }

    pub fn count(&self) -> usize {
        self.bits(22, 4)
    }

    pub fn address(&self) -> u64 {
        u64::from(self.extension) << 40 | self.header >> 26 << 2
    }

    pub fn status(&self) -> Status {
        use Status::*;
        [Normal, TargetAbort, Poison, MasterAbort][self.bits(29, 1) << 1 | self.bits(21, 1)]
    }

    pub fn kind(&self) -> Kind {
        match self.bits(0, 6) {
            0b000010 => Kind::Flush,
            0b001000..=0b001111 => Kind::Write,
            0b010000..=0b011111 => Kind::Read,
            0b101000..=0b101111 => Kind::PostedWrite,
            0b110000 => Kind::ReadResponse,
            0b110011 => Kind::TargetDone,
            0b111100 => Kind::Fence,
            0b111101 => Kind::Atomic,
            _ => Kind::Other,
        }
    }

    pub fn channel(&self) -> usize {
        match self.kind() {
            Kind::PostedWrite | Kind::Fence | Kind::Other => POSTED,
            Kind::Write | Kind::Read | Kind::Atomic | Kind::Flush => NON_POSTED,
            Kind::ReadResponse | Kind::TargetDone => RESPONSE,
        }
    }

    /// How many doublewords follow the header.
    pub fn data_length(&self) -> usize {
        match self.kind() {
            Kind::PostedWrite | Kind::Write | Kind::Atomic | Kind::ReadResponse => self.count() + 1,
            _ => 0,
        }
    }

    /// How many doublewords its response has.
    pub fn answer_length(&self) -> usize {
        match self.kind() {
            Kind::Read if self.bits(2, 1) == 1 => self.count() + 1,
            Kind::Read => 1,
            Kind::Atomic => 2,
            _ => 0,
        }
    }

    /// Each address that a write sets, and its byte.
    pub fn written_bytes(&self) -> Vec<(u64, u8)> {
        let (mask, data): (u32, &[u32]) = match self.kind() {
            Kind::Write | Kind::PostedWrite if self.bits(2, 1) == 1 => (u32::MAX, &self.data),
            Kind::Write | Kind::PostedWrite => (self.data[0], &self.data[1..]),
            _ => (0, &[]),
        };
        let bytes = data.iter().flat_map(|doubleword| doubleword.to_le_bytes());
        let placed = (self.address()..).zip(bytes);
        placed
            .filter(|(at, _)| mask >> (at % 32) & 1 == 1)
            .collect()
    }

    /// The 64 bits of data from doubleword `2 * index` on.
    pub fn word(&self, index: usize) -> u64 {
        let half = |at: usize| u64::from(self.data.get(at).copied().unwrap_or(0));
        half(2 * index) | half(2 * index + 1) << 32
    }

    pub fn operation(&self) -> Option<Atomic> {
        let first: u64 = self.word(0);
        match (self.kind(), self.data.len(), self.word(1)) {
            (Kind::Atomic, 2, _) => Some(Atomic::Add(first)),
            (Kind::Atomic, 3, 3) => Some(Atomic::And(first)),
            (Kind::Atomic, 3, 4) => Some(Atomic::Or(first)),
            (Kind::Atomic, 3, 5) => Some(Atomic::Xor(first)),
            (Kind::Atomic, 4, new) => Some(Atomic::Swap {
                expected: first,
                new,
            }),
            _ => None,
        }
    }

    /// As it crosses a host port.
    pub fn words(&self) -> Vec<u64> {
        let extension = (self.extension != 0).then_some(0b111110 | u64::from(self.extension) << 8);
        let data = (0..self.data.len().div_ceil(2)).map(|index| self.word(index));
        extension
            .into_iter()
            .chain([self.header])
            .chain(data)
            .collect()
    }
}

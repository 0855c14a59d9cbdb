//! Letters through the Verilog of serial ports and mailrooms, joined by links that the test plays.

use linkloom_cores::control::bus::RequestOut;
use linkloom_cores::control::mail::{CLOSE, Mailroom, OPEN, SerialPort, UartPins};
use linkloom_cores::control::{MailPort, MailSlot};
use linkloom_registers::letter::{
    FLAG, MOST_ACCESSES, MOST_HOPS, Order, PATIENCE_CYCLES, Reply, Request, TRAY_BYTES, Unframer,
    frame,
};
use linkloom_sim::Random;
use linkloom_sim::lockstep::{compare, scramble};
use linkloom_sim::uart::Terminal;
use linkloom_sim::verilator::{Library, Model, Pin};
use linkloom_verilog::dialect::*;
use rand::{Rng, SeedableRng};

use crate::support::{assert_portable, library, verilog};

const LINKS: usize = 3;
const DIVISOR: usize = 9;
/// Higher addresses fail.
const WORDS: usize = 0x3000;

#[derive(LogicBlock, Default)]
struct Office {
    pub clock: Signal<In, Clock>,
    pub rst: Signal<In, Bit>,
    pub uart: UartPins,
    pub link: Vec<MailPort>,
    pub bus: RequestOut,
    pub is_damaged: Signal<Out, Bit>,
    pub is_quiet: Signal<Out, Bit>,
    serial: SerialPort,
    room: Mailroom,
}

impl Logic for Office {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, serial, room);
        self.serial.rst.next = self.rst.val();
        UartPins::link(&mut self.uart, &mut self.serial.uart);
        self.room.rst.next = self.rst.val();
        MailSlot::join(&mut self.room.client[0], &mut self.serial.mail);
        for p in 0..self.link.len() {
            MailPort::link(&mut self.link[p], &mut self.room.link[p]);
        }
        RequestOut::link(&mut self.bus, &mut self.room.bus);
        self.is_damaged.next = self.room.is_damaged.val();
        self.is_quiet.next = self.room.is_quiet.val();
    }
}

fn office() -> Office {
    Office {
        uart: UartPins::new(true),
        link: (0..LINKS).map(|_| MailPort::default()).collect(),
        serial: SerialPort::new(DIVISOR),
        room: Mailroom::new(LINKS, 1),
        ..Office::default()
    }
}

struct Station {
    model: Model,
    words: Vec<u32>,
    damaged: usize,
    /// When a symbol was last taken, and whether an access has been made since it was quiet.
    last_taken: u64,
    has_executed: bool,
}

/// A ring of three: port 1 leads to the next station's port 0. Port 2 is never up.
struct Ring {
    library: Library,
    links: Vec<[Pin; 6]>,
    pins: [Pin; 11],
    stations: Vec<Station>,
    terminal: Terminal,
    random: Random,
    cycle: u64,
    /// How many more symbols cross the links before one is lost.
    lose_after: Option<usize>,
    tag: u32,
}

impl Ring {
    fn new() -> Self {
        let library = library(&verilog(&office()));
        let pin = |name: &str| library.pin(name).unwrap();
        let station = |_| {
            let mut model = library.instantiate();
            model.reset();
            Station {
                model,
                words: vec![0; WORDS],
                damaged: 0,
                last_taken: 0,
                has_executed: false,
            }
        };
        let signals = ["offer", "sent", "taken", "got", "received", "is_up"];
        Ring {
            links: (0..2)
                .map(|port| signals.map(|signal| pin(&format!("link{port}_{signal}"))))
                .collect(),
            pins: [
                "uart_rx",
                "uart_tx",
                "is_damaged",
                "is_quiet",
                "bus_request",
                "bus_write",
                "bus_address",
                "bus_write_data",
                "bus_done",
                "bus_failed",
                "bus_read_data",
            ]
            .map(pin),
            stations: (0..3).map(station).collect(),
            terminal: Terminal::new(DIVISOR as f64),
            random: Random::seed_from_u64(1),
            cycle: 0,
            lose_after: None,
            tag: 0,
            library,
        }
    }

    fn step(&mut self) {
        let [
            rx,
            tx,
            is_damaged,
            is_quiet,
            request,
            write,
            address,
            write_data,
            done,
            failed,
            read_data,
        ] = self.pins;
        let level = self.terminal.step(self.stations[0].model.is_high(tx));
        self.stations[0].model.set(rx, level);
        for (near, port) in (0..3).flat_map(|near| [(near, 0), (near, 1)]) {
            let [offer, sent, taken, _, _, is_up] = self.links[port];
            let [.., got, received, _] = self.links[1 - port];
            let station = &mut self.stations[near];
            let is_offered = station.model.is_high(offer);
            assert!(!(is_offered && station.model.is_high(taken)));
            let takes = is_offered && self.random.random_ratio(1, 2);
            let mut symbol = station.model.get(sent);
            station.model.set(taken, takes);
            station.model.set(is_up, true);
            let arrives = takes && self.lose_after != Some(0);
            if takes {
                station.last_taken = self.cycle;
                self.lose_after = self.lose_after.and_then(|left| left.checked_sub(1));
            } else {
                symbol = self.random.random();
            }
            let far = &mut self.stations[(near + 2 - port) % 3].model;
            far.set(got, arrives);
            far.set(received, symbol);
        }
        for station in &mut self.stations {
            let model = &mut station.model;
            let answers = model.is_high(request) && self.random.random_ratio(1, 5);
            let word = station.words.get_mut(model.get(address) as usize);
            model.set(done, answers);
            model.set(
                failed,
                if answers {
                    word.is_none()
                } else {
                    self.random.random()
                },
            );
            model.set(read_data, self.random.random::<u32>());
            match word.filter(|_| answers) {
                Some(word) if model.is_high(write) => *word = model.get(write_data) as u32,
                Some(word) => model.set(read_data, *word),
                None => {}
            }
            station.has_executed |= answers;
            if model.is_high(is_quiet) && std::mem::take(&mut station.has_executed) {
                assert!(!answers && self.cycle > station.last_taken + 32);
            }
            station.damaged += usize::from(model.is_high(is_damaged));
            model.settle();
            model.rise();
        }
        self.cycle += 1;
    }

    /// Sends bytes, and gives the first letter that comes back within `cycles` of their end.
    fn exchange(&mut self, line: &[u8], cycles: usize) -> Option<Vec<u8>> {
        self.terminal.to_send.extend(line);
        while !self.terminal.to_send.is_empty() {
            self.step();
        }
        let mut unframer = Unframer::default();
        (0..cycles).find_map(|_| {
            self.step();
            unframer.push(self.terminal.received.pop()?)
        })
    }

    fn ask(&mut self, path: &[u8], orders: &[Order]) -> Option<Reply> {
        self.tag += 0x41041;
        let request = Request {
            path,
            orders,
            tag: self.tag,
        };
        let letter = request.encode();
        let cycles = 2 * PATIENCE_CYCLES + (30 * path.len() + 300) * letter.len();
        let reply = self.exchange(&frame(&letter), cycles)?;
        Some(request.read_reply(&reply).expect("a sound reply"))
    }

    fn assert_works(&mut self) {
        let value = self.random.random();
        let reply = self.ask(&[1, 1], &[Order::Write(4, value), Order::Read(4)]);
        assert_eq!(reply, Some(Reply::Answered(vec![0, value])));
    }
}

#[test]
fn the_mailroom_and_its_serial_port_translate() {
    assert_portable(&verilog(&office()));
    let orders = [Order::Write(8, 0x7d7e), Order::Read(0x1f8)];
    let letter = |path| {
        Request {
            path,
            orders: &orders,
            tag: 5,
        }
        .encode()
    };
    let mut terminal = Terminal::new(4.0);
    let symbols = letter(&[]).into_iter().map(u16::from);
    let symbols: Vec<u16> = [OPEN].into_iter().chain(symbols).chain([CLOSE]).collect();
    for path in [&[][..], &[1]] {
        terminal.to_send.extend(frame(&letter(path)));
    }
    let levels: Vec<bool> = (0..3000).map(|_| terminal.step(true)).collect();
    let mut calls = 0;
    compare(office(), levels.len(), |office, random| {
        let cycle = calls / 2;
        calls += 1;
        office.uart.divisor.next = Word::new(office.uart.divisor.width(), 4);
        office.uart.rx.next = levels[cycle].into();
        for link in &mut office.link {
            link.is_up.next = true;
            link.taken.next = random.random();
            link.got.next = cycle > 2000 && cycle % 3 == 0;
            link.received.next = Word::new(9, symbols[cycle / 3 % symbols.len()]);
        }
        office.bus.done.next = office.bus.request.val() && random.random();
        scramble(&mut office.bus.read_data, random);
        Some(&mut office.clock)
    })
    .unwrap();
}

#[test]
fn the_manuals_example_is_answered_byte_for_byte() {
    let mut ring = Ring::new();
    ring.stations[1].words[0] = 0x4c4f_4f4d;
    let request = [
        0x7e, 0x01, 0x40, 0x00, 0x01, 0x00, 0x00, 0x00, 0xcf, 0x0d, 0x7e,
    ];
    let reply = [
        0xfe, 0x4d, 0x4f, 0x4f, 0x4c, 0x01, 0x00, 0x00, 0x00, 0x04, 0xd4,
    ];
    assert_eq!(ring.exchange(&request, 5000), Some(reply.to_vec()));
}

#[test]
fn letters_reach_the_station_that_their_path_leads_to() {
    let mut ring = Ring::new();
    let mut expected = vec![vec![0; WORDS]; 3];
    let mut random = Random::seed_from_u64(2);
    for _ in 0..40 {
        let path: Vec<u8> = (0..random.random_range(0..5))
            .map(|_| random.random_range(0..2))
            .collect();
        let station = path
            .iter()
            .map(|&port| 2 - usize::from(port))
            .sum::<usize>()
            % 3;
        let (mut orders, mut values) = (Vec::new(), Vec::new());
        for _ in 0..random.random_range(1..6) {
            let word = [0, 0x7e, 0x17d, WORDS - 1][random.random_range(0..4)];
            let bytes =
                [0; 4].map(|_| [0x7e, 0x7d, 0x5e, random.random()][random.random_range(0..4)]);
            if random.random() {
                expected[station][word] = u32::from_le_bytes(bytes);
                orders.push(Order::Write(4 * word as u32, expected[station][word]));
                values.push(0);
            } else {
                orders.push(Order::Read(4 * word as u32));
                values.push(expected[station][word]);
            }
        }
        assert_eq!(ring.ask(&path, &orders), Some(Reply::Answered(values)));
    }
    for (station, expected) in ring.stations.iter().zip(expected) {
        assert!(station.words == expected && station.damaged == 0);
    }
}

#[test]
fn the_first_access_that_fails_is_the_last() {
    let mut ring = Ring::new();
    let orders = [
        Order::Write(0, 1),
        Order::Read(0xfffc),
        Order::Write(4, 2),
        Order::Read(0),
    ];
    assert_eq!(ring.ask(&[1], &orders), Some(Reply::Answered(vec![0])));
    assert_eq!(ring.stations[1].words[..2], [1, 0]);
    ring.assert_works();
}

#[test]
fn a_letter_for_a_dead_link_comes_back_and_names_the_hop() {
    let mut ring = Ring::new();
    // Port 3 is where the serial port is, and there is no port 40.
    for (path, hop) in [
        (&[2][..], 0),
        (&[1, 1, 2, 0], 2),
        (&[0, 3], 1),
        (&[40, 1], 0),
    ] {
        let started = ring.cycle;
        assert_eq!(
            ring.ask(path, &[Order::Read(0)]),
            Some(Reply::Returned { hop })
        );
        assert!(ring.cycle - started > PATIENCE_CYCLES as u64);
    }
    ring.assert_works();
}

#[test]
fn a_letter_that_loses_any_symbol_does_nothing_and_blocks_nothing() {
    let mut ring = Ring::new();
    // On the link: `OPEN`, the write, the tag, the way back, the CRC and `CLOSE`.
    for lost in 0..15 {
        ring.lose_after = Some(lost);
        let before = ring.stations[1].damaged;
        assert_eq!(ring.ask(&[1], &[Order::Write(0, 7)]), None);
        assert_eq!(ring.stations[1].words[0], 0);
        assert_eq!(ring.stations[1].damaged - before, usize::from(lost > 0));
        assert_eq!(
            ring.ask(&[0, 0], &[Order::Read(0)]),
            Some(Reply::Answered(vec![0]))
        );
    }
}

#[test]
fn garbage_on_the_serial_line_is_counted_and_passed_over() {
    let mut ring = Ring::new();
    let noise: Vec<u8> = (0..3000).map(|_| ring.random.random()).collect();
    assert_eq!(ring.exchange(&[&noise[..], &[FLAG]].concat(), 5000), None);
    let frames = noise
        .split(|&byte| byte == FLAG)
        .filter(|frame| !frame.is_empty());
    assert!(ring.stations[0].damaged > frames.count() / 2);
    ring.assert_works();
    assert_eq!(ring.exchange(&[0x80; TRAY_BYTES + 50], 10), None);
    ring.assert_works();
    assert!(ring.stations[0].words.iter().all(|&word| word == 0));
}

#[test]
fn the_longest_letter_fits() {
    let mut ring = Ring::new();
    let orders = [Order::Write(0, 9); MOST_ACCESSES];
    // It comes back from the second hop, a byte longer than it ever is on its way.
    let path = [&[1][..], &[2; MOST_HOPS - 1]].concat();
    assert_eq!(ring.ask(&path, &orders), Some(Reply::Returned { hop: 1 }));
    assert_eq!(
        ring.ask(&[1; 100], &orders[..1]),
        Some(Reply::Answered(vec![0]))
    );
    assert_eq!(ring.stations[1].words[0], 9);
}

#[test]
fn the_uart_bears_a_rate_that_is_off_and_obeys_its_divisor() {
    let mut ring = Ring::new();
    let pin = ring.library.pin("uart_divisor").unwrap();
    for (divisor, cycles) in [
        (4_u8, 4.0),
        (5, 5.0),
        (8, 8.2),
        (8, 7.8),
        (100, 104.0),
        (100, 96.0),
    ] {
        ring.stations[0].model.set(pin, divisor);
        ring.terminal = Terminal::new(cycles);
        ring.assert_works();
    }
}

//! Two managed links, cabled together: mail, holding and the tester.

use linkloom_cores::lane::ChannelShape;
use linkloom_cores::link::{Link, LinkShape};
use linkloom_cores::packet::PacketShape;
use linkloom_sim::line::{Line, LineSettings};
use linkloom_sim::symbol_port::SymbolPins;
use linkloom_sim::verilator::{Library, Model};

use crate::support::{library, verilog};

const UP: u128 = 7;
const COUNTED: [&str; 3] = ["view0_test_bits", "view0_test_errors", "view0_code_error"];

struct Pair {
    library: Library,
    ends: [Model; 2],
    /// The line that arrives at each end.
    lines: [Line; 2],
    counts: [[u128; 3]; 2],
    restarts: usize,
    mail: [Vec<u128>; 2],
}

impl Pair {
    fn new(bytes: usize) -> Self {
        let shape = LinkShape {
            channel: ChannelShape {
                bytes,
                lanes: 1,
                delay: 40,
            },
            packet: PacketShape {
                bytes,
                node_bits: 2,
                vcs: 1,
                endpoints: 1,
                mtu: 64,
                least_sequence_bits: 10,
                has_unordered: false,
            },
            least_buffer: 0,
            design_hash: 1,
            is_managed: true,
            has_tester: true,
            has_classes: false,
            carries_time: false,
        };
        let library = library(&verilog(&Link::new(shape, 1)));
        let line = |seed| {
            Line::new(&LineSettings {
                bytes,
                seed,
                ..LineSettings::default()
            })
        };
        let mut pair = Self {
            ends: [library.instantiate(), library.instantiate()],
            library,
            lines: [line(1), line(2)],
            counts: Default::default(),
            restarts: 0,
            mail: Default::default(),
        };
        pair.set(1, "node", 3);
        for level in [1, 0] {
            for (end, name) in [(0, "rst"), (0, "lane_rst"), (1, "rst"), (1, "lane_rst")] {
                pair.set(end, name, level);
            }
            pair.run(2);
        }
        pair.run(3000);
        assert_eq!(pair.both("view0_state"), [UP; 2]);
        pair
    }

    fn set(&mut self, end: usize, name: &str, value: u128) {
        self.ends[end].set(self.library.pin(name).unwrap(), value);
    }

    fn both(&self, name: &str) -> [u128; 2] {
        [0, 1].map(|end| self.ends[end].get(self.library.pin(name).unwrap()))
    }

    fn run(&mut self, cycles: usize) {
        let pin = |name| self.library.pin(name).unwrap();
        let (up, got, received) = (pin("mail0_is_up"), pin("mail0_got"), pin("mail0_received"));
        let (port, counted) = (
            SymbolPins::find(&self.library, "phy").unwrap(),
            COUNTED.map(pin),
        );
        for (end, _) in (0..2).cycle().zip(0..2 * cycles) {
            let model = &mut self.ends[end];
            port.send(model, &mut self.lines[1 - end..][..1]);
            port.receive_from(model, &mut self.lines[end..][..1]);
            let was_up = model.is_high(up);
            model.settle();
            model.rise();
            self.restarts += usize::from(was_up && !model.is_high(up));
            for (count, pin) in self.counts[end].iter_mut().zip(counted) {
                *count += model.get(pin);
            }
            if model.is_high(got) {
                self.mail[end].push(model.get(received));
            }
        }
    }

    fn assert_mail_crosses(&mut self) {
        let symbols: Vec<u128> = (0..512).collect();
        for from in 0..2 {
            for &symbol in &symbols {
                self.set(from, "mail0_sent", symbol);
                self.set(from, "mail0_offer", 1);
                let taken = (0..16).any(|_| (self.run(1), self.both("mail0_taken")[from] == 1).1);
                assert!(taken, "symbol {symbol} was not taken");
                self.run(1);
                self.set(from, "mail0_offer", 0);
                self.run(2);
            }
            self.run(100);
            assert_eq!(std::mem::take(&mut self.mail[1 - from]), symbols);
        }
    }
}

#[test]
fn mail_crosses_a_link_that_runs_is_held_or_is_flushed() {
    let mut pair = Pair::new(2);
    pair.assert_mail_crosses();
    assert_eq!(pair.restarts, 0);
    for reason in ["hold", "rst", "view0_test"] {
        pair.set(0, reason, 1);
        pair.run(3000);
        pair.restarts = 0;
        pair.assert_mail_crosses();
        // Longer than the watchdog allows a greeting.
        pair.run(20_000);
        assert_eq!(pair.restarts, 0, "{reason}");
        assert_eq!(pair.both("up"), [0; 2]);
        assert_eq!(pair.both("view0_peer_is_held"), [0, 1]);
        assert_eq!(pair.both("view0_has_peer"), [1; 2]);
        assert_eq!(pair.both("view0_peer_node"), [3, 0]);

        pair.set(0, reason, 0);
        pair.run(3000);
        assert_eq!(pair.both("view0_state"), [UP; 2], "{reason}");
    }
}

#[test]
fn the_tester_counts_errors_only_in_the_noisy_direction() {
    for bytes in [2, 4] {
        let mut pair = Pair::new(bytes);
        (0..2).for_each(|end| pair.set(end, "view0_test", 1));
        pair.run(3000);
        assert_eq!(pair.both("view0_is_locked"), [1; 2]);
        pair.assert_mail_crosses();
        assert_eq!(pair.counts.map(|[_, errors, codes]| errors + codes), [0; 2]);

        pair.counts = Default::default();
        pair.lines[1].set_ber(2e-5);
        pair.run(200_000);
        let (line_bits, [quiet, noisy]) = (200_000 * 8 * bytes as u128, pair.counts);
        assert!(
            quiet[0] > line_bits * 97 / 100 && quiet[1..] == [0, 0],
            "{quiet:?}"
        );
        let flips = line_bits / 40_000;
        assert!(
            (flips..8 * flips).contains(&noisy[1]),
            "{noisy:?} for {flips}"
        );
        assert!(
            (flips / 2..3 * flips).contains(&noisy[2]),
            "{noisy:?} for {flips}"
        );
    }
}

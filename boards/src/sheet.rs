//! A top level while it is being drawn, with what its constraints will have to say.

use linkloom_catalogue::{Ball, Label, Lane, Pin, Reference};
use linkloom_verilog::assembly::{Assembly, BlackBox, Tap};
use serde::Serialize;

/// A port of the top level, and its pin.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Pad {
    pub port: String,
    pub pin: Ball,
    /// A transceiver's pads have none.
    pub standard: Option<Label>,
    pub pull: Option<&'static str>,
    /// `from` or `to`, for a slow signal that no clock times.
    pub untimed: Option<&'static str>,
}

/// A primitive that must be placed.
#[derive(Clone, Debug, Serialize)]
pub struct Site {
    pub instance: String,
    pub site: Label,
}

#[derive(Clone, Debug, Serialize)]
pub struct Clock {
    /// The path of the net that reaches its registers.
    pub net: String,
    pub mhz: f64,
    /// Where it enters the design: a port, or the path of a primitive's pin.
    pub source: String,
}

pub struct Sheet {
    pub top: Assembly,
    pub pads: Vec<Pad>,
    pub sites: Vec<Site>,
    pub clocks: Vec<Clock>,
}

impl Sheet {
    pub fn new(top: Assembly) -> Self {
        Self {
            top,
            pads: Vec::new(),
            sites: Vec::new(),
            clocks: Vec::new(),
        }
    }

    pub fn pad(&mut self, port: &str, pin: &Ball, standard: Option<&Label>) -> &mut Pad {
        self.pads.push(Pad {
            port: port.into(),
            pin: pin.clone(),
            standard: standard.cloned(),
            ..Pad::default()
        });
        self.pads.last_mut().expect("just pushed")
    }

    /// A slow input, pulled to `idle` while nothing drives it.
    pub fn input(&mut self, port: &str, pin: &Ball, standard: &Label, idle: bool) -> Tap {
        let pad: &mut Pad = self.pad(port, pin, Some(standard));
        pad.untimed = Some("from");
        pad.pull = Some(if idle { "UP" } else { "DOWN" });
        self.top.input(port, 1)
    }

    pub fn output(&mut self, port: &str, pin: &Ball, standard: &Label, value: &Tap) {
        self.pad(port, pin, Some(standard)).untimed = Some("to");
        self.top.output(port, value);
    }

    pub fn clock(&mut self, net: &str, mhz: f64, source: &str) {
        self.clocks.push(Clock {
            net: net.into(),
            mhz,
            source: source.into(),
        });
    }

    pub fn place(&mut self, instance: &str, site: &Option<Label>) {
        let placed = site.clone().map(|site| Site {
            instance: instance.into(),
            site,
        });
        self.sites.extend(placed);
    }

    /// The two ports of a reference, and the name that they begin with.
    pub fn reference(
        &mut self,
        reference: &Reference,
        standard: Option<&Label>,
    ) -> (String, [Tap; 2]) {
        let name: String = format!("reference_{}", reference.name);
        let pair: [Tap; 2] = [("p", 0), ("n", 1)].map(|(side, index)| {
            let port: String = format!("{name}_{side}");
            self.pad(&port, &reference.pins[index], standard);
            self.top.input(&port, 1)
        });
        (name, pair)
    }

    /// Joins a lane's four pads, whose ports begin with `name`, to the pins that begin with `at`.
    pub fn serial_pads(&mut self, name: &str, lane: &Lane, at: &str) {
        for (index, side) in ["p", "n"].into_iter().enumerate() {
            let (rx, tx) = (format!("{name}_rx_{side}"), format!("{name}_tx_{side}"));
            self.pad(&rx, &lane.rx[index], None);
            self.pad(&tx, &lane.tx[index], None);
            let arriving: Tap = self.top.input(&rx, 1);
            self.top.drive(&format!("{at}rx_{side}"), &arriving);
            self.top
                .output(&tx, &self.top.tap(&format!("{at}tx_{side}")));
        }
    }

    /// The board's oscillator, on a clock net called `system_clk`. Lattice's tools find that net
    /// by themselves.
    pub fn oscillator(&mut self, pin: &Pin, mhz: f64, is_xilinx: bool) -> Tap {
        let port: &str = if pin.negative.is_some() {
            "clock_p"
        } else {
            "clock_in"
        };
        self.pad(port, &pin.pin, Some(&pin.standard));
        let pad: Tap = self.top.input(port, 1);
        if !is_xilinx {
            // nextpnr infers the negative pad of a differential standard.
            self.clock(port, mhz, port);
            return pad;
        }
        let buffer: &str = if pin.negative.is_some() {
            "IBUFGDS"
        } else {
            "IBUFG"
        };
        self.top
            .add_black_box("clock_pad", BlackBox::new(buffer, &[("O", 1)]));
        self.top.drive("clock_pad.I", &pad);
        if let Some(negative) = &pin.negative {
            self.pad("clock_n", negative, Some(&pin.standard));
            let other: Tap = self.top.input("clock_n", 1);
            self.top.drive("clock_pad.IB", &other);
        }
        self.clock("system_clk", mhz, port);
        let source: Tap = self.top.tap("clock_pad.O");
        global_buffer(&mut self.top, "system_clk", &source)
    }
}

/// Puts `source` on a global clock net called `net`.
pub fn global_buffer(assembly: &mut Assembly, net: &str, source: &Tap) -> Tap {
    let name: String = format!("{net}_buffer");
    assembly.add_black_box(&name, BlackBox::new("BUFG", &[("O", 1)]));
    assembly.drive(&format!("{name}.I"), source);
    assembly.name_wire(&format!("{name}.O"), net)
}

pub fn level(is_high: bool) -> Tap {
    Tap::constant(1, is_high)
}

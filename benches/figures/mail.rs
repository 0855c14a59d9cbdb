//! The mailroom and the serial port, which have no design file of their own.

use anyhow::{Context, Result};
use linkloom::measure::{Family, Measurement, Method, measure};
use linkloom_cores::control::mail::{Mailroom, SerialPort};
use linkloom_verilog::dialect::Block;
use linkloom_verilog::{Options, Rtl, translate};

use crate::Group;
use crate::table::{Peer, row};

/// 115,200 baud from 156.25 MHz.
const DIVISOR: usize = 1356;

pub const GROUPS: &[Group] = &[
    ("mail, mailroom of 8 links", || {
        circuit(&Mailroom::new(8, 1))
    }),
    ("mail, serial port", || circuit(&SerialPort::new(DIVISOR))),
];

fn circuit(block: &dyn Block) -> Result<()> {
    let (name, origin) = ("block", "the benchmark");
    let rtl: Rtl = translate(block, &Options { name, origin })?;
    let xc2vp: Measurement = measure(&rtl, &Method::new(Family::Xc2vp))?;
    let ecp5: Measurement = measure(&rtl, &Method::new(Family::Ecp5))?;
    row("LUT4s", xc2vp.area.luts as f64, Peer::None);
    row("flip-flops", xc2vp.area.flip_flops as f64, Peer::None);
    row(
        "clock, MHz",
        ecp5.clock.context("no clock")?.mhz,
        Peer::None,
    );
    Ok(())
}

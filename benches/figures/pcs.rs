//! The soft PCS, which has no design file of its own, and the speed of the line model.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Context, Result};
use linkloom::measure::{Family, Measurement, Method, measure};
use linkloom_cores::pcs::{Decoder, Encoder, Pcs};
use linkloom_sim::line::{Line, LineSettings, Symbols};
use linkloom_verilog::dialect::Block;
use linkloom_verilog::{Options, Rtl, translate};

use crate::Group;
use crate::table::{Peer, median_of_five, row};

pub const GROUPS: &[Group] = &[
    ("pcs, 16-bit encoder", || {
        circuit(&Encoder::new(2), Some((46.0, 247.0)))
    }),
    ("pcs, 16-bit decoder", || {
        circuit(&Decoder::new(2), Some((94.0, 240.0)))
    }),
    ("pcs, 2 bytes", || circuit(&Pcs::new(2), None)),
    ("pcs, 4 bytes", || circuit(&Pcs::new(4), None)),
    ("line model", line_model),
];

/// `peer` has the LUTs and the clock of Chuck Benz's circuit.
fn circuit(block: &dyn Block, peer: Option<(f64, f64)>) -> Result<()> {
    let (name, origin) = ("block", "the benchmark");
    let rtl: Rtl = translate(block, &Options { name, origin })?;
    let xc7: Measurement = measure(&rtl, &Method::new(Family::Xc7))?;
    let ecp5: Measurement = measure(&rtl, &Method::new(Family::Ecp5))?;
    let (luts, mhz) = peer.map_or((Peer::None, Peer::None), |(luts, mhz)| {
        (Peer::Least(luts, "Benz"), Peer::Most(mhz, "Benz"))
    });
    row("LUTs", xc7.area.luts as f64, luts);
    row("flip-flops", xc7.area.flip_flops as f64, Peer::None);
    row("ECP5 LUT4s", ecp5.area.luts as f64, Peer::None);
    row("clock, MHz", ecp5.clock.context("no clock")?.mhz, mhz);
    Ok(())
}

/// Sending and receiving changing data, with a comma now and then.
fn line_model() -> Result<()> {
    const WORDS: u32 = 20_000_000;
    for bytes in [2, 4] {
        let nanoseconds: f64 = median_of_five(|| {
            let mut line: Line = Line::new(&LineSettings {
                bytes,
                ..LineSettings::default()
            });
            let started: Instant = Instant::now();
            for n in 0..WORDS {
                let k: u8 = u8::from(n % 128 == 0);
                let data: u32 = if k == 1 {
                    0xbc
                } else {
                    n.wrapping_mul(0x9e37_79b9)
                };
                line.send(Symbols { data, k });
                black_box(line.receive(false));
            }
            Ok(started.elapsed().as_secs_f64() * 1e9 / f64::from(WORDS))
        })?;
        row(
            &format!("ns for a {bytes}-byte word"),
            nanoseconds,
            Peer::None,
        );
    }
    Ok(())
}

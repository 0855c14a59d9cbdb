//! The Wireshark dissector, filled in from the circuit's own definition of a frame.

use anyhow::Result;
use linkloom_cores::htoe::frame::{Frame, STATE_NAMES};
use linkloom_plan::htoe::HtoeSettings;
use linkloom_verilog::dialect::Field;
use minijinja::{Environment, context};

use crate::output::OutputFile;

const TEMPLATE: &str = include_str!("dissector.lua");

/// A dissector starts after the EtherType, which is 6 bytes into word 1.
const WORD_1: isize = -6;

pub fn dissector(name: &str, htoe: &HtoeSettings) -> Result<OutputFile> {
    let frame: Frame = Frame::default();
    let place = |word: isize, field: Field| {
        let (byte, shift) = (field.offset() / 8, field.offset() % 8);
        let mask: u64 = ((1 << field.width()) - 1) << shift;
        format!(
            "{}, {}, {mask:#x}",
            word + byte as isize,
            (shift + field.width()).div_ceil(8)
        )
    };
    let values = context! {
        name,
        ethertype => format!("{:#06x}", htoe.ethertype),
        states => STATE_NAMES,
        state => place(WORD_1, frame.state),
        cold => place(WORD_1, frame.is_cold),
        stamp => place(WORD_1 + 8, frame.stamp),
        position => place(WORD_1 + 8, frame.position),
        acknowledged => place(0, frame.acknowledged),
        freed => place(0, frame.freed),
        complaint => place(0, frame.complaint),
    };
    Ok(OutputFile {
        path: "wireshark/htoe.lua".into(),
        text: Environment::new().render_str(TEMPLATE, values)? + "\n",
    })
}

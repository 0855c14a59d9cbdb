//! What software needs of a design with registers: their map in three forms, a driver, and a pcore.

mod header;
mod markdown;
mod pcore;
mod rdl;

use linkloom_cores::control::{BusKind, ControlShape};
use linkloom_plan::Design;
use linkloom_registers::{Access, Register};
use linkloom_verilog::Rtl;

use crate::circuit::control_shape;
use crate::output::OutputFile;

const DRIVER: [(&str, &str); 2] = [
    ("driver.h", include_str!("driver/linkloom_driver.h")),
    ("driver.c", include_str!("driver/linkloom_driver.c")),
];

/// Nothing, if the design has no registers. `rtl` is what a pcore would wrap.
pub fn software_files(design: &Design, rtl: &Rtl) -> Vec<OutputFile> {
    let Some(shape): Option<ControlShape> = control_shape(design) else {
        return Vec::new();
    };
    let name: &str = &design.name;
    let mut sources: Vec<OutputFile> = vec![OutputFile {
        path: format!("{name}_registers.h"),
        text: header::write(design, &shape),
    }];
    if shape.bus.is_some() {
        sources.extend(DRIVER.map(|(file, text)| OutputFile {
            path: format!("{name}_{file}"),
            text: format!("/* {} */\n{}", notice(name), with_prefix(text, name)),
        }));
    }
    let mut files: Vec<OutputFile> = within("software", &sources);
    files.extend(
        [
            ("rdl", rdl::write(name, &shape)),
            ("md", markdown::write(name, &shape)),
        ]
        .map(|(extension, text)| OutputFile {
            path: format!("registers/{name}.{extension}"),
            text,
        }),
    );
    if let Some(bus @ (BusKind::Plb34 | BusKind::Plb46)) = shape.bus {
        files.extend(pcore::files(name, bus, rtl, &sources));
    }
    files
}

fn notice(name: &str) -> String {
    format!("Written by linkloom from the design \"{name}\". Change the design, not this file.")
}

/// The driver's names begin with the design's, so that one program can drive two designs.
fn with_prefix(text: &str, name: &str) -> String {
    let pieces = text.split("linkloom_");
    let pieces =
        pieces.map(|piece| piece.replace("LINKLOOM_", &format!("{}_", name.to_uppercase())));
    pieces.collect::<Vec<String>>().join(&format!("{name}_"))
}

fn within(folder: &str, files: &[OutputFile]) -> Vec<OutputFile> {
    let moved = |file: &OutputFile| OutputFile {
        path: format!("{folder}/{}", file.path),
        text: file.text.clone(),
    };
    files.iter().map(moved).collect()
}

fn access_words(register: &Register) -> &'static str {
    match register.access {
        Access::Read => "read",
        Access::ReadWrite => "read, write",
        Access::Kept => "read, write, kept through reset",
        Access::Write => "write",
        Access::Counter => "64-bit counter",
    }
}

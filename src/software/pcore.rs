//! A peripheral for Xilinx's EDK: the design behind the PLB's own port names, and its driver.

use linkloom_cores::control::BusKind;
use linkloom_verilog::{Direction, Port, Rtl};
use minijinja::{Environment, Value, context};
use serde::Serialize;

use super::{notice, within};
use crate::output::OutputFile;

/// The slave's ports in both versions, then those of v3.4 and of v4.6, each with its bits if it is a
/// vector. `Sl_*` are outputs. A capital word is a parameter, after `C_PLB_` or `C_SPLB_`.
const BUS_PORTS: [&str; 3] = [
    "PLB_ABus:32 PLB_PAValid PLB_SAValid PLB_RNW PLB_BE:DWIDTH/8 PLB_size:4 PLB_type:3 PLB_MSize:2 \
     PLB_masterID:MID_WIDTH PLB_wrDBus:DWIDTH PLB_wrBurst PLB_rdBurst PLB_rdPrim PLB_wrPrim PLB_abort \
     PLB_busLock PLB_lockErr PLB_reqPri:2 Sl_addrAck Sl_SSize:2 Sl_wait Sl_rearbitrate Sl_wrDAck \
     Sl_wrComp Sl_wrBTerm Sl_rdDBus:DWIDTH Sl_rdWdAddr:4 Sl_rdDAck Sl_rdComp Sl_rdBTerm \
     Sl_MBusy:NUM_MASTERS",
    "PLB_compress PLB_guarded PLB_ordered PLB_pendReq PLB_pendPri:2 Sl_MErr:NUM_MASTERS",
    "PLB_UABus:32 PLB_TAttribute:16 PLB_rdPendReq PLB_wrPendReq PLB_rdPendPri:2 PLB_wrPendPri:2 \
     Sl_MRdErr:NUM_MASTERS Sl_MWrErr:NUM_MASTERS Sl_MIRQ:NUM_MASTERS",
];

#[derive(Serialize)]
struct Pin {
    name: String,
    is_input: bool,
    /// Such as `[0:31]`, or nothing for one bit.
    range: String,
}

fn bus_pin(entry: &str, bus: &str) -> Pin {
    let (name, bits) = entry.split_once(':').unwrap_or((entry, ""));
    let range: String = match bits.parse::<usize>() {
        _ if bits.is_empty() => String::new(),
        Ok(bits) => format!("[0:{}]", bits - 1),
        Err(_) => format!("[0:((C_{bus}_{bits})-1)]"),
    };
    Pin {
        name: name.into(),
        is_input: name.starts_with("PLB_"),
        range,
    }
}

fn own_pin(port: &Port) -> Pin {
    Pin {
        name: port.name.clone(),
        is_input: port.direction == Direction::Input,
        range: match port.width {
            1 => String::new(),
            width => format!("[{}:0]", width - 1),
        },
    }
}

/// `rtl` has the core's `plb_*` ports, and `sources` are the driver's.
pub fn files(name: &str, kind: BusKind, rtl: &Rtl, sources: &[OutputFile]) -> Vec<OutputFile> {
    let is_v46: bool = kind == BusKind::Plb46;
    let bus: &str = if is_v46 { "SPLB" } else { "PLB" };
    // EDK wants lower case.
    let pcore: String = format!("{}_pcore", name.to_lowercase());
    let entries = [BUS_PORTS[0], BUS_PORTS[1 + usize::from(is_v46)]];
    let bus_pins = entries.iter().flat_map(|list| list.split(' '));
    let own_ports = rtl.ports.iter().filter(|it| !it.name.starts_with("plb_"));
    let modules = rtl
        .files
        .iter()
        .map(|file| file.name.trim_end_matches(".v"));
    let values: Value = context! {
        notice => notice(name), name, pcore, bus, is_v46, top => rtl.top,
        bus_pins => bus_pins.map(|entry| bus_pin(entry, bus)).collect::<Vec<Pin>>(),
        own_pins => own_ports.map(own_pin).collect::<Vec<Pin>>(),
        modules => modules.collect::<Vec<&str>>(),
    };
    let mut environment: Environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_keep_trailing_newline(true);
    let filled = |path: String, template: &str| OutputFile {
        path,
        text: (environment.render_str(template, &values)).expect("the templates are ours"),
    };
    let data = |extension: &str| format!("data/{pcore}_v2_1_0.{extension}");

    let copies = rtl.files.iter().map(|file| OutputFile {
        path: format!("hdl/verilog/{}", file.name),
        text: file.text.clone(),
    });
    let hardware: Vec<OutputFile> = copies
        .chain([
            filled(
                format!("hdl/verilog/{pcore}.v"),
                include_str!("pcore/wrapper.v.j2"),
            ),
            filled(data("mpd"), include_str!("pcore/mpd.j2")),
            filled(data("pao"), include_str!("pcore/pao.j2")),
        ])
        .collect();
    let mut driver: Vec<OutputFile> = within("src", sources);
    driver.extend([
        filled("src/Makefile".into(), include_str!("pcore/Makefile.j2")),
        filled(data("mdd"), include_str!("pcore/mdd.j2")),
        filled(data("tcl"), include_str!("pcore/tcl.j2")),
    ]);
    [("pcores", hardware), ("drivers", driver)]
        .iter()
        .flat_map(|(kind, files)| within(&format!("edk/{kind}/{pcore}_v1_00_a"), files))
        .collect()
}

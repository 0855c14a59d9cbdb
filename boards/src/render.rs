//! Fills the templates of constraints, build scripts and the FuseSoC core.

use anyhow::Result;
use linkloom_catalogue::Kind;
use linkloom_plan::{BoardSettings, NodeId};
use linkloom_verilog::{Direction, Port, Rtl, SourceFile};
use minijinja::{Environment, UndefinedBehavior, Value, context};

use crate::project::Summary;

const UCF: &str = include_str!("../../constraints/ise.ucf.j2");
const XDC: &str = include_str!("../../constraints/vivado.xdc.j2");
const LPF: &str = include_str!("../../constraints/nextpnr.lpf.j2");
const PRELUDE: &str = include_str!("../flows/prelude.sh.j2");
const ISE: &str = include_str!("../flows/ise.sh.j2");
const VIVADO: &str = include_str!("../flows/vivado.sh.j2");
const VIVADO_TCL: &str = include_str!("../flows/vivado.tcl.j2");
const NEXTPNR: &str = include_str!("../flows/nextpnr.sh.j2");
const FUSESOC: &str = include_str!("../flows/fusesoc.core.j2");
const USER: &str = include_str!("../flows/user_template.v.j2");

/// Rounded down to a picosecond.
pub fn period_ns(mhz: f64) -> f64 {
    (1e6 / mhz + 1e-6).floor() / 1000.0
}

fn render(name: &str, template: &str, values: &Value) -> Result<SourceFile> {
    let mut environment: Environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_trim_blocks(true);
    environment.set_keep_trailing_newline(true);
    environment.add_filter("period", period_ns);
    environment.add_filter("group", |net: &str| {
        net.trim_start_matches("u_").replace('/', "_")
    });
    environment.add_filter("file_name", |path: &str| {
        path.rsplit('/').next().map(str::to_owned)
    });
    environment.add_filter("shell", |text: &str| {
        format!("'{}'", text.replace('\'', r"'\''"))
    });
    Ok(SourceFile {
        name: name.into(),
        text: environment.render_str(template, values)?,
    })
}

fn values(rtl: &Rtl, board: Option<(&BoardSettings, &Summary)>) -> Value {
    let core_files: Vec<String> = rtl
        .files
        .iter()
        .map(|file| format!("rtl/{}", file.name))
        .collect();
    let settings: Option<&BoardSettings> = board.map(|(settings, _)| settings);
    let numbering: Option<Value> = settings.and_then(|it| match it.node_id {
        Some(NodeId::Parameter { default, nodes }) => Some(context! { default, nodes }),
        _ => None,
    });
    context! {
        design => rtl.top,
        core_files,
        numbering,
        board => settings.map(|it| &it.board),
        project => board.map(|(_, summary)| summary),
    }
}

/// `<name>.core`. Without a board, it offers only the core's Verilog.
pub fn fusesoc_core(rtl: &Rtl, board: Option<(&BoardSettings, &Summary)>) -> Result<SourceFile> {
    // FuseSoC reads a path as an expression, and has no quoting.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "./_-+".contains(c);
    let mut user_files = board.iter().flat_map(|(_, summary)| &summary.user_files);
    let has_odd_path: bool = user_files.any(|path| !path.chars().all(is_plain));
    let values: Value = context! { has_odd_path, ..values(rtl, board.filter(|_| !has_odd_path)) };
    render(&format!("{}.core", rtl.top), FUSESOC, &values)
}

/// The constraints' extension, their template and the build script's.
fn templates(settings: &BoardSettings) -> (&'static str, &'static str, &'static str) {
    match settings.board.transceiver {
        Kind::GtCustom | Kind::Gt11 => ("ucf", UCF, ISE),
        Kind::Gtxe2 => ("xdc", XDC, VIVADO),
        Kind::Dcua => ("lpf", LPF, NEXTPNR),
    }
}

pub fn constraints_extension(settings: &BoardSettings) -> &'static str {
    templates(settings).0
}

pub fn embedded_constraints(
    rtl: &Rtl,
    settings: &BoardSettings,
    summary: &Summary,
) -> Result<SourceFile> {
    let values: Value = context! { embedded => true, ..values(rtl, Some((settings, summary))) };
    render(&format!("edk/{}.ucf", rtl.top), UCF, &values)
}

pub fn board_files(
    rtl: &Rtl,
    settings: &BoardSettings,
    summary: &Summary,
    user_ports: &[Port],
) -> Result<Vec<SourceFile>> {
    let values: Value = values(rtl, Some((settings, summary)));
    let (_, constraints, flow) = templates(settings);
    let mut files: Vec<SourceFile> = vec![
        render(
            &summary.constraints,
            constraints,
            &context! { embedded => false, ..values.clone() },
        )?,
        render("build.sh", &format!("{PRELUDE}\n{flow}"), &values)?,
    ];
    if flow == VIVADO {
        files.push(render("build.tcl", VIVADO_TCL, &values)?);
    }
    if !user_ports.is_empty() {
        let describe = |Port {
                            name,
                            direction,
                            width,
                        }: &Port| {
            context! { name, width, is_input => *direction == Direction::Input }
        };
        let ports: Vec<Value> = user_ports.iter().map(describe).collect();
        files.push(render(
            "user_template.v",
            USER,
            &context! { ports, ..values },
        )?);
    }
    Ok(files)
}

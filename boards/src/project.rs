//! Everything that `generate` writes for a board.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use linkloom_plan::{BoardSettings, Bus, Design, UserModule};
use linkloom_verilog::assembly::{Library, Part};
use linkloom_verilog::dialect::Block;
use linkloom_verilog::{Clocking, Options, Port, Rtl, SourceFile};
use serde::Serialize;

use crate::render;
use crate::sheet::{Clock, Pad, Sheet, Site};
use crate::top::{self, Setting};

pub struct Inputs<'a> {
    pub design: &'a Design,
    pub settings: &'a BoardSettings,
    pub core: &'a dyn Block,
    /// As for the files of `rtl`.
    pub origin: &'a str,
    /// What `core` translates to.
    pub rtl: &'a Rtl,
    /// A module with `clk`, `serial_in` and `serial_out` around a core that has no links.
    pub harness: SourceFile,
    /// The user's files, relative to the output folder.
    pub user_files: Vec<String>,
}

/// A path between two clocks, which are named by their nets.
#[derive(Clone, Debug, Serialize)]
pub struct Crossing {
    pub from: String,
    pub to: String,
    /// A period of the faster clock.
    pub max_ns: f64,
    pub ends: Vec<String>,
}

/// A top level and its constraints. It goes into the manifest, and fills the templates.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub name: String,
    pub part: String,
    pub top: String,
    /// The Verilog besides the core's, sub-modules first.
    pub files: Vec<String>,
    pub user_files: Vec<String>,
    pub constraints: String,
    pub pads: Vec<Pad>,
    pub sites: Vec<Site>,
    pub clocks: Vec<Clock>,
    pub crossings: Vec<Crossing>,
}

pub struct Project {
    pub summary: Summary,
    /// Their names are paths in the output folder.
    pub files: Vec<SourceFile>,
    /// If the core has a PLB: the variant of the top level that a pcore can wrap.
    pub embedded: Option<Rtl>,
}

impl Project {
    pub fn new(inputs: Inputs) -> Result<Self> {
        let Inputs {
            design,
            settings,
            rtl,
            ..
        } = inputs;
        let options: Options = Options {
            name: &design.name,
            origin: inputs.origin,
        };
        let (mut library, core) = Library::around(inputs.core, options)?;
        let mut verilog: Vec<SourceFile> = Vec::new();
        let (mut sheet, user_ports): (Sheet, Vec<Port>) = match &settings.transceivers {
            Some(lanes) => top::around_core(&mut library, &core, settings, lanes, Setting::Alone)?,
            None => {
                let sheet: Sheet =
                    top::around_harness(settings, inputs.harness.name.trim_end_matches(".v"));
                verilog.push(inputs.harness);
                (sheet, Vec::new())
            }
        };
        check_names(&design.name, settings, &sheet)?;
        let top: Part = library.assembly(std::mem::take(&mut sheet.top))?;
        let whole: Rtl = library.emit(&top)?;
        verilog.extend(whole.files.into_iter().skip(rtl.files.len()));
        (verilog.iter_mut()).for_each(|file| file.name.insert_str(0, "board/"));
        let extension: &str = render::constraints_extension(settings);
        let summary: Summary = Summary {
            name: settings.board.name.to_string(),
            part: settings.board.part_name(),
            top: whole.top,
            files: verilog.iter().map(|file| file.name.clone()).collect(),
            user_files: inputs.user_files,
            constraints: format!("constraints/{}.{extension}", design.name),
            crossings: crossings(&library.clocking(&top), &sheet.clocks)?,
            pads: sheet.pads,
            sites: sheet.sites,
            clocks: sheet.clocks,
        };
        verilog.extend(render::board_files(rtl, settings, &summary, &user_ports)?);

        let mut embedded: Option<Rtl> = None;
        // EDK is part of ISE.
        let control = design.control.filter(|_| extension == "ucf");
        let on_plb = control.filter(|control| matches!(control.bus, Some(Bus::Plb34 | Bus::Plb46)));
        if let (Some(bus_mhz), Some(lanes)) =
            (on_plb.and_then(|it| it.bus_mhz), &settings.transceivers)
        {
            let setting: Setting = Setting::Embedded { bus_mhz };
            let (sheet, _) = top::around_core(&mut library, &core, settings, lanes, setting)?;
            let part: Part = library.assembly(sheet.top)?;
            let mut variant: Rtl = library.emit(&part)?;
            (variant.files).retain(|file| file.name != format!("{}.v", summary.top));
            let constrained: Summary = Summary {
                top: variant.top.clone(),
                crossings: crossings(&library.clocking(&part), &sheet.clocks)?,
                pads: sheet.pads,
                clocks: sheet.clocks,
                ..summary.clone()
            };
            verilog.push(render::embedded_constraints(rtl, settings, &constrained)?);
            embedded = Some(variant);
        }
        Ok(Project {
            summary,
            files: verilog,
            embedded,
        })
    }
}

/// The back end would rename a net that has the design's name, and a constraint would then miss it.
/// The user's modules and files are built together with the design's.
fn check_names(design: &str, settings: &BoardSettings, sheet: &Sheet) -> Result<()> {
    let clocks = sheet.clocks.iter().flat_map(|it| [&it.net, &it.source]);
    let sites = sheet.sites.iter().map(|it| &it.instance);
    let pads = sheet.pads.iter().map(|it| &it.port);
    let mut names = clocks.chain(sites).chain(pads).flat_map(|it| it.split('/'));
    ensure!(
        names.all(|name| name != design),
        "the board's top level has a signal called `{design}`: give the design another `name`"
    );
    if let Some(UserModule { name, paths }) = &settings.user_module {
        let stems = paths
            .iter()
            .filter_map(|path| Path::new(path).file_stem()?.to_str());
        for name in stems.chain([name.as_str()]) {
            ensure!(
                name != design && !name.starts_with(&format!("{design}__")),
                "`user_module` has a file or module called `{name}`, as the design's own are: rename it"
            );
        }
    }
    Ok(())
}

/// Fails if the design has a clock that no constraint would time.
fn crossings(found: &Clocking, clocks: &[Clock]) -> Result<Vec<Crossing>> {
    let mhz = |net: &str| {
        let clock: Option<&Clock> = clocks.iter().find(|clock| clock.net == net);
        (clock.map(|clock| clock.mhz))
            .with_context(|| format!("the clock `{net}` has no constraint"))
    };
    for net in &found.clocks {
        mhz(net)?;
    }
    let limited = found.crossings.iter().map(|crossing| {
        Ok(Crossing {
            max_ns: render::period_ns(mhz(&crossing.from)?.max(mhz(&crossing.to)?)),
            from: crossing.from.clone(),
            to: crossing.to.clone(),
            ends: crossing.ends.clone(),
        })
    });
    limited.collect()
}

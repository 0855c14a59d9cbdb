//! `linkloom generate`

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use linkloom_plan::Core;
use linkloom_verilog::{Direction, Port};
use serde::Serialize;
use serde_json::{Value, json};

use crate::board::{ProjectFiles, project_files};
use crate::cabling::cabling_files;
use crate::circuit::build_rtl;
use crate::htoe::dissector;
use crate::load::DesignArgs;
use crate::output::{self, MANIFEST, OutputFile};
use crate::report::{Format, tell};
use crate::software::software_files;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    design: DesignArgs,
    /// The folder to write into [default: build/<name>]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: &Args) -> Result<()> {
    let design = args.design.load()?;
    let rtl = build_rtl(&design)?;
    let default_folder = Path::new("build").join(&design.name);
    let folder = args.output.as_ref().unwrap_or(&default_folder);

    let project: ProjectFiles = project_files(&design, &rtl, folder)?;
    let software: Vec<OutputFile> =
        software_files(&design, project.embedded.as_ref().unwrap_or(&rtl));
    let mut files: Vec<OutputFile> = (rtl.files.into_iter())
        .map(|file| OutputFile {
            path: format!("rtl/{}", file.name),
            text: file.text,
        })
        .collect();
    let ports = rtl.ports.iter().map(describe_port).collect();
    let mut details: BTreeMap<String, Value> = BTreeMap::from([
        ("core".into(), design.core.name().into()),
        ("ports".into(), Value::Array(ports)),
    ]);
    if let Core::Node { network, .. } = &design.core {
        files.extend(cabling_files(&design.name, network));
        details.insert("cables".into(), json!(network.cables));
    }
    if let Core::Htoe { htoe, .. } = &design.core {
        files.push(dissector(&design.name, htoe)?);
    }
    files.extend(software);
    files.extend(project.files);
    details.extend(project.board.map(|board| ("board".into(), board)));
    let published = output::publish(folder, &rtl.top, &files, details)?;
    for warning in &published.warnings {
        tell(format_args!("warning: {warning}"));
    }
    args.format.print(&Report {
        top: rtl.top,
        folder: folder.display().to_string(),
        files: files.into_iter().map(|file| file.path).collect(),
        removed: published.removed,
    })
}

fn describe_port(port: &Port) -> Value {
    let direction = match port.direction {
        Direction::Input => "input",
        Direction::Output => "output",
    };
    json!({ "name": port.name, "direction": direction, "width": port.width })
}

#[derive(Serialize)]
struct Report {
    top: String,
    folder: String,
    files: Vec<String>,
    removed: Vec<String>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "Generated {} in {}", self.top, self.folder)?;
        for path in &self.files {
            writeln!(f, "  {path}")?;
        }
        writeln!(f, "  {MANIFEST}")?;
        for path in &self.removed {
            writeln!(f, "Removed stale {path}")?;
        }
        Ok(())
    }
}

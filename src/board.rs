//! A board's part of `generate` and `check`.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use itertools::Itertools;
use linkloom_boards::{Inputs, Project, fusesoc_core};
use linkloom_plan::{BoardSettings, Design, Loopback, NodeId, Transceivers, UserModule};
use linkloom_verilog::{Rtl, SourceFile};
use serde::Serialize;
use serde_json::Value;

use crate::circuit::build_core;
use crate::measure::harness;
use crate::output::OutputFile;
use crate::report::row;

pub struct ProjectFiles {
    pub files: Vec<OutputFile>,
    /// What the manifest says of the board.
    pub board: Option<Value>,
    /// The core with its transceivers, for a processor system.
    pub embedded: Option<Rtl>,
}

/// The FuseSoC core and, with a board, its project.
pub fn project_files(design: &Design, rtl: &Rtl, folder: &Path) -> Result<ProjectFiles> {
    let output = |file: SourceFile| OutputFile {
        path: file.name,
        text: file.text,
    };
    let Some(settings) = &design.board else {
        return Ok(ProjectFiles {
            files: vec![output(fusesoc_core(rtl, None)?)],
            board: None,
            embedded: None,
        });
    };
    let (core, origin) = build_core(design);
    let user_paths = settings.user_module.iter().flat_map(|module| &module.paths);
    let Project {
        summary,
        mut files,
        embedded,
    } = Project::new(Inputs {
        design,
        settings,
        core: &*core,
        origin: &origin,
        rtl,
        harness: harness::around(rtl),
        user_files: user_paths
            .map(|path| seen_from(folder, Path::new(path)))
            .try_collect()?,
    })?;
    files.push(fusesoc_core(rtl, Some((settings, &summary)))?);
    Ok(ProjectFiles {
        files: files.into_iter().map(output).collect(),
        board: Some(serde_json::to_value(summary)?),
        embedded,
    })
}

/// A relative path, so that a project can be moved whole. The build reads the user's own file,
/// since a copy would go stale.
fn seen_from(folder: &Path, file: &Path) -> Result<String> {
    let real = |path: &Path| -> Result<PathBuf> {
        soft_canonicalize::soft_canonicalize(path)
            .with_context(|| format!("cannot resolve {}", path.display()))
    };
    // The file keeps its own name, even if it is a link.
    let home: PathBuf = real(&Path::new(".").join(file.parent().unwrap_or(Path::new(""))))?;
    let way: PathBuf = pathdiff::diff_paths(&home, real(folder)?).unwrap_or(home);
    Ok(way
        .join(file.file_name().unwrap_or_default())
        .display()
        .to_string())
}

/// A core's report, and then its board's.
#[derive(Serialize)]
pub struct WithBoard<'a, R> {
    #[serde(flatten)]
    core: &'a R,
    #[serde(skip_serializing_if = "Option::is_none")]
    board: Option<BoardReport<'a>>,
}

#[derive(Serialize)]
struct BoardReport<'a> {
    name: &'a str,
    part: String,
    primitive: &'a str,
    clock_mhz: f64,
    transceivers: &'a Option<Transceivers>,
    node_id: &'a Option<NodeId>,
    user_module: &'a Option<UserModule>,
    unconfirmed: Vec<&'a str>,
}

impl<'a, R> WithBoard<'a, R> {
    pub fn new(design: &'a Design, core: &'a R) -> Self {
        Self {
            core,
            board: design.board.as_ref().map(BoardReport::new),
        }
    }
}

impl<'a> BoardReport<'a> {
    fn new(settings: &'a BoardSettings) -> Self {
        let board = &settings.board;
        let mut unconfirmed: Vec<&str> = Vec::new();
        if let Some(transceivers) = &settings.transceivers {
            unconfirmed.extend(board.unconfirmed.iter().map(String::as_str));
            if !transceivers
                .lanes
                .iter()
                .map(|lane| &lane.group)
                .all_equal()
            {
                unconfirmed.push("that the references come from one oscillator, as the lanes' one word clock needs");
            }
        }
        Self {
            name: &board.name,
            part: board.part_name(),
            primitive: board.transceiver.primitive(),
            clock_mhz: settings.clock_mhz,
            transceivers: &settings.transceivers,
            node_id: &settings.node_id,
            user_module: &settings.user_module,
            unconfirmed,
        }
    }
}

impl<R: fmt::Display> fmt::Display for WithBoard<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.core.fmt(f)?;
        self.board.iter().try_for_each(|board| board.fmt(f))
    }
}

impl fmt::Display for BoardReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        row(f, "board", format_args!("{} ({})", self.name, self.part))?;
        let Some(it) = self.transceivers else {
            return row(
                f,
                "project",
                format_args!("times the core at {} MHz", self.clock_mhz),
            );
        };
        let lanes: String = it.lanes.iter().map(|lane| &lane.name).join(", ");
        row(
            f,
            "lanes",
            format_args!("{lanes}: {} at {} Gb/s", self.primitive, it.pll.gbps),
        )?;
        let references: String = it
            .references
            .iter()
            .map(|reference| &reference.name)
            .join(", ");
        let clocks: String = format!(
            "at {} MHz; the core runs at {} MHz",
            it.reference_mhz, self.clock_mhz
        );
        row(f, "reference", format_args!("{references} {clocks}"))?;
        let loopback: &str = match it.loopback {
            Loopback::Off => "",
            Loopback::Parallel => ", in parallel loopback",
            Loopback::Serial => ", in serial loopback",
        };
        row(
            f,
            "driver",
            format_args!(
                "pre-emphasis {}, swing {}{loopback}",
                it.preemphasis, it.swing
            ),
        )?;
        match self.node_id {
            None => {}
            Some(NodeId::Ctl) => row(f, "node_id", "from `linkloom ctl assign`")?,
            Some(NodeId::Parameter { default, .. }) => {
                row(
                    f,
                    "node_id",
                    format_args!("the argument of build.sh, or else {default}"),
                )?;
            }
            Some(NodeId::Pins { pins, .. }) => {
                row(
                    f,
                    "node_id",
                    format_args!("from the pins {}, bit 0 first", pins.iter().join(", ")),
                )?;
            }
        }
        if let Some(UserModule { name, paths }) = self.user_module {
            row(
                f,
                "user module",
                format_args!("{name}, in {}", paths.join(", ")),
            )?;
        }
        (self.unconfirmed.iter()).try_for_each(|doubt| row(f, "unconfirmed", doubt))
    }
}

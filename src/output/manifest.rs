//! `manifest.json`: what a folder holds, and the proof that linkloom wrote it.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::OutputFile;

#[derive(Default, Serialize, Deserialize)]
pub struct Manifest {
    generator: String,
    pub top: String,
    /// The core's Verilog, in compilation order, so that a script can hand the list to a tool.
    files: Vec<String>,
    #[serde(flatten)]
    details: BTreeMap<String, Value>,
    sha256: BTreeMap<String, String>,
    /// Of this manifest with an empty checksum, so that an edit to it is noticed too.
    checksum: String,
}

impl Manifest {
    pub fn new(top: &str, files: &[OutputFile], details: BTreeMap<String, Value>) -> Self {
        let hash = |file: &OutputFile| (file.path.clone(), digest(file.text.as_bytes()));
        let paths = files.iter().map(|file| file.path.clone());
        Manifest {
            generator: concat!("linkloom ", env!("CARGO_PKG_VERSION")).into(),
            top: top.into(),
            files: paths.filter(|path| path.starts_with("rtl/")).collect(),
            details,
            sha256: files.iter().map(hash).collect(),
            checksum: String::new(),
        }
    }

    /// The error continues a sentence that begins with the file's name.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut manifest: Self =
            serde_json::from_slice(bytes).map_err(|_| "is not linkloom's, or is damaged")?;
        let outside: Option<&String> =
            (manifest.files.iter().chain(manifest.written())).find(|path| !stays_inside(path));
        if let Some(path) = outside {
            return Err(format!("lists {path:?}, which is outside its folder"));
        }
        if std::mem::take(&mut manifest.checksum) != digest(manifest.text().as_bytes()) {
            return Err("has been edited".into());
        }
        Ok(manifest)
    }

    pub fn into_json(mut self) -> String {
        self.checksum = digest(self.text().as_bytes());
        self.text()
    }

    /// Every file that linkloom wrote, Verilog or not.
    pub fn written(&self) -> impl Iterator<Item = &String> {
        self.sha256.keys()
    }

    /// Whether `bytes` are what linkloom wrote at `path`.
    pub fn vouches_for(&self, path: &str, bytes: &[u8]) -> bool {
        self.sha256.get(path) == Some(&digest(bytes))
    }

    fn text(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }
}

fn stays_inside(path: &str) -> bool {
    let mut parts = Path::new(path).components();
    parts.all(|part| matches!(part, Component::Normal(_)))
}

/// Leaves out carriage returns: we write none, and Git adding them on Windows is no edit.
fn digest(bytes: &[u8]) -> String {
    let mut hasher = Sha256::new();
    for piece in bytes.split(|&byte| byte == b'\r') {
        hasher.update(piece);
    }
    format!("{:x}", hasher.finalize())
}

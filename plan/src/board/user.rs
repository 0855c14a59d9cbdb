//! The user's own Verilog, which a board's top level instantiates.

use std::path::Path;

use linkloom_keywords::is_plain_identifier;
use serde::Serialize;

use super::items;
use crate::design::OpenFile;
use crate::expect::{Checked, Refusal, text};
use crate::problem::{Source, quote};
use crate::raw::Value;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct UserModule {
    pub name: String,
    /// As they were opened. Their names differ, and need no quoting. The first holds the module.
    pub paths: Vec<String>,
}

impl UserModule {
    pub(super) fn read(value: &Value, open: &OpenFile) -> Checked<Self> {
        let mend: &str = "write the path of your Verilog, relative to the design file. For a file \
            to start from, generate without this key, and copy `user_template.v`";
        let mut sources: Vec<Source> = Vec::new();
        let mut names: Vec<&str> = Vec::new();
        for item in items(value) {
            let path: &str = text(item)?;
            let name: &str = file_name(path).ok_or_else(|| {
                let rule: &str = "must be letters, digits, `_` and `-`, then `.v` or `.vh`";
                Refusal::new(format!("has {}, whose name {rule}", quote(path)), mend)
            })?;
            if names.contains(&name) {
                let reason: String = format!("has two files called {}", quote(name));
                return Err(Refusal::new(reason, "rename one"));
            }
            names.push(name);
            let unread = |error| Refusal::new(format!("cannot be read: {error}"), mend);
            sources.push(open(path).map_err(unread)?);
        }
        let first: &Source = (sources.first()).ok_or(Refusal::new("cannot be empty", mend))?;
        let stem: &str = names[0].split('.').next().unwrap_or_default();
        let name: String = match &modules(first.text())[..] {
            [only] => only.clone(),
            several if several.iter().any(|name| name == stem) => stem.to_owned(),
            _ => {
                let reason: String =
                    format!("does not show which module of {} is meant", quote(names[0]));
                let mend: &str = "list first a file with one module, or with one named as the file";
                return Err(Refusal::new(reason, mend));
            }
        };
        let paths = sources.iter().map(|source| source.name().to_owned());
        Ok(UserModule {
            name,
            paths: paths.collect(),
        })
    }
}

fn file_name(path: &str) -> Option<&str> {
    let name: &str = Path::new(path).file_name()?.to_str()?;
    let (stem, extension) = name.split_once('.')?;
    let is_plain: bool = is_plain_identifier(&format!("_{}", stem.replace('-', "_")));
    (is_plain && matches!(extension, "v" | "vh")).then_some(name)
}

/// The modules that a file declares.
fn modules(verilog: &str) -> Vec<String> {
    let mut code: String = String::new();
    let mut rest: &str = verilog;
    let skipped = [("//", "\n"), ("/*", "*/"), ("\"", "\"")];
    while let Some(first) = rest.chars().next() {
        match skipped.iter().find(|(start, _)| rest.starts_with(start)) {
            Some((start, end)) => {
                rest = rest[start.len()..]
                    .split_once(end)
                    .map_or("", |(_, after)| after);
                code.push(' ');
            }
            None => {
                code.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
    }
    let words = code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let declared = words.windows(2).filter(|pair| pair[0] == "module");
    declared.map(|pair| pair[1].to_owned()).collect()
}

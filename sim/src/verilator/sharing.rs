//! Has Verilator compile a module once for all its instances.
//!
//! Left alone it writes the logic out again for each, with the parent's signals in place of the
//! inputs. For a node's eight links that is slow to compile, and outgrows the processor's caches.
//! Only speed depends on what is found here, so reading the Verilog line by line is enough.

use std::collections::{BTreeMap, BTreeSet};

use linkloom_verilog::{Rtl, SourceFile};

/// Either optimisation would make the instances' code differ.
pub const FLAGS: [&str; 2] = ["-fno-dfg", "-fno-table"];

/// A module is shared when one parent has this many of it.
const FEWEST_INSTANCES: usize = 3;

/// Sharing that saves fewer lines of Verilog than this does not make up for `FLAGS`.
const FEWEST_LINES_SAVED: usize = 3000;

struct Module<'a> {
    text: &'a str,
    /// Its own and those of all its instances.
    lines: usize,
    instances: BTreeMap<&'a str, usize>,
}

/// A Verilator control file, if the design repeats enough to gain from one.
pub fn control_file(rtl: &Rtl) -> Option<String> {
    let modules: BTreeMap<&str, Module> = read(&rtl.files);
    let (mut shared, mut saved) = (BTreeSet::new(), 0);
    let mut parents: Vec<&str> = vec![&rtl.top];
    while let Some(parent) = parents.pop() {
        for (&child, &count) in &modules.get(parent)?.instances {
            if count >= FEWEST_INSTANCES {
                shared.insert(child);
                saved += (count - 1) * modules[child].lines;
            } else {
                parents.push(child);
            }
        }
    }
    let rules = shared.iter().flat_map(|name| {
        let keep = move |input| format!("public_flat_rd -module \"{name}\" -var \"{input}\"\n");
        let inputs = data_inputs(modules[name].text).map(keep);
        inputs.chain([format!("no_inline -module \"{name}\"\n")])
    });
    (saved >= FEWEST_LINES_SAVED)
        .then(|| format!("`verilator_config\n{}", String::from_iter(rules)))
}

/// Each file is named after its module, and comes after those that it instantiates.
fn read(files: &[SourceFile]) -> BTreeMap<&str, Module<'_>> {
    let mut modules: BTreeMap<&str, Module> = BTreeMap::new();
    for SourceFile { name, text } in files {
        let mut module: Module = Module {
            text,
            lines: text.lines().count(),
            instances: BTreeMap::new(),
        };
        for word in text
            .lines()
            .filter_map(|line| line.split_whitespace().next())
        {
            if let Some(child) = modules.get(word) {
                module.lines += child.lines;
                *module.instances.entry(word).or_default() += 1;
            }
        }
        modules.insert(name.trim_end_matches(".v"), module);
    }
    modules
}

/// A clock that was kept apart would cost an event for each instance.
fn data_inputs(text: &str) -> impl Iterator<Item = &str> {
    let declarations = text
        .lines()
        .filter(|line| line.trim_start().starts_with("input "));
    let names = declarations.filter_map(|line| line.trim_end_matches(',').split(' ').next_back());
    names.filter(|name| !name.contains("clk"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn design(links: usize) -> Rtl {
        let file = |name: &str, text: String| SourceFile {
            name: format!("{name}.v"),
            text,
        };
        let ports =
            "    input  wire       clk,\n    input  wire [7:0] word,\n    output wire       up\n";
        Rtl {
            top: "top".into(),
            ports: Vec::new(),
            files: vec![
                file("crc", "\n".repeat(500)),
                file("link", ports.to_owned() + &"    crc u_crc (\n".repeat(4)),
                file("top", "    link u_link (\n".repeat(links)),
            ],
        }
    }

    #[test]
    fn only_the_outermost_repeated_module_is_shared() {
        assert_eq!(
            control_file(&design(8)).unwrap(),
            "`verilator_config\npublic_flat_rd -module \"link\" -var \"word\"\nno_inline -module \"link\"\n"
        );
        assert_eq!(control_file(&design(1)), None);
    }
}

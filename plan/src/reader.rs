//! Hands raw settings to the section readers, and reports those that none of them asked for.

use std::collections::BTreeSet;

use crate::expect::{Checked, Refusal};
use crate::problem::{Place, Problem, Problems, quote};
use crate::raw::{Setting, Table, Value};
use crate::suggest::{choose_from, nearest};

/// Stands for the keys above the first section.
const TOP: &str = "";

pub(crate) struct Reader<'a> {
    root: &'a Table,
    /// Where a missing key is reported.
    start: Place,
    /// Every section and key that was asked for.
    known: BTreeSet<(&'static str, &'static str)>,
    accepted: BTreeSet<&'static str>,
    refusals: Vec<(&'static str, Problem)>,
    problems: Vec<Problem>,
    /// The default of `link.line_rate_gbps`, if the board has its own.
    pub board_line_rate: Option<f64>,
}

impl<'a> Reader<'a> {
    pub fn new(root: &'a Table, start: Place) -> Self {
        Reader {
            root,
            start,
            known: BTreeSet::new(),
            accepted: BTreeSet::new(),
            refusals: Vec::new(),
            problems: Vec::new(),
            board_line_rate: None,
        }
    }

    /// The value at `path` (`section.key`, or `key`), or `None` if it is absent or refused.
    /// A refusal is recorded, so a caller can go on with a default and find further problems.
    pub fn get<T>(
        &mut self,
        path: &'static str,
        check: impl FnOnce(&Value) -> Checked<T>,
    ) -> Option<T> {
        let setting = self.find(path)?;
        match check(&setting.value) {
            Ok(value) => {
                self.accepted.insert(path);
                Some(value)
            }
            Err(refusal) => {
                self.refuse(path, &setting.value_place, refusal);
                None
            }
        }
    }

    /// Whether the design sets `path`, to anything.
    pub fn has(&mut self, path: &'static str) -> bool {
        self.find(path).is_some()
    }

    /// Like `get`, for a list. Each item is checked, and refused on its own line.
    pub fn get_each<T>(
        &mut self,
        path: &'static str,
        mut check: impl FnMut(&Value) -> Checked<T>,
    ) -> Option<Vec<T>> {
        let setting: &Setting = self.find(path)?;
        let Value::List(items) = &setting.value else {
            let reason: String = format!("cannot be {}", setting.value.describe());
            return self.accept(path, Err(Refusal::new(reason, "write a list, in [ and ]")));
        };
        let mut values: Vec<T> = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let place: &Place = (setting.item_places.get(index)).unwrap_or(&setting.value_place);
            match check(item) {
                Ok(value) => values.push(value),
                Err(refusal) => self.refuse(path, place, refusal),
            }
        }
        (values.len() == items.len()).then_some(values)
    }

    /// Something worked out from several keys. A refusal is blamed on `path`, set or not.
    pub fn accept<T>(&mut self, path: &'static str, outcome: Checked<T>) -> Option<T> {
        let section: Option<&Setting> = path.split('.').next().and_then(|name| self.root.get(name));
        let place: Place = match self.find(path).or(section) {
            Some(setting) => setting.value_place.clone(),
            None => self.start.clone(),
        };
        outcome
            .map_err(|refusal| self.refuse(path, &place, refusal))
            .ok()
    }

    fn refuse(&mut self, path: &'static str, place: &Place, refusal: Refusal) {
        let problem: Problem = place.problem(format!("`{path}` {}", refusal.reason), refusal.mend);
        self.refusals.push((path, problem));
    }

    /// After several cores have read the same keys, keeps only the refusals that none disputes.
    pub fn forgive_what_was_accepted(&mut self) {
        self.refusals
            .retain(|(path, _)| !self.accepted.contains(path));
    }

    /// Like `get`, for a key without a default. `example` is a value to show in the mend.
    pub fn require<T>(
        &mut self,
        path: &'static str,
        example: &str,
        check: impl FnOnce(&Value) -> Checked<T>,
    ) -> Option<T> {
        if self.find(path).is_none() {
            let mend = format!("add a line such as `{path} = {example}` above the first section");
            self.report([self.start.problem(format!("`{path}` is missing"), mend)]);
        }
        self.get(path, check)
    }

    /// Refuses a key that is valid alone but not beside the others, if the design sets it.
    pub fn refuse_if(&mut self, conflicts: bool, path: &'static str, reason: &str, mend: &str) {
        if conflicts && !self.was_refused(path) {
            self.get(path, |_| Err::<(), _>(Refusal::new(reason, mend)));
        }
    }

    pub fn has_section(&self, name: &str) -> bool {
        self.root.contains_key(name)
    }

    /// Checks that depend on a refused value are left out, since they would only mislead.
    pub fn was_refused(&self, path: &str) -> bool {
        self.refusals.iter().any(|(refused, _)| *refused == path)
    }

    pub fn report(&mut self, problems: impl IntoIterator<Item = Problem>) {
        self.problems.extend(problems);
    }

    pub fn finish(mut self) -> Result<(), Problems> {
        let mut strays = Vec::new();
        for (name, setting) in self.root {
            let is_section = self.sections().contains(&name.as_str());
            match &setting.value {
                _ if self.is_known(TOP, name) => {}
                Value::Table(table) if is_section => {
                    let unknown = table.iter().filter(|(key, _)| !self.is_known(name, key));
                    strays.extend(unknown.map(|(key, at)| self.unknown_key(name, key, at)));
                }
                Value::Table(_) => strays.push(self.unknown_section(name, setting)),
                _ if is_section => strays.push(setting.key_place.problem(
                    format!("`{name}` must be a section"),
                    format!("write `[{name}]`, once, on a line of its own"),
                )),
                _ => strays.push(self.unknown_key(TOP, name, setting)),
            }
        }
        self.report(strays);
        self.problems
            .extend(self.refusals.into_iter().map(|(_, problem)| problem));
        Problems::check(self.problems)
    }

    fn find(&mut self, path: &'static str) -> Option<&'a Setting> {
        let (section, key) = path.split_once('.').unwrap_or((TOP, path));
        self.known.insert((section, key));
        if section == TOP {
            return self.root.get(key);
        }
        match &self.root.get(section)?.value {
            Value::Table(table) => table.get(key),
            _ => None,
        }
    }

    fn is_known(&self, section: &str, key: &str) -> bool {
        self.known.contains(&(section, key))
    }

    fn sections(&self) -> Vec<&'static str> {
        let mut sections: Vec<_> = self.known.iter().map(|&(section, _)| section).collect();
        sections.dedup();
        sections.retain(|&section| section != TOP);
        sections
    }

    fn unknown_section(&self, name: &str, setting: &Setting) -> Problem {
        let sections = self.sections();
        let mend = match nearest(name, sections.iter().copied()) {
            Some(section) => format!("did you mean `{section}`?"),
            None => format!("remove it; the sections are: {}", sections.join(", ")),
        };
        let message = format!("this core has no section {}", quote(name));
        setting.key_place.problem(message, mend)
    }

    fn unknown_key(&self, section: &str, key: &str, setting: &Setting) -> Problem {
        let mend = match self.known.iter().find(|&&(_, known)| known == key) {
            Some((TOP, _)) => format!("`{key}` belongs above the first section"),
            Some((home, _)) => format!("`{key}` belongs in `[{home}]`, as `{home}.{key}`"),
            None => {
                let neighbours = self.known.iter().filter(|&&(home, _)| home == section);
                choose_from(key, &neighbours.map(|&(_, key)| key).collect::<Vec<_>>())
            }
        };
        let message = match section {
            TOP => format!("unknown key {}", quote(key)),
            _ => format!("unknown key {} in `[{section}]`", quote(key)),
        };
        setting.key_place.problem(message, mend)
    }
}

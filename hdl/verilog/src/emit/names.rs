//! Hands out identifiers that are legal and unique.

use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Names {
    /// Each name in use, and the last number tried after it.
    taken: FxHashMap<String, usize>,
}

impl Names {
    pub fn avoiding(name: &str) -> Self {
        Self {
            taken: FxHashMap::from_iter([(name.to_owned(), 1)]),
        }
    }

    /// `wanted` if it is free, and otherwise `wanted_2`, `wanted_3` and so on.
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut name: String = wanted.to_owned();
        while self.taken.contains_key(&name) || linkloom_keywords::is_reserved(&name) {
            let number: &mut usize = self.taken.entry(wanted.to_owned()).or_insert(1);
            *number += 1;
            name = format!("{wanted}_{number}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}

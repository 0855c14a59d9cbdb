//! The `[classes]` section: traffic classes, and how they share a link.

use serde::{Serialize, Serializer};

use crate::expect::{Checked, Refusal, text, whole};
use crate::raw::Value;
use crate::reader::Reader;

pub const MAX_CLASSES: usize = 4;
const HEAVIEST: u8 = 15;

/// Each class's weight, where 0 is strict priority. There is at least one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Classes {
    weights: [u8; MAX_CLASSES],
    count: usize,
}

impl Default for Classes {
    fn default() -> Self {
        Self {
            weights: [0; MAX_CLASSES],
            count: 1,
        }
    }
}

impl Classes {
    pub(crate) fn read(reader: &mut Reader) -> Self {
        let Some(listed) = reader.get_each("classes.weights", weight) else {
            return Self::default();
        };
        let mut classes: Classes = Classes {
            count: listed.len(),
            ..Self::default()
        };
        if !(2..=MAX_CLASSES).contains(&classes.count) {
            let reason: String = format!("must list 2 to {MAX_CLASSES} classes");
            let mend: &str = "write a list such as [\"strict\", 3, 1]";
            reader.refuse_if(true, "classes.weights", &reason, mend);
            return Self::default();
        }
        classes.weights[..listed.len()].copy_from_slice(&listed);
        classes
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn weights(&self) -> &[u8] {
        &self.weights[..self.count]
    }
}

fn weight(value: &Value) -> Checked<u8> {
    if text(value).is_ok_and(|word| word.eq_ignore_ascii_case("strict")) {
        return Ok(0);
    }
    whole(1..=HEAVIEST)(value).map_err(|refusal| {
        let mend: String = format!("write \"strict\", or a weight from 1 to {HEAVIEST}");
        Refusal::new(refusal.reason, mend)
    })
}

impl Serialize for Classes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.weights().serialize(serializer)
    }
}

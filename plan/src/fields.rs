//! The keys of one item in a list of tables, such as a fault.

use crate::expect::{Checked, Refusal};
use crate::problem::quote;
use crate::raw::{Table, Value};
use crate::suggest::choose_from;

/// What messages call an item, and one to show.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub name: &'static str,
    pub a_name: &'static str,
    pub example: &'static str,
}

pub(crate) struct Fields<'a> {
    table: &'a Table,
    item: Item,
    known: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    pub fn of(value: &'a Value, item: Item) -> Checked<Self> {
        let Value::Table(table) = value else {
            return Err(Refusal::new(
                format!("cannot hold {}", value.describe()),
                format!("write each {} like {}", item.name, item.example),
            ));
        };
        Ok(Self {
            table,
            item,
            known: Vec::new(),
        })
    }

    pub fn get<T>(
        &mut self,
        key: &'static str,
        check: impl Fn(&Value) -> Checked<T>,
    ) -> Checked<Option<T>> {
        self.known.push(key);
        let checked = self.table.get(key).map(|setting| check(&setting.value));
        checked.transpose().map_err(|Refusal { reason, mend }| {
            let item: &str = self.item.a_name;
            Refusal::new(format!("has {item} whose `{key}` {reason}"), mend)
        })
    }

    pub fn require<T>(
        &mut self,
        key: &'static str,
        check: impl Fn(&Value) -> Checked<T>,
    ) -> Checked<T> {
        self.get(key, check)?.ok_or_else(|| {
            let Item {
                a_name, example, ..
            } = self.item;
            Refusal::new(
                format!("has {a_name} without `{key}`"),
                format!("add it; {a_name} looks like {example}"),
            )
        })
    }

    pub fn finish(self) -> Checked<()> {
        let mut keys = self.table.keys();
        match keys.find(|key| !self.known.contains(&key.as_str())) {
            None => Ok(()),
            Some(key) => Err(Refusal::new(
                format!("has {} that takes no {}", self.item.a_name, quote(key)),
                choose_from(key, &self.known),
            )),
        }
    }
}

//! Settings as they were written, before anything knows what they mean.

use std::collections::BTreeMap;

use toml::de::{DeTable, DeValue};

use crate::problem::{Place, Problem, Problems, Source, quote};

pub(crate) type Table = BTreeMap<String, Setting>;

pub(crate) struct Setting {
    pub key_place: Place,
    pub value_place: Place,
    /// Where each item of a list was written.
    pub item_places: Vec<Place>,
    pub value: Value,
}

pub(crate) enum Value {
    Flag(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    List(Vec<Value>),
    Table(Table),
    /// A date, or a number too long to hold. No key takes one.
    Other(String),
}

impl Value {
    /// For messages that end "not ...".
    pub fn describe(&self) -> String {
        match self {
            Value::Flag(flag) => flag.to_string(),
            Value::Integer(number) => number.to_string(),
            Value::Float(number) => format!("{number:?}"),
            Value::Text(text) => format!("the text {}", quote(text)),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a section".into(),
            Value::Other(written) => quote(written),
        }
    }
}

/// Parses a design file. After a syntax error the rest would be guesswork, so none is returned.
pub(crate) fn parse(source: &Source) -> Result<Table, Problems> {
    let text = source.text();
    let (table, errors) = DeTable::parse_recoverable(text);
    let mut problems: Vec<Problem> = Vec::new();
    for error in errors {
        let span = error.span().unwrap_or(0..0);
        // The parser complains about `True` and `FALSE`, but reads them as they were meant.
        let written = text.get(span.clone()).unwrap_or_default();
        if error.message().starts_with("invalid boolean") && parse_flag(written).is_some() {
            continue;
        }
        let mend = if error.message().contains("duplicate") {
            "keep only one of the two"
        } else {
            "write one `[section]` or `key = value` a line, with text in \"straight quotes\", \
             numbers like 100000 or 0.5, and `#` before a comment"
        };
        let message = format!("not valid TOML: {}", error.message());
        problems.push(source.place(span).problem(message, mend));
    }
    Problems::check(problems)?;
    Ok(convert_table(table.get_ref(), source))
}

pub(crate) fn parse_flag(word: &str) -> Option<bool> {
    word.to_ascii_lowercase().parse().ok()
}

/// Applies one `section.key=value` argument. Text needs no quotes there, as a shell eats them.
pub(crate) fn apply_override(root: &mut Table, argument: &str) -> Result<(), Problem> {
    let source = Source::new(&format!("--set {argument}"), argument);
    let argument = source.text();
    let malformed = || {
        let mend = "write `section.key=value`, such as `router.ports=16`";
        let whole = source.place(0..argument.len());
        whole.problem("`--set` needs a key, `=` and a value", mend)
    };
    let (path, written) = argument.split_once('=').ok_or_else(malformed)?;
    let key_place = source.place(0..path.len());
    let value_place = source.place(path.len() + 1..argument.len());
    let (path, written) = (path.trim(), written.trim());
    if written.is_empty() || path.split('.').any(str::is_empty) {
        return Err(malformed());
    }
    let setting = |value| Setting {
        key_place: key_place.clone(),
        value_place: value_place.clone(),
        item_places: Vec::new(),
        value,
    };

    let (table, key) = match path.split_once('.') {
        None => (root, path),
        Some((section, key)) => {
            let entry = root.entry(section.into());
            let section_setting = entry.or_insert_with(|| setting(Value::Table(Table::new())));
            let Value::Table(table) = &mut section_setting.value else {
                let message = format!("{} is not a section", quote(section));
                return Err(key_place.problem(message, format!("write `{section}=value`")));
            };
            (table, key)
        }
    };
    let value = match DeValue::parse(written) {
        Ok(parsed) => convert(parsed.get_ref(), &Source::new(source.name(), written)),
        Err(_) => Value::Text(written.into()),
    };
    table.insert(key.into(), setting(value));
    Ok(())
}

fn convert_table(table: &DeTable, source: &Source) -> Table {
    let settings = table.iter().map(|(key, value)| {
        let items = value.get_ref().as_array().into_iter().flatten();
        let setting = Setting {
            key_place: source.place(key.span()),
            value_place: source.place(value.span()),
            item_places: items.map(|item| source.place(item.span())).collect(),
            value: convert(value.get_ref(), source),
        };
        (key.get_ref().to_string(), setting)
    });
    settings.collect()
}

fn convert(value: &DeValue, source: &Source) -> Value {
    match value {
        DeValue::Boolean(flag) => Value::Flag(*flag),
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .map_or_else(|_| Value::Other(number.to_string()), Value::Integer),
        DeValue::Float(number) => (number.as_str().parse())
            .map_or_else(|_| Value::Other(number.to_string()), Value::Float),
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Datetime(date) => Value::Other(date.to_string()),
        DeValue::Array(items) => {
            let items = items.iter().map(|item| convert(item.get_ref(), source));
            Value::List(items.collect())
        }
        DeValue::Table(table) => Value::Table(convert_table(table, source)),
    }
}

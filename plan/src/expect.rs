//! The kinds of value that a key can take.

use std::fmt::Display;
use std::ops::{Bound, RangeBounds, RangeInclusive};

use crate::problem::quote;
use crate::raw::{Value, parse_flag};
use crate::suggest::choose_from;

/// Why a value will not do.
pub(crate) struct Refusal {
    /// Continues a sentence that begins with the key.
    pub reason: String,
    pub mend: String,
}

impl Refusal {
    pub fn new(reason: impl Into<String>, mend: impl Into<String>) -> Self {
        Refusal {
            reason: reason.into(),
            mend: mend.into(),
        }
    }

    fn wanted(wanted: &str, value: &Value) -> Self {
        let mend = match value {
            Value::Text(_) => format!("write {wanted}, without quotes"),
            _ => format!("write {wanted}"),
        };
        Refusal::new(format!("cannot be {}", value.describe()), mend)
    }
}

pub(crate) type Checked<T> = Result<T, Refusal>;

/// The whole number that `value` stands for: `8.0` and `1e6` count.
pub(crate) fn as_whole<T: TryFrom<i128>>(value: &Value) -> Option<T> {
    // Past this a float may no longer be the number that was written.
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let number = match *value {
        Value::Integer(number) => number,
        Value::Float(number) if number.fract() == 0.0 && number.abs() < EXACT => number as i128,
        _ => return None,
    };
    number.try_into().ok()
}

pub(crate) fn whole<T>(range: RangeInclusive<T>) -> impl Fn(&Value) -> Checked<T>
where
    T: TryFrom<i128> + PartialOrd + Display,
{
    let wanted = format!("a whole number from {} to {}", range.start(), range.end());
    move |value| {
        let number = as_whole(value).filter(|number| range.contains(number));
        number.ok_or_else(|| Refusal::wanted(&wanted, value))
    }
}

/// One number, or `[min, max]`.
pub(crate) fn whole_range(
    limits: RangeInclusive<usize>,
) -> impl Fn(&Value) -> Checked<RangeInclusive<usize>> {
    let end = whole(limits);
    move |value| {
        let (min, max) = match value {
            Value::List(ends) if ends.len() == 2 => (end(&ends[0])?, end(&ends[1])?),
            Value::List(_) => return Err(Refusal::wanted("one number, or [min, max]", value)),
            single => (end(single)?, end(single)?),
        };
        if min > max {
            let mend = format!("write [{max}, {min}]");
            return Err(Refusal::new("has its larger end first", mend));
        }
        Ok(min..=max)
    }
}

pub(crate) fn one_of(allowed: &[usize]) -> impl Fn(&Value) -> Checked<usize> {
    let listed: Vec<_> = allowed.iter().map(usize::to_string).collect();
    let wanted = format!("one of {}", listed.join(", "));
    move |value| {
        let number = as_whole(value).filter(|number| allowed.contains(number));
        number.ok_or_else(|| Refusal::wanted(&wanted, value))
    }
}

pub(crate) fn number(range: impl RangeBounds<f64>) -> impl Fn(&Value) -> Checked<f64> {
    let describe = |bound, included, excluded| match bound {
        Bound::Included(limit) => Some(format!("{included} {limit}")),
        Bound::Excluded(limit) => Some(format!("{excluded} {limit}")),
        Bound::Unbounded => None,
    };
    let limits = [
        describe(range.start_bound().cloned(), "at least", "above"),
        describe(range.end_bound().cloned(), "at most", "below"),
    ];
    let limits: Vec<_> = limits.into_iter().flatten().collect();
    let wanted = format!("a number that is {}", limits.join(" and "));
    move |value| match *value {
        Value::Integer(number) if range.contains(&(number as f64)) => Ok(number as f64),
        Value::Float(number) if range.contains(&number) => Ok(number),
        _ => Err(Refusal::wanted(&wanted, value)),
    }
}

pub(crate) fn flag(value: &Value) -> Checked<bool> {
    let flag = match value {
        Value::Flag(flag) => Some(*flag),
        Value::Text(word) => parse_flag(word),
        _ => None,
    };
    flag.ok_or_else(|| Refusal::wanted("true or false", value))
}

pub(crate) fn text(value: &Value) -> Checked<&str> {
    match value {
        Value::Text(text) => Ok(text.trim()),
        _ => Err(Refusal::wanted("text in quotes", value)),
    }
}

/// One of a few words, in any letter case.
pub(crate) fn word<'a, T: Clone>(
    choices: &'a [(&'a str, T)],
) -> impl Fn(&Value) -> Checked<T> + 'a {
    move |value| {
        let word = text(value)?;
        let mut choices_left = choices.iter();
        match choices_left.find(|(name, _)| name.eq_ignore_ascii_case(word)) {
            Some((_, choice)) => Ok(choice.clone()),
            None => {
                let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
                let reason = format!("cannot be {}", quote(word));
                Err(Refusal::new(reason, choose_from(word, &names)))
            }
        }
    }
}

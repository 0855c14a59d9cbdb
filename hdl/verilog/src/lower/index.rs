//! Works out indices, which reach the syntax tree as text such as `grid[2*row+1][lane$val()]$next`.

use std::borrow::Cow;

/// The value of a loop index or an `Int`, by its path.
pub type Lookup<'a> = &'a dyn Fn(&str) -> Option<u128>;

/// Binary operators, the loosest binding first, as in Rust.
type Operator = (&'static str, fn(u128, u128) -> Option<u128>);
const LEVELS: [&[Operator]; 6] = [
    &[("|", |a, b| Some(a | b))],
    &[("^", |a, b| Some(a ^ b))],
    &[("&", |a, b| Some(a & b))],
    &[
        ("<<", |a, b| a.checked_shl(b.try_into().ok()?)),
        (">>", |a, b| a.checked_shr(b.try_into().ok()?)),
    ],
    &[("+", u128::checked_add), ("-", u128::checked_sub)],
    &[
        ("*", u128::checked_mul),
        ("/", u128::checked_div),
        ("%", u128::checked_rem),
    ],
];

/// `text` with each `[index]` replaced by `$` and its value.
pub fn resolve(text: &str, lookup: Lookup) -> Result<String, String> {
    // The macro removes spaces from a name, but leaves the line breaks in a long one.
    let compact: Cow<str> = if text.contains('\n') {
        text.replace('\n', "").into()
    } else {
        text.into()
    };
    let mut parser: Parser = Parser {
        rest: &compact,
        lookup,
    };
    parser.path().filter(|_| parser.rest.is_empty()).ok_or_else(|| {
        let source: String = compact.replace('$', ".");
        format!("an index in `{source}` is negative, or not made of literals, loop indices and `Int`s")
    })
}

/// A Rust integer literal.
pub fn integer(text: &str) -> Option<u128> {
    let text: String = text.split(['u', 'i']).next()?.replace('_', "");
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, text.as_str()),
    };
    u128::from_str_radix(digits, radix).ok()
}

struct Parser<'a> {
    rest: &'a str,
    lookup: Lookup<'a>,
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest
            .strip_prefix(token)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn path(&mut self) -> Option<String> {
        let mut path: String = String::new();
        loop {
            let in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
            let (name, rest) = self
                .rest
                .split_at(self.rest.find(|c| !in_name(c)).unwrap_or(self.rest.len()));
            path.push_str(name);
            self.rest = rest;
            if !self.eat("[") {
                return Some(path);
            }
            let index: u128 = self.expression(0)?;
            path.extend(["$", &index.to_string()]);
            self.eat("]").then_some(())?;
        }
    }

    fn expression(&mut self, level: usize) -> Option<u128> {
        let Some(operators) = LEVELS.get(level) else {
            return self.operand();
        };
        let mut value: u128 = self.expression(level + 1)?;
        while let Some((_, apply)) = operators.iter().find(|(token, _)| self.eat(token)) {
            value = apply(value, self.expression(level + 1)?)?;
        }
        Some(value)
    }

    fn operand(&mut self) -> Option<u128> {
        if self.eat("(") {
            return self.expression(0).filter(|_| self.eat(")"));
        }
        let path: String = self.path()?;
        if path.starts_with(|first: char| first.is_ascii_digit()) {
            return integer(&path);
        }
        (self.lookup)(if self.eat("()") {
            path.strip_suffix("$val")?
        } else {
            &path
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(text: &str) -> Result<String, String> {
        resolve(text, &|path| {
            [("i", 3), ("map$3", 7)]
                .iter()
                .find(|(name, _)| *name == path)
                .map(|pair| pair.1)
        })
    }

    #[test]
    fn every_index_is_worked_out_with_rusts_precedence() {
        assert_eq!(
            resolved("a[1+2*i]$b[(i+0x1)%3]$next").unwrap(),
            "a$7$b$1$next"
        );
        assert_eq!(resolved("a[map[i]$val()-1][1<<i-1|1]").unwrap(), "a$6$5");
    }

    #[test]
    fn an_unknown_or_negative_index_is_refused() {
        assert!(resolved("a[j]").is_err());
        assert!(resolved("a[i-4]").is_err());
    }
}

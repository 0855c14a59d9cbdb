//! The kinds of text in a board file. Each goes into Verilog, Tcl or a script, so each is checked
//! as it is read.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

macro_rules! checked_text {
    ($(#[$doc:meta])* $name:ident, $wanted:literal, $tidy:expr, $fits:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl TryFrom<String> for $name {
            type Error = String;
            fn try_from(written: String) -> Result<Self, String> {
                let text: String = $tidy(written.trim());
                match $fits(text.as_str()) {
                    true => Ok(Self(text)),
                    false => Err(format!("{written:?} is not {}", $wanted)),
                }
            }
        }

        impl Deref for $name {
            type Target = str;
            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

checked_text!(
    /// A pin of the package, in capitals.
    Ball,
    "a pin, such as \"AB7\"",
    str::to_ascii_uppercase,
    |text: &str| {
        let number: &str = text.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let is_number: bool = number.bytes().all(|c| c.is_ascii_digit());
        (1..=2).contains(&(text.len() - number.len())) && is_number && matches!(number.len(), 1..=3)
    }
);

checked_text!(
    /// A vendor's word, in capitals: an I/O standard, a site or part of a part number.
    Label,
    "made of letters, digits, `_` and `-`",
    str::to_ascii_uppercase,
    |text: &str| is_word(&text.replace('-', "_"))
);

checked_text!(
    /// What a design file calls a lane or a reference, in small letters.
    Name,
    "made of letters, digits and `_`",
    str::to_ascii_lowercase,
    is_word
);

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_')
}

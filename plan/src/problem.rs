//! What is wrong with an input, where, and how to mend it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// More than this many problems are counted, not shown.
const MAX_SHOWN: usize = 20;

/// A text, with the name that messages call it by. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        Source {
            name: name.into(),
            text: text.trim_start_matches('\u{feff}').into(),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn place(&self, span: Range<usize>) -> Place {
        Place {
            source: self.clone(),
            span,
        }
    }
}

/// A range of bytes in a source.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    source: Source,
    span: Range<usize>,
}

impl Place {
    pub fn problem(&self, message: impl Into<String>, mend: impl Into<String>) -> Problem {
        Problem {
            place: self.clone(),
            message: message.into(),
            mend: mend.into(),
        }
    }
}

/// One mistake in a design file, a trace file or a `--set` argument.
#[derive(Clone, Debug)]
pub struct Problem {
    place: Place,
    pub message: String,
    pub mend: String,
}

impl Problem {
    /// The file's name, or the `--set` argument.
    pub fn origin(&self) -> &str {
        self.place.source.name()
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        let before = self.place.source.text.bytes().take(self.place.span.start);
        before.filter(|&byte| byte == b'\n').count() + 1
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let snippet = Snippet::source(self.place.source.text())
            .path(self.origin())
            .annotation(AnnotationKind::Primary.span(self.place.span.clone()));
        let report = Level::ERROR
            .primary_title(&self.message)
            .element(snippet)
            .element(Level::HELP.message(&self.mend));
        f.write_str(&Renderer::plain().render(&[report]))
    }
}

/// Every problem that was found, in the order of the text. Never empty.
#[derive(Clone, Debug)]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    pub(crate) fn check(mut problems: Vec<Problem>) -> Result<(), Problems> {
        if problems.is_empty() {
            return Ok(());
        }
        let position = |p: &Problem| (p.place.source.name.clone(), p.place.span.start);
        problems.sort_by_key(position);
        problems.dedup_by(|a, b| position(a) == position(b) && a.message == b.message);
        Err(Problems(problems))
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shown = self.0.iter().take(MAX_SHOWN);
        let mut paragraphs: Vec<_> = shown.map(Problem::to_string).collect();
        if self.0.len() > MAX_SHOWN {
            paragraphs.push(format!("and {} more errors", self.0.len() - MAX_SHOWN));
        }
        f.write_str(&paragraphs.join("\n\n"))
    }
}

impl std::error::Error for Problems {}

/// A user's word in backquotes, cut to a length that fits in a message.
pub(crate) fn quote(word: &str) -> String {
    match word.char_indices().nth(60) {
        Some((end, _)) => format!("`{}...`", &word[..end]),
        None => format!("`{word}`"),
    }
}

//! Trace files: one frame a line, as CSV.

use std::ops::{Range, RangeInclusive};

use crate::expect::{Checked, Refusal, whole};
use crate::problem::{Problems, Source, quote};
use crate::raw::Value;
use crate::sim::MAX_CYCLES;
use crate::traffic::{MAX_FRAME_BYTES, TraceFrame};

const COLUMNS: [&str; 4] = ["cycle", "source", "destination", "bytes"];

/// A file this wrong is no trace, and the rest of it is not worth reading.
const MAX_PROBLEMS: usize = 20;

/// What a spreadsheet saves for a formula that failed. Taking one for a comment would lose a frame.
const SPREADSHEET_ERRORS: [&str; 8] = [
    "#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!",
];

struct Layout {
    /// Where in a row each of `COLUMNS` is.
    positions: [usize; 4],
    /// A header may name further columns, which are skipped.
    width: usize,
}

/// Reads a trace for a design with `ports` ports. Frames come back in order of cycle; those of
/// one cycle keep the file's order.
pub fn parse_trace(source: &Source, ports: usize) -> Result<Vec<TraceFrame>, Problems> {
    let (spans, lines): (Vec<_>, Vec<_>) = content_lines(source.text()).unzip();
    let table = lines.join("\n");
    let rows = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter(lines.first().unwrap_or(&"")))
        .trim(csv::Trim::All)
        .from_reader(table.as_bytes())
        .into_records()
        .map(|row| row.expect("text in memory is readable, and rows may have any length"));

    let mut layout = Layout {
        positions: [0, 1, 2, 3],
        width: COLUMNS.len(),
    };
    let (mut frames, mut problems) = (Vec::new(), Vec::new());
    for (index, (span, row)) in spans.into_iter().zip(rows).enumerate() {
        let mut fields: Vec<_> = row.iter().collect();
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        let is_header = index == 0 && !fields.iter().any(|field| field.parse::<f64>().is_ok());
        let outcome = if is_header {
            read_header(&fields).map(|found| layout = found)
        } else {
            read_frame(&fields, &layout, ports).map(|frame| frames.push(frame))
        };
        if let Err(refusal) = outcome {
            problems.push(source.place(span).problem(refusal.reason, refusal.mend));
            if is_header || problems.len() == MAX_PROBLEMS {
                break;
            }
        }
    }
    if frames.is_empty() && problems.is_empty() {
        let mend = format!("add a line for each frame: {}", COLUMNS.join(","));
        problems.push(source.place(0..0).problem("the trace has no frames", mend));
    }
    Problems::check(problems)?;
    frames.sort_by_key(|frame| frame.cycle);
    Ok(frames)
}

/// Each line that holds more than a comment or a spreadsheet's empty row, with its place.
fn content_lines(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut offset = 0;
    text.split_inclusive(['\n', '\r']).filter_map(move |line| {
        let start = offset;
        offset += line.len();
        let content = without_comment(line).trim_end();
        let is_filled = content.contains(|c: char| !c.is_whitespace() && !",;\"".contains(c));
        is_filled.then_some((start..start + content.len(), content.trim_start()))
    })
}

fn delimiter(first_line: &str) -> u8 {
    let is_used = |delimiter: &u8| first_line.as_bytes().contains(delimiter);
    b";,\t".iter().copied().find(is_used).unwrap_or(b',')
}

fn without_comment(line: &str) -> &str {
    let is_comment = |&at: &usize| !SPREADSHEET_ERRORS.iter().any(|e| line[at..].starts_with(e));
    let mut marks = line.match_indices('#').map(|(at, _)| at);
    &line[..marks.find(is_comment).unwrap_or(line.len())]
}

fn read_header(fields: &[&str]) -> Checked<Layout> {
    let mut positions = [0; 4];
    for (position, column) in positions.iter_mut().zip(COLUMNS) {
        let is_named = |&at: &usize| fields[at].eq_ignore_ascii_case(column);
        let found: Vec<_> = (0..fields.len()).filter(is_named).collect();
        let [only] = found[..] else {
            let reason = format!(
                "the header needs one `{column}` column, not {}",
                found.len()
            );
            let columns = COLUMNS.join(",");
            let mend = format!("name the columns {columns}, or start a title with `#`");
            return Err(Refusal::new(reason, mend));
        };
        *position = only;
    }
    let width = fields.len();
    Ok(Layout { positions, width })
}

fn read_frame(fields: &[&str], layout: &Layout, ports: usize) -> Checked<TraceFrame> {
    if fields.len() > layout.width || layout.positions.iter().any(|&at| at >= fields.len()) {
        let reason = format!(
            "a frame needs {} fields, not {}",
            layout.width,
            fields.len()
        );
        return Err(Refusal::new(reason, format!("write {}", COLUMNS.join(","))));
    }
    let read = |column: usize, range| {
        read_number(fields[layout.positions[column]], range).map_err(|refusal| {
            let reason = format!("`{}` {}", COLUMNS[column], refusal.reason);
            Refusal::new(reason, refusal.mend)
        })
    };
    let last_port = ports as u64 - 1;
    Ok(TraceFrame {
        cycle: read(0, 0..=MAX_CYCLES)?,
        source: read(1, 0..=last_port)? as usize,
        destination: read(2, 0..=last_port)? as usize,
        bytes: read(3, 1..=MAX_FRAME_BYTES as u64)? as usize,
    })
}

fn read_number(field: &str, range: RangeInclusive<u64>) -> Checked<u64> {
    if field.ends_with(".000") && !field.starts_with('0') {
        let reason = format!("is {}, where the point may mark thousands", quote(field));
        return Err(Refusal::new(reason, "write digits only"));
    }
    let value = match (field.parse(), field.parse()) {
        (Ok(integer), _) => Value::Integer(integer),
        (_, Ok(float)) => Value::Float(float),
        _ => Value::Other(field.into()),
    };
    whole(range)(&value)
}

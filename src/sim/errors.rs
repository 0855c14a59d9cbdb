//! The text report of an error-ratio test.

use std::fmt;

use linkloom_sim::ber::confidence::Target;
use linkloom_sim::ber::{ChannelReport, ErrorReport};

use super::Rows;
use crate::plot::{Axis, Figure, Plot};
use crate::report::row;

impl Rows for ErrorReport {
    fn rows(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let has_boards: bool = self.channels.iter().any(|channel| channel.board > 0);
        for channel in &self.channels {
            let label: String = match has_boards {
                true => format!("board {} ch {}", channel.board, channel.channel),
                false => format!("channel {}", channel.channel),
            };
            row(f, &label, describe_channel(channel))?;
        }
        let percent: f32 = (self.target.confidence * 100.0) as f32;
        row(f, "bounds", format_args!("at {percent}% confidence"))?;
        row(f, "target", describe_target(&self.target))?;
        row(
            f,
            "note",
            "the errors come from `[cable]`: this tests the logic, not a cable",
        )
    }

    fn figures(&self) -> Vec<Figure> {
        let each = |ratio: fn(&ChannelReport) -> f64| {
            let numbered = self.channels.iter().enumerate();
            numbered
                .map(|(number, channel)| (number as f64, ratio(channel)))
                .collect()
        };
        let names = self
            .channels
            .iter()
            .map(|channel| format!("{}.{}", channel.board, channel.channel));
        let ratios: Plot = Plot::new(
            "Error ratio",
            Axis::named("board.channel", names.collect()),
            Axis::log("errors a bit"),
        )
        .with("counted", each(|channel| channel.ber))
        .with("upper bound", each(|channel| channel.ber_bound));
        vec![Figure::Plot(ratios)]
    }
}

fn describe_channel(channel: &ChannelReport) -> String {
    let mut text: String = format!(
        "ratio {:.2e}, below {:.2e}: {} errors in {} bits, {} line bits flipped",
        channel.ber, channel.ber_bound, channel.errors, channel.bits, channel.injected
    );
    let notes = [
        channel
            .code_errors
            .map(|count| format!("{count} code errors")),
        (channel.lock_losses > 0).then(|| format!("{} lock losses", channel.lock_losses)),
        channel.inverted.then(|| "inverted".to_owned()),
        (!channel.locked).then(|| "not locked".to_owned()),
        channel
            .latency
            .map(|cycles| format!("round trip {cycles} cycles")),
    ];
    for note in notes.into_iter().flatten() {
        text += &format!(", {note}");
    }
    text
}

pub fn describe_target(target: &Target) -> String {
    let time: String = match target.seconds {
        seconds if seconds < 1.0 => format!("{seconds:.2e} s"),
        seconds if seconds < 3600.0 => format!("{seconds:.0} s"),
        seconds if seconds < 3.0 * 86400.0 => format!("{:.1} hours", seconds / 3600.0),
        seconds => format!("{:.1} days", seconds / 86400.0),
    };
    format!(
        "a ratio below {:e} needs {:.2e} bits without an error: {time} at {} Gb/s",
        target.ber, target.bits, target.line_rate_gbps
    )
}

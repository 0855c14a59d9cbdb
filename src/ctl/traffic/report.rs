//! What the generators and checkers found.

use std::fmt::{self, Display};

use serde::Serialize;

use crate::ctl::{Verdict, counted, table};

/// In cycles.
#[derive(Clone, Copy, Serialize)]
pub struct Latency {
    pub count: u64,
    pub min: u64,
    pub mean: f64,
    pub max: u64,
}

impl Latency {
    fn merged(self, other: Self) -> Self {
        let count: u64 = self.count + other.count;
        Self {
            count,
            min: self.min.min(other.min),
            mean: (self.mean * self.count as f64 + other.mean * other.count as f64) / count as f64,
            max: self.max.max(other.max),
        }
    }
}

#[derive(Clone, Default, Serialize)]
pub struct Tally {
    pub sent: u64,
    pub received: u64,
    pub marked: u64,
    pub wrong_length: u64,
    pub wrong_payload: u64,
    pub wrong_order: u64,
    pub echoes_skipped: u64,
    /// Bytes sent while running, as a share of one link's rate. Of several nodes, the mean.
    pub throughput: f64,
    pub latency: Option<Latency>,
}

impl Tally {
    pub fn total<'a>(tallies: impl Iterator<Item = &'a Tally> + Clone) -> Self {
        let sum = |count: fn(&Tally) -> u64| tallies.clone().map(count).sum();
        let senders: usize = tallies.clone().filter(|it| it.sent > 0).count();
        Self {
            sent: sum(|it| it.sent),
            received: sum(|it| it.received),
            marked: sum(|it| it.marked),
            wrong_length: sum(|it| it.wrong_length),
            wrong_payload: sum(|it| it.wrong_payload),
            wrong_order: sum(|it| it.wrong_order),
            echoes_skipped: sum(|it| it.echoes_skipped),
            throughput: tallies.clone().map(|it| it.throughput).sum::<f64>()
                / senders.max(1) as f64,
            latency: tallies.filter_map(|it| it.latency).reduce(Latency::merged),
        }
    }

    pub fn faults(&self) -> u64 {
        self.marked + self.wrong_length + self.wrong_payload + self.wrong_order
    }

    /// Of a whole cluster: the frames that no checker has seen.
    pub fn missing(&self) -> u64 {
        self.sent.saturating_sub(self.received + self.faults())
    }

    /// Of a whole cluster whose frames all came. A node stops counting round trips at 2^31.
    pub fn missing_echoes(&self, asked: u64) -> u64 {
        match self.latency.map_or(0, |it| it.count) {
            timed @ ..0x8000_0000 => asked.saturating_sub(timed + self.echoes_skipped),
            _ => 0,
        }
    }

    fn row(&self, label: &str) -> String {
        let latency: String = self.latency.map_or("-".into(), |it| {
            format!("{} / {:.1} / {}", it.min, it.mean, it.max)
        });
        format!(
            "{label}\t{}\t{}\t{}\t{}\t{}\t{}\t{:.3}\t{latency}",
            self.sent,
            self.received,
            self.marked,
            self.wrong_length,
            self.wrong_payload,
            self.wrong_order,
            self.throughput
        )
    }
}

#[derive(Serialize)]
pub struct NodeTally {
    pub node: String,
    #[serde(flatten)]
    pub tally: Tally,
}

#[derive(Serialize)]
pub struct Findings {
    pub passed: bool,
    #[serde(flatten)]
    pub total: Tally,
    /// Not known of an Aurora link, whose far end counts for itself.
    pub missing: Option<u64>,
    /// `round_trip` or `one_way`.
    pub latency_kind: &'static str,
    /// Nodes whose generator still had a frame to send.
    pub stuck: Vec<String>,
    pub nodes: Vec<NodeTally>,
}

impl Findings {
    /// Whether test frames may yet come out of the network.
    pub fn is_unfinished(&self) -> bool {
        !self.stuck.is_empty() || self.missing > Some(0)
    }
}

impl Verdict for Findings {
    fn complaint(&self) -> Option<String> {
        let frames = |count: u64| counted(count as usize, "frame");
        let mut reasons: Vec<String> = Vec::new();
        if self.total.faults() > 0 {
            reasons.push(format!("{} arrived wrong", frames(self.total.faults())));
        }
        if let Some(missing @ 1..) = self.missing {
            reasons.push(format!("{} did not arrive", frames(missing)));
        }
        if !self.stuck.is_empty() {
            reasons.push(format!("these nodes cannot send: {}", self.stuck.join(" ")));
        }
        if self.is_unfinished() {
            reasons.push(
                "the checkers keep the streams, so that no test frame reaches your logic: see \
                 `status`, and run `traffic` again"
                    .into(),
            );
        } else if reasons.is_empty() && self.total.received == 0 && self.total.latency.is_none() {
            reasons.push(match self.missing {
                Some(_) => "no frame was sent: run for longer".into(),
                None => "nothing came back: loop the link back, or run `write \
                         traffic.control.take_stream 1` at its far end"
                    .into(),
            });
        }
        (!reasons.is_empty()).then(|| reasons.join("; "))
    }
}

impl Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let heading: String = format!(
            "node\tsent\treceived\tmarked\tlength\tpayload\torder\tthroughput\t{}: min / mean / max cycles",
            self.latency_kind.replace('_', " ")
        );
        let rows = self.nodes.iter().map(|it| it.tally.row(&it.node));
        table(
            f,
            [heading]
                .into_iter()
                .chain(rows)
                .chain([self.total.row("all")]),
        )?;
        match self.total.echoes_skipped {
            0 => Ok(()),
            skipped => writeln!(
                f,
                "The round trips leave out {skipped} whose echoes found no room."
            ),
        }
    }
}

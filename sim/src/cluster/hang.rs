//! Explains a cluster in which nothing moves, by following what each queue waits for.

use std::collections::HashMap;

use linkloom_plan::{End, Hop};
use serde::Serialize;

use super::Cluster;

/// A node, and one of its queues.
type Queue = (usize, usize);

/// The most links that are down to name.
const MOST_NAMED: usize = 16;

/// Where a chain of waits ends. The earlier ones explain the later ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Deadlock,
    LinkDown,
    StalledReceiver,
    /// A link that is up, or a receiver that is ready, takes nothing.
    NoProgress,
}

impl Cause {
    pub fn describe(self) -> &'static str {
        match self {
            Cause::Deadlock => "deadlock: packets wait for each other in a cycle",
            Cause::LinkDown => "a link is down",
            Cause::StalledReceiver => "a receiver takes nothing",
            Cause::NoProgress => "packets are not getting through",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hang {
    pub cause: Cause,
    /// Who waits for whom, a step to a sentence. Of a deadlock, only the cycle.
    pub waits: Vec<String>,
}

/// What a queue's first packet is held up by.
enum Obstacle {
    Queue(Queue),
    Final(Cause),
}

impl Cluster<'_> {
    /// The longest chain to the weightiest cause, or `None` if nothing is held up.
    pub(super) fn diagnose(&self) -> Option<Hang> {
        let queues = self
            .nodes
            .iter()
            .flat_map(|node| (0..node.queues()).map(|queue| (node.number, queue)));
        let chains = queues.filter_map(|queue| self.follow(queue));
        let longest = chains.min_by_key(|hang| (hang.cause, std::cmp::Reverse(hang.waits.len())));
        let hangs = longest.into_iter().chain(self.idle_causes());
        hangs.min_by_key(|hang| hang.cause)
    }

    /// Causes that no queue may show, because the packets fit in the buffers beyond them.
    fn idle_causes(&self) -> impl Iterator<Item = Hang> {
        let down = self.down_links().take(MOST_NAMED);
        let down = down
            .map(|(end, _)| format!("node {} port {} {}", end.0, end.1, self.describe_link(end)));
        let stalled = self
            .nodes
            .iter()
            .filter(|node| node.stalled_until > self.cycle);
        let stalled = stalled.map(|node| format!("the user of node {} is stalled", node.number));
        let blocked = self.nodes.iter().flat_map(|node| {
            let frames = node.endpoints.iter().filter_map(|user| user.source.frame());
            frames.map(|frame| {
                format!(
                    "node {} cannot send its frame for node {}",
                    node.number, frame.destination
                )
            })
        });
        let causes = [
            (Cause::LinkDown, down.collect::<Vec<String>>()),
            (Cause::StalledReceiver, stalled.collect()),
            (Cause::NoProgress, blocked.take(1).collect()),
        ];
        causes
            .into_iter()
            .filter(|(_, waits)| !waits.is_empty())
            .map(|(cause, waits)| Hang { cause, waits })
    }

    fn follow(&self, mut queue: Queue) -> Option<Hang> {
        let (mut waits, mut seen) = (Vec::new(), HashMap::new());
        let cause: Cause = loop {
            if let Some(first) = seen.insert(queue, waits.len()) {
                waits.drain(..first);
                break Cause::Deadlock;
            }
            let (obstacle, what) = self.obstacle(queue.0, self.nodes[queue.0].wait(queue.1)?);
            waits.push(format!("{} waits for {what}", self.describe_queue(queue)));
            match obstacle {
                Obstacle::Queue(next) => queue = next,
                Obstacle::Final(cause) => break cause,
            }
        };
        Some(Hang { cause, waits })
    }

    fn obstacle(&self, node: usize, Hop { port, vc }: Hop) -> (Obstacle, String) {
        let here = &self.nodes[node];
        let Some(link) = here.links.get(port) else {
            let (cause, state) = match here.stalled_until > self.cycle {
                true => (Cause::StalledReceiver, "stalled"),
                false => (Cause::NoProgress, "ready"),
            };
            let endpoint: usize = port - here.links.len();
            return (
                Obstacle::Final(cause),
                format!("endpoint {endpoint}, whose user is {state}"),
            );
        };
        let Some(incoming) = link.incoming.as_ref().filter(|_| here.is_up(port)) else {
            let state: String = self.describe_link((node, port));
            return (
                Obstacle::Final(Cause::LinkDown),
                format!("port {port}, which {state}"),
            );
        };
        let (far_node, far_port) = incoming.from;
        let next: Queue = (far_node, far_port * self.setup.node.channels() + vc);
        let what: String = format!("port {port}, to {}", self.describe_queue(next));
        match self.nodes[far_node].wait(next.1) {
            Some(_) => (Obstacle::Queue(next), what),
            None => (
                Obstacle::Final(Cause::NoProgress),
                format!(
                    "{what}, which is empty; the link has replayed {} times",
                    link.replays
                ),
            ),
        }
    }

    fn describe_queue(&self, (node, queue): Queue) -> String {
        let (links, vcs) = (self.setup.node.links, self.setup.node.channels());
        match queue.checked_sub(links * vcs) {
            None => format!("node {node} port {} VC {}", queue / vcs, queue % vcs),
            Some(local) => format!("node {node} local queue {local}"),
        }
    }

    /// Continues a sentence about a port whose link is down.
    fn describe_link(&self, (node, port): End) -> String {
        let link = &self.nodes[node].links[port];
        let Some(incoming) = &link.incoming else {
            return "has no cable".to_owned();
        };
        let state: &str = match self.is_plugged(incoming) {
            true => link.step(&self.nodes[node].model),
            false => "unplugged",
        };
        let (far_node, far_port) = incoming.from;
        format!("leads to node {far_node} port {far_port} and is down: {state}")
    }
}

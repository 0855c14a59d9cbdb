//! The switch that a node needs.

use super::NodeShape;
use crate::router::{Channels, Classes, Detouring, Pace, QueueShape, Switch};

/// An endpoint holds whole packets, so its queue only has to cover arbitration.
const ENDPOINT_QUEUE_WORDS: usize = 16;

/// Its queues are each link's channels, and then the endpoints'. Its outputs are the links, and
/// then the endpoints.
pub fn switch(shape: &NodeShape) -> Switch {
    let (packet, links) = (shape.packet(), shape.links);
    let each: usize = shape.channels_a_class();
    let queue = |from: Option<usize>, class: usize, detours: u32| {
        // No route turns back and no packet changes class, so those crosspoints are left out.
        let reaches = |&output: &usize| match output.checked_sub(links) {
            None => from != Some(output),
            Some(endpoint) => shape.class_of(endpoint) == class,
        };
        QueueShape {
            depth: from.map_or(ENDPOINT_QUEUE_WORDS, |_| shape.buffer_words()),
            outputs: (0..shape.outputs())
                .map(|output| Some(output).filter(reaches))
                .collect(),
            behind_credits: from.is_some(),
            channels: class * each..(class + 1) * each,
            detours,
        }
    };
    let from_link = |index: usize| {
        let (link, channel) = (index / packet.vcs, index % packet.vcs);
        let was_detour: usize = usize::from(channel % each == shape.vcs);
        let detours = shape.adaptive.as_ref().map(|it| it.after[link][was_detour]);
        queue(Some(link), channel / each, detours.unwrap_or(0))
    };
    let from_endpoint = |endpoint: usize| {
        queue(
            None,
            shape.class_of(endpoint),
            (1 << shape.detour_bits()) - 1,
        )
    };
    let queues: Vec<QueueShape> = (0..links * packet.vcs)
        .map(from_link)
        .chain((0..shape.local_ports()).map(from_endpoint))
        .collect();
    let channels: Vec<usize> = (0..shape.outputs())
        .map(|output| if output < links { packet.vcs } else { 1 })
        .collect();
    let pace: Pace = match packet.vcs {
        1 => Pace::Registered,
        vcs => Pace::Channelled(Channels {
            vcs,
            vc_offset: packet.header().vc.offset(),
            classes: (shape.classes() > 0).then(|| Classes {
                count: shape.classes(),
                most_words: packet.most_words(),
            }),
            detouring: shape.adaptive.as_ref().map(|adaptive| Detouring {
                links,
                is_indirect: adaptive.is_indirect,
            }),
        }),
    };
    Switch::new(&queues, &channels, packet.mark().end(), pace)
}

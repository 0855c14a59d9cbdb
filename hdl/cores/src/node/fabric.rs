//! The switch that a node needs.

use super::NodeShape;
use crate::router::{Channels, Detouring, Pace, QueueShape, Switch};

/// An endpoint holds whole packets, so its queue only has to cover arbitration.
const ENDPOINT_QUEUE_WORDS: usize = 16;

/// Its queues are each link's channels, and then the endpoints'. Its outputs are the links, and
/// then the endpoints.
pub fn switch(shape: &NodeShape) -> Switch {
    let (packet, links) = (shape.packet(), shape.links);
    let queue = |from: Option<usize>, detours: u32| QueueShape {
        depth: from.map_or(ENDPOINT_QUEUE_WORDS, |_| shape.buffer_words()),
        // No route turns back, so those crosspoints are left out.
        outputs: (0..shape.outputs())
            .map(|output| Some(output).filter(|_| from != Some(output)))
            .collect(),
        behind_credits: from.is_some(),
        channels: 0..packet.vcs,
        detours,
    };
    let from_link = |index: usize| {
        let (link, is_detour) = (index / packet.vcs, index % packet.vcs == shape.vcs);
        let detours = shape
            .adaptive
            .as_ref()
            .map(|it| it.after[link][usize::from(is_detour)]);
        queue(Some(link), detours.unwrap_or(0))
    };
    let from_endpoint = |_| queue(None, (1 << shape.detour_bits()) - 1);
    let queues: Vec<QueueShape> = (0..links * packet.vcs)
        .map(from_link)
        .chain((0..shape.endpoints).map(from_endpoint))
        .collect();
    let channels: Vec<usize> = (0..shape.outputs())
        .map(|output| if output < links { packet.vcs } else { 1 })
        .collect();
    let pace: Pace = match packet.vcs {
        1 => Pace::Registered,
        vcs => Pace::Channelled(Channels {
            vcs,
            vc_offset: packet.header().vc.offset(),
            detouring: shape.adaptive.as_ref().map(|adaptive| Detouring {
                links,
                is_indirect: adaptive.is_indirect,
            }),
        }),
    };
    Switch::new(&queues, &channels, packet.mark().end(), pace)
}

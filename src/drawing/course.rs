//! The line that each cable takes between the nodes of a picture.

use std::collections::HashMap;

use glam::DVec2;
use linkloom_plan::{Cable, Network, Topology};

use super::RADIUS;
use super::layout::long_sides;

/// How much further each try bows a cable, in pixels, and so how far apart parallel cables lie.
const BOW_STEP: f64 = 16.0;

/// A quadratic Bézier curve: start, control point and end.
pub(super) type Curve = [DVec2; 3];

pub(super) enum Course {
    Whole(Curve),
    /// A cable that wraps around a torus is a stub at each end, as it would cover its whole row.
    Stubs([Curve; 2]),
}

impl Course {
    pub fn curves(&self) -> &[Curve] {
        match self {
            Course::Whole(curve) => std::slice::from_ref(curve),
            Course::Stubs(stubs) => stubs,
        }
    }
}

/// A course for each cable.
pub(super) fn plot_courses(network: &Network, places: &[DVec2]) -> Vec<Course> {
    let is_lattice: bool = long_sides(network).len() > 1;
    let mut bows_taken: HashMap<(usize, usize), Vec<f64>> = HashMap::new();
    let course = |&Cable {
                      a: (a, _),
                      b: (b, _),
                  }: &Cable| {
        if is_lattice && b < a {
            let reach: DVec2 = (places[a] - places[b]).normalize() * 2.6 * RADIUS;
            let stub = |from: DVec2, reach: DVec2| bowed(from, from + reach, 0.0);
            return Course::Stubs([stub(places[a], reach), stub(places[b], -reach)]);
        }
        let (from, to): (DVec2, DVec2) = (places[a.min(b)], places[a.max(b)]);
        let bow: f64 = match &network.topology {
            // Cables of a group go outside the circle, and the others bend towards its centre.
            Topology::Dragonfly(it) if a / it.group_size == b / it.group_size => {
                -0.45 * from.distance(to) * (1.0 - 1.0 / a.abs_diff(b) as f64)
            }
            Topology::Dragonfly(_) => -0.3 * (to - from).normalize().perp_dot(from),
            _ => clear_bow(
                from,
                to,
                places,
                bows_taken.entry((a.min(b), a.max(b))).or_default(),
            ),
        };
        let [start, control, end]: Curve = bowed(from, to, bow);
        Course::Whole(if a < b {
            [start, control, end]
        } else {
            [end, control, start]
        })
    };
    network.cables.iter().map(course).collect()
}

/// The curve whose middle is `bow` pixels to the side of the straight line.
fn bowed(from: DVec2, to: DVec2, bow: f64) -> Curve {
    let aside: DVec2 = (to - from).normalize_or_zero().perp();
    [from, from.midpoint(to) + 2.0 * bow * aside, to]
}

/// Takes the slightest bow, of those not yet `taken`, that passes behind the fewest nodes.
fn clear_bow(from: DVec2, to: DVec2, places: &[DVec2], taken: &mut Vec<f64>) -> f64 {
    const TRIES: usize = 9;
    let (along, length): (DVec2, f64) = (to - from).normalize_and_length();
    let tries: usize = TRIES + taken.len();
    // As a share of the way along the cable, and in pixels to its side.
    let near: Vec<(f64, f64)> = (places.iter().filter(|&&place| place != from && place != to))
        .map(|&place| {
            (
                along.dot(place - from) / length,
                along.perp_dot(place - from),
            )
        })
        .filter(|&(share, aside)| {
            (0.0..1.0).contains(&share) && aside.abs() < BOW_STEP * tries as f64
        })
        .collect();
    let hidden = |&bow: &f64| {
        let gap = |&(share, aside): &(f64, f64)| aside - 4.0 * bow * share * (1.0 - share);
        near.iter()
            .filter(|node| gap(node).abs() < RADIUS + 4.0)
            .count()
    };
    let bows = (0..tries).map(|index| index.div_ceil(2) as f64 * [BOW_STEP, -BOW_STEP][index % 2]);
    let bow: f64 = (bows.filter(|bow| !taken.contains(bow)).min_by_key(hidden)).unwrap_or(0.0);
    taken.push(bow);
    bow
}

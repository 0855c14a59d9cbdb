//! Folded Clos networks, built as the IEEE 1355 testbed is: a tier of switches, each with half of
//! its ports facing down, under identical planes that are smaller Clos networks themselves.

use std::fmt;

use super::{Cable, End};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clos {
    /// The ports of a switch: even, and at least 4.
    pub radix: usize,
    /// For each node, its distance from the hosts, which are tier 0.
    pub tiers: Vec<usize>,
}

impl Clos {
    pub(super) fn build(hosts: usize, radix: usize) -> (Self, Vec<Cable>) {
        let mut clos: Clos = Clos {
            radix,
            tiers: vec![0; hosts],
        };
        let mut cables: Vec<Cable> = Vec::new();
        let ends: Vec<End> = (0..hosts).map(|host| (host, 0)).collect();
        clos.join(&ends, 1, &mut cables);
        (clos, cables)
    }

    /// Adds switches, from `tier` upwards, that join `ends` at their full rate.
    fn join(&mut self, ends: &[End], tier: usize, cables: &mut Vec<Cable>) {
        let half: usize = self.radix / 2;
        let is_top: bool = ends.len() <= self.radix;
        let first: usize = self.tiers.len();
        for served in ends.chunks(if is_top { self.radix } else { half }) {
            let switch: usize = self.tiers.len();
            self.tiers.push(tier);
            cables.extend((served.iter().enumerate()).map(|(port, &a)| Cable {
                a,
                b: (switch, port),
            }));
        }
        if is_top {
            return;
        }
        // Fewer planes take fewer switches. A plane may take several ports of each switch if that
        // adds no tier and fills whole subtrees: a mixed one would be a short cut that all crowd.
        let switches: usize = self.tiers.len() - first;
        let height: u32 = self.height(switches);
        let fits = |&share: &usize| {
            half.is_multiple_of(share)
                && self.height(switches * share) == height
                && switches.is_multiple_of(half.pow(height - 1))
        };
        let ports_a_plane: usize = (1..=half).rfind(fits).unwrap_or(1);
        for first_port in (half..self.radix).step_by(ports_a_plane) {
            let uplinks: Vec<End> = (first_port..first_port + ports_a_plane)
                .flat_map(|port| (first..first + switches).map(move |switch| (switch, port)))
                .collect();
            self.join(&uplinks, tier + 1, cables);
        }
    }

    /// The tiers of switches that it takes to join this many ends.
    fn height(&self, ends: usize) -> u32 {
        if ends <= self.radix {
            return 1;
        }
        1 + self.height(ends.div_ceil(self.radix / 2))
    }
}

impl fmt::Display for Clos {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let stages: usize = 2 * self.tiers.iter().max().unwrap_or(&1) - 1;
        write!(
            f,
            "{stages}-stage Clos network of {}-port switches",
            self.radix
        )
    }
}

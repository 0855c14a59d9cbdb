//! Works out every FPGA's number from one of them, and from where its cables lead.

use linkloom_plan::End;

use super::cables::Cabling;

/// For each FPGA and port, the FPGA and port at the far end of its cable. The attached one is first.
pub type Sockets = [Vec<Option<End>>];

/// The numbers that follow from one for the attached node.
pub struct Candidate {
    pub numbers: Vec<Option<usize>>,
    /// Ports whose cables contradict them, and FPGAs that they leave out.
    pub conflicts: usize,
    /// The sockets that a number was taken from.
    trusted: Vec<End>,
}

pub struct Survey<'a> {
    pub sockets: &'a Sockets,
    pub cabling: &'a Cabling,
    pub nodes: usize,
}

impl Survey<'_> {
    /// Follows the cables that join the ports which the design joins, but for the `doubted`.
    pub fn spread(&self, here: usize, doubted: &[End]) -> Candidate {
        let mut numbers: Vec<Option<usize>> = vec![None; self.sockets.len()];
        let mut is_taken: Vec<bool> = vec![false; self.nodes];
        (numbers[0], is_taken[here]) = (Some(here), true);
        let cables = |index: usize, number: usize| {
            let plugged = self.sockets[index].iter().enumerate();
            plugged.filter_map(move |(port, far)| {
                let designed = self.cabling.get(&(number, port)).map(|&(_, end)| end);
                far.map(|far| {
                    (
                        port,
                        far,
                        designed.filter(|end| end.1 == far.1).map(|end| end.0),
                    )
                })
            })
        };
        let (mut reached, mut done, mut trusted) = (vec![(0, here)], 0, Vec::new());
        while let Some(&(index, number)) = reached.get(done) {
            for (port, far, designed) in cables(index, number) {
                let is_doubted: bool = doubted.contains(&(index, port)) || doubted.contains(&far);
                if let Some(next) = designed.filter(|&next| !is_taken[next] && !is_doubted)
                    && numbers[far.0].is_none()
                {
                    (numbers[far.0], is_taken[next]) = (Some(next), true);
                    reached.push((far.0, next));
                    trusted.push((index, port));
                }
            }
            done += 1;
        }
        let contradictions = (reached.iter())
            .flat_map(|&(index, number)| cables(index, number))
            .filter(|&(_, far, designed)| designed.is_none() || designed != numbers[far.0]);
        // An FPGA that is left out must not cost less than the cables that it hides.
        let left_out = (numbers.iter().zip(self.sockets)).filter(|(number, _)| number.is_none());
        Candidate {
            conflicts: contradictions.count()
                + left_out.map(|(_, ports)| ports.len()).sum::<usize>(),
            numbers,
            trusted,
        }
    }

    /// One misplaced cable misnumbers all that lies behind it, and the right cables there would be
    /// blamed. So this doubts one cable after another, for as long as that explains more.
    pub fn likeliest(&self, here: usize) -> Candidate {
        let (mut best, mut doubted) = (self.spread(here, &[]), Vec::new());
        while best.conflicts > 0 {
            let without = |&socket: &End| {
                (
                    self.spread(here, &[&doubted[..], &[socket]].concat()),
                    socket,
                )
            };
            match best
                .trusted
                .iter()
                .map(without)
                .min_by_key(|(it, _)| it.conflicts)
            {
                Some((better, socket)) if better.conflicts < best.conflicts => {
                    best = better;
                    doubted.push(socket);
                }
                _ => break,
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use linkloom_plan::{Core, Design, Source};

    use super::*;
    use crate::ctl::cables::cabling;

    #[test]
    fn two_swapped_plugs_in_a_torus_leave_every_number_right() {
        let source = Source::new("net.toml", "name = 'net'\ncore = 'node'");
        let design = Design::read(&source, &[], &|_| unreachable!()).unwrap();
        let Core::Node { network, .. } = design.core else {
            unreachable!()
        };
        let cabling = cabling(&network);
        for (one, other, port) in (0..40).map(|n| (n % 7, 7 + n * 11 % 57, n % 6)) {
            let swap = |end: End| match end {
                _ if end == (one, port) => (other, port),
                _ if end == (other, port) => (one, port),
                _ => end,
            };
            let far = |end: End| cabling.get(&swap(end)).map(|&(_, far)| swap(far));
            let sockets: Vec<Vec<_>> = (0..64)
                .map(|node| (0..6).map(|port| far((node, port))).collect())
                .collect();
            let survey = Survey {
                sockets: &sockets,
                cabling: &cabling,
                nodes: 64,
            };
            let found = survey.likeliest(0);
            assert_eq!(found.conflicts, 4, "nodes {one} and {other}, port {port}");
            assert!(found.numbers.into_iter().eq((0..64).map(Some)));
        }
    }
}

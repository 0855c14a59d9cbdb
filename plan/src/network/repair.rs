//! Routes for a cluster that is in service, and has lost cables or nodes.

use super::{Cable, CutOff, End, Flaw, Network, Routes, Topology, prove};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoRoutes {
    CutOff(CutOff),
    Flawed(Flaw),
}

impl Network {
    /// Routes that have passed the proof without the `dead` cables and the `absent` nodes. None
    /// leads to, from or through such a node. At least one host must be left.
    pub fn proven_routes(
        &self,
        dead: &[usize],
        absent: &[usize],
        vcs: usize,
    ) -> Result<Routes, NoRoutes> {
        let dead: Vec<usize> = [&self.dead[..], dead].concat();
        if absent.is_empty() {
            let routes: Routes = self.reroute(&dead, vcs).map_err(NoRoutes::CutOff)?;
            prove(
                &Network {
                    dead,
                    ..self.clone()
                },
                &routes,
            )
            .map_err(NoRoutes::Flawed)?;
            return Ok(routes);
        }

        // What is left is a network of its own, with the gaps in its numbers closed.
        let kept: Vec<usize> = (0..self.nodes)
            .filter(|node| !absent.contains(node))
            .collect();
        let rank = |node: usize| kept.binary_search(&node).ok();
        let end = |(node, port): End| Some((rank(node)?, port));
        let working = (self.cables.iter().enumerate()).filter(|(number, _)| !dead.contains(number));
        let cables = working.filter_map(|(_, it)| {
            Some(Cable {
                a: end(it.a)?,
                b: end(it.b)?,
            })
        });
        let rest: Network = Network {
            hosts: kept.partition_point(|&node| node < self.hosts),
            ..Network::cabled(Topology::Custom, kept.len(), cables.collect())
        };
        match rest.proven_routes(&[], &[], vcs) {
            Ok(routes) => Ok(Routes::from_fn(self.nodes, self.hosts, |node, host| {
                routes.hop(rank(node)?, rank(host)?)
            })),
            Err(NoRoutes::CutOff(CutOff { nodes })) => Err(NoRoutes::CutOff(CutOff {
                nodes: nodes.into_iter().map(|node| kept[node]).collect(),
            })),
            Err(flawed) => Err(flawed),
        }
    }
}

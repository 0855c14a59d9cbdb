//! The keys of `[sim]` that only a cluster has: its script of faults, and the user's clock.

use std::collections::BTreeSet;

use crate::collectives::Rounds;
use crate::expect::{Checked, Refusal, flag, number, whole, word};
use crate::fields::{Fields, Item};
use crate::miswiring::Miswiring;
use crate::network::{Cable, End, Network, Routes};
use crate::node::NodeSettings;
use crate::raw::Value;
use crate::reader::Reader;
use crate::sim::MAX_CYCLES;

const FAULT: Item = Item {
    name: "fault",
    a_name: "a fault",
    example: "{ at = 2000, action = \"unplug\", node = 0, port = 1 }",
};

/// What a simulation does to a cluster besides offering traffic.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    /// In order of time.
    pub faults: Vec<Fault>,
    /// Cycles of `user_clk` for each of `clk`.
    pub user_clock_ratio: f64,
    pub miswiring: Miswiring,
    /// The nodes carry nothing until they are told their numbers.
    pub awaits_numbers: bool,
    /// The share of frames that are marked unordered.
    pub unordered: f64,
    /// For each endpoint, in place of `sim.load`. Empty if they all have that.
    pub endpoint_loads: Vec<f64>,
    pub rounds: Rounds,
    /// Each node's clock offset, repeated as often as needed. With none they are random.
    pub clock_ppm: Vec<f64>,
}

impl Default for Scenario {
    fn default() -> Self {
        Scenario {
            faults: Vec::new(),
            // No simple fraction, so that the edges meet in every phase.
            user_clock_ratio: 1.137,
            miswiring: Miswiring::default(),
            awaits_numbers: false,
            unordered: 0.0,
            endpoint_loads: Vec::new(),
            rounds: Rounds::default(),
            clock_ppm: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// Cycles since traffic began.
    pub at: u64,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Changes what reaches these ports, which are the ends of one cable.
    Cable {
        receivers: Vec<End>,
        change: CableChange,
    },
    Reset {
        node: usize,
        cycles: u64,
    },
    /// The node's user takes nothing for this long, or for good.
    Stall {
        node: usize,
        cycles: Option<u64>,
    },
    /// Loads routes that avoid the cables with these numbers.
    Reroute {
        dead: Vec<usize>,
        routes: Routes,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CableChange {
    Unplug,
    Plug,
    ErrorRatio(f64),
}

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Unplug,
    Plug,
    Errors,
    Reset,
    Stall,
    Reroute,
}

const VERBS: [(&str, Verb); 6] = [
    ("unplug", Verb::Unplug),
    ("plug", Verb::Plug),
    ("errors", Verb::Errors),
    ("reset", Verb::Reset),
    ("stall", Verb::Stall),
    ("reroute", Verb::Reroute),
];

impl Scenario {
    /// `network` is `None` if it was itself refused.
    pub(crate) fn read(
        reader: &mut Reader,
        node: &NodeSettings,
        network: Option<&Network>,
    ) -> Self {
        let ratio: Option<f64> = reader.get("sim.user_clock_ratio", number(0.1..=10.0));
        reader.refuse_if(
            !node.user_clock,
            "sim.user_clock_ratio",
            "needs `user_clk`",
            "write `user_clock = true` in `[endpoint]`",
        );
        let miswiring: Miswiring = Miswiring::read(reader, node.links, network);
        let unordered: Option<f64> = reader.get("sim.unordered", number(0.0..=1.0));
        reader.refuse_if(
            node.detours.is_none() && !reader.was_refused("network.routing"),
            "sim.unordered",
            "needs adaptive routing",
            "write `routing = \"adaptive\"` in `[network]`",
        );
        let loads: Option<Vec<f64>> = reader.get_each("sim.endpoint_loads", number(0.0..=1.0));
        let is_miscounted = |loads: &Vec<f64>| loads.len() != node.endpoints;
        let reason: String = format!(
            "must have a load for each of the {} endpoints",
            node.endpoints
        );
        reader.refuse_if(
            loads.as_ref().is_some_and(is_miscounted),
            "sim.endpoint_loads",
            &reason,
            "write 0 for one that sends nothing",
        );
        let tolerance: f64 = node.lane.cable.ppm;
        let mut script: Option<Script> = network.map(|network| Script {
            network,
            cables: miswiring.cables(network),
            vcs: node.vcs,
            latest: 0,
            unplugged: BTreeSet::new(),
        });
        let faults = reader.get_each("sim.faults", |value| {
            script.as_mut().map(|script| script.read(value)).transpose()
        });
        Scenario {
            faults: faults.into_iter().flatten().flatten().collect(),
            user_clock_ratio: ratio.unwrap_or(Scenario::default().user_clock_ratio),
            miswiring,
            awaits_numbers: false,
            endpoint_loads: loads.unwrap_or_default(),
            unordered: node.detours.map_or(0.0, |_| unordered.unwrap_or(1.0)),
            rounds: Rounds::read(reader, node.collectives),
            clock_ppm: reader
                .get_each("sim.clock_ppm", number(-tolerance..=tolerance))
                .unwrap_or_default(),
        }
    }
}

/// What the faults so far have done.
struct Script<'a> {
    network: &'a Network,
    /// As they are plugged in.
    cables: Vec<Cable>,
    vcs: usize,
    latest: u64,
    /// Each port that hears nothing, after its cable's number.
    unplugged: BTreeSet<(usize, End)>,
}

impl Script<'_> {
    fn read(&mut self, value: &Value) -> Checked<Fault> {
        let mut fields: Fields = Fields::of(value, FAULT)?;
        let at: u64 = fields.require("at", whole(0..=MAX_CYCLES))?;
        if at < self.latest {
            let reason: String = format!("goes back from cycle {} to {at}", self.latest);
            return Err(Refusal::new(reason, "list the faults in order of time"));
        }
        self.latest = at;
        let nodes = whole(0..=self.network.nodes - 1);
        let action: Action = match fields.require("action", word(&VERBS))? {
            Verb::Unplug => self.cable(&mut fields, CableChange::Unplug)?,
            Verb::Plug => self.cable(&mut fields, CableChange::Plug)?,
            Verb::Errors => {
                let ber: f64 = fields.require("ber", number(0.0..=0.5))?;
                self.cable(&mut fields, CableChange::ErrorRatio(ber))?
            }
            Verb::Reset => Action::Reset {
                node: fields.require("node", nodes)?,
                cycles: fields.get("cycles", whole(1..=MAX_CYCLES))?.unwrap_or(1),
            },
            Verb::Stall => Action::Stall {
                node: fields.require("node", whole(0..=self.network.hosts - 1))?,
                cycles: fields.get("cycles", whole(1..=MAX_CYCLES))?,
            },
            Verb::Reroute => self.reroute()?,
        };
        fields.finish()?;
        Ok(Fault { at, action })
    }

    fn cable(&mut self, fields: &mut Fields, change: CableChange) -> Checked<Action> {
        let node: usize = fields.require("node", whole(0..=self.network.nodes - 1))?;
        let near: End = (node, fields.require("port", whole(0..=u16::MAX.into()))?);
        let cables = self.cables.iter().enumerate();
        let ends = cables
            .flat_map(|(number, cable)| [(number, cable.a, cable.b), (number, cable.b, cable.a)]);
        let here: Vec<(usize, End, End)> = ends.filter(|(_, end, _)| end.0 == node).collect();
        let Some(&(number, _, far)) = here.iter().find(|(_, end, _)| *end == near) else {
            let ports: BTreeSet<usize> = here.iter().map(|(_, end, _)| end.1).collect();
            return Err(Refusal::new(
                format!("names port {} of node {node}, which has no cable", near.1),
                format!("choose one of its ports {:?}", Vec::from_iter(ports)),
            ));
        };
        let receivers: Vec<End> = match fields.get("one_way", flag)? {
            Some(true) => vec![far],
            _ => vec![far, near],
        };
        for &receiver in &receivers {
            match change {
                CableChange::Unplug => self.unplugged.insert((number, receiver)),
                CableChange::Plug => self.unplugged.remove(&(number, receiver)),
                CableChange::ErrorRatio(_) => continue,
            };
        }
        Ok(Action::Cable { receivers, change })
    }

    fn reroute(&self) -> Checked<Action> {
        let mut dead: Vec<usize> = self.unplugged.iter().map(|&(number, _)| number).collect();
        dead.dedup();
        let routes: Routes = self.network.reroute(&dead, self.vcs).map_err(|cut_off| {
            Refusal::new(
                format!("reroutes while {cut_off}"),
                "unplug fewer cables before it",
            )
        })?;
        Ok(Action::Reroute { dead, routes })
    }
}

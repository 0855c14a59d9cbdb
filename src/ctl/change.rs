//! Changes routes or numbers while every node is held, so that old and new never run together.

use anyhow::{Context, Result};
use itertools::Itertools;
use linkloom_plan::{Hop, Routes};
use linkloom_registers::letter::Order;
use linkloom_registers::{route, routing};

use super::cluster::Cluster;
use super::failed;
use crate::interrupt::Interrupt;

/// The words of a node's route table, for each host.
pub fn table(routes: &Routes, node: usize, links: usize, hosts: usize) -> Vec<u32> {
    let word = |host: usize| {
        let hop: Hop = routes.hop(node, host).unwrap_or(Hop { port: links, vc: 0 });
        route::PORT.put(hop.port as u32)
            | route::VC.put(hop.vc as u32)
            | route::DETOUR_LINKS.put(routes.detours(node, host).into())
    };
    (0..hosts).map(word).collect()
}

impl Cluster {
    /// Empties the network, calls `change`, and lets frames flow again only if that succeeds.
    /// `command` is what the user should run again otherwise. One interrupt does not stop it.
    pub fn while_held(
        &mut self,
        command: &str,
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let _ignored: Interrupt = Interrupt::catch()?;
        let again = || format!("nodes are left held, and carry no frames: run `{command}` again");
        if let Err(error) = self.hold() {
            // Nodes that an earlier run left held may have half of its change.
            let was_running: bool = !self.fpgas.iter().any(|fpga| fpga.is_rerouting);
            return Err(match was_running && self.release().is_ok() {
                true => error.context("nothing was changed"),
                false => error.context(again()),
            });
        }
        change(self).with_context(again)?;
        // A reset ends a node's hold, and configuring it afresh brings back the old routes.
        self.expect_all_empty().with_context(again)?;
        self.release().with_context(again)?;
        self.await_links()
    }

    fn hold(&mut self) -> Result<()> {
        for index in (0..self.fpgas.len()).rev() {
            self.write(index, routing::CHANGE.address(0), routing::REROUTE.mask())?;
        }
        self.expect_all_empty()
    }

    fn expect_all_empty(&mut self) -> Result<()> {
        (0..self.fpgas.len()).try_for_each(|index| self.expect_empty(index))
    }

    pub fn expect_empty(&mut self, index: usize) -> Result<()> {
        let is_empty = |progress: u32| routing::IS_EMPTY.get(progress) == 1;
        if !self.wait_for(index, &[routing::PROGRESS.address(0)], is_empty)? {
            let node: String = self.label(index);
            return Err(failed(format!(
                "node {node} is not empty: it was reset, or its user's clock has stopped"
            )));
        }
        Ok(())
    }

    /// Tries every node, even after one has failed.
    fn release(&mut self) -> Result<()> {
        let count: usize = self.fpgas.len();
        let release = |index: usize| self.write(index, routing::CHANGE.address(0), 0);
        (0..count)
            .rev()
            .map(release)
            .collect_vec()
            .into_iter()
            .collect()
    }

    pub fn read_table(&mut self, index: usize, hosts: usize) -> Result<Vec<u32>> {
        self.read(index, (0..hosts).map(|host| route::HOP.address(host)))
    }

    /// Writes the entries that differ from `old`, and checks them all. The first is always written,
    /// so that `IS_REWRITTEN` tells a node that has been configured since.
    pub fn load_table(&mut self, index: usize, old: &[u32], new: &[u32]) -> Result<()> {
        let changed = (0..new.len()).filter(|&host| host == 0 || old[host] != new[host]);
        let writes: Vec<Order> = changed
            .map(|host| Order::Write(route::HOP.address(host), new[host]))
            .collect();
        self.run(index, &writes)?;
        if self.read_table(index, new.len())? != new {
            let node: String = self.label(index);
            return Err(failed(format!(
                "node {node} read back other routes than were written"
            )));
        }
        Ok(())
    }
}

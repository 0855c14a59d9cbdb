//! Joins a node's blocks to each other and to its ports.

use linkloom_verilog::dialect::*;

use super::{Node, RoutePort};
use crate::collective::{AnswersOut, RequestsIn};
use crate::control::bus::AccessOut;
use crate::control::mail::UartPins;
use crate::control::{MailPort, Tuning, ViewOut};
use crate::endpoint::FramesOut;
use crate::htoe::{
    AxiMasterPort, AxiSlavePort, EventsOut, PacketsIn, PacketsOut, PeerState, TableIn,
};
use crate::lane::SymbolPort;
use crate::link::LinkState;
use crate::processor::{AxiLite, Plb};
use crate::router::DrainOut;
use crate::stream::{AxisIn, WordsOut};
use crate::takeover::{AxisSource, Borrower, FramesIn};
use crate::time::{GlobalCount, TimePort};
use crate::traffic::Lights;

impl Logic for Node {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self,
            clock,
            routes,
            switch,
            flushing,
            fabric_reset,
            lost,
            dropped
        );
        self.number.next = self.node_id.val();
        self.restarts.next = self.rst.val();
        self.reroutes.next = self.reroute.val();
        RoutePort::link(&mut self.route, &mut self.routes.route);
        for only in 0..self.control.len() {
            clock!(self, clock, control[only], route_registers[only]);
            self.control[only].rst.next = self.rst.val();
            UartPins::link(&mut self.uart, &mut self.control[only].uart);
            AxiLite::link(&mut self.s_axi, &mut self.control[only].s_axi);
            Plb::link(&mut self.plb, &mut self.control[only].plb);
            self.irq.next = self.control[only].irq.val();
            self.control[only].node.strapped.next = self.node_id.val();
            self.number.next = self.control[only].node.number.val();
            self.restarts.next =
                self.rst.val() || self.control[only].node.is_renumbered.val().any();
            self.control[only].counts.frames_sent.next = self.frames_sent.val();
            self.control[only].counts.frames_received.next = self.frames_received.val();
            self.control[only].counts.losses.next = self.losses.val();
            self.control[only].counts.drops.next = self.drops.val();
            for l in 0..self.links.len() {
                self.links[l].lane_rst.next = self.rst.val().into();
                self.links[l].hold.next = !self.control[only].node.has_number.val();
                ViewOut::join(&mut self.links[l].view[0], &mut self.control[only].link[l]);
                MailPort::join(&mut self.control[only].mail[l], &mut self.links[l].mail[0]);
            }
            for l in 0..self.tuning.len() {
                Tuning::link(&mut self.tuning[l], &mut self.control[only].tuning[l]);
            }
            AccessOut::join(&mut self.control[only].slaves, &mut self.slaves[only].bus);

            AccessOut::join(
                &mut self.slaves[only].slave[0],
                &mut self.route_registers[only].bus,
            );
            self.route_registers[only].rst.next = self.rst.val();
            self.route_registers[only].is_quiet.next = self.control[only].is_quiet.val();
            self.route_registers[only].is_flushed.next =
                self.fabric_reset.q.val() && self.endpoints_idle.val().all();
            self.route_registers[only].is_loaded.next = self.routes.route.ready.val();
            self.route_registers[only].is_rewritten.next = self.routes.rewritten.val();
            self.reroutes.next = self.reroute.val() || self.route_registers[only].reroute.val();
            self.routes.route.restore.next =
                self.route.restore.val() || self.control[only].node.is_renumbered.val().any();
            if self.route_registers[only].write.val() {
                self.routes.route.write.next = true;
                self.routes.route.dest.next = self.route_registers[only].dest.val();
                self.routes.route.port.next = self.route_registers[only].port.val();
                self.routes.route.vc.next = self.route_registers[only].vc.val();
                self.routes.route.detours.next = self.route_registers[only].detours.val();
            }
            self.routes.lookup[self.spare_lookup.val()].look.next =
                self.route_registers[only].look.val();
            self.routes.lookup[self.spare_lookup.val()].header.next =
                self.route_registers[only].header.val();
            self.route_registers[only].found_tag.next =
                self.routes.lookup[self.spare_lookup.val()].output.val();
            self.route_registers[only].found_vc.next =
                self.routes.lookup[self.spare_lookup.val()].vc.val();
        }
        for only in 0..self.frames.len() {
            clock!(self, clock, frames[only]);
            self.frames[only].rst.next = self.restarts.val() || self.routes.loading.val();
            self.frames[only].loan.may_send.next = true;
            self.frames[only].loan.may_receive.next = true;
            AccessOut::join(
                &mut self.slaves[0].slave[self.frames_slave.val()],
                &mut self.frames[only].bus,
            );
            AxisSource::join(
                &mut self.frames[only].loan.sent,
                &mut self.endpoints[self.users.val()].s_axis,
            );
            FramesIn::join(
                &mut self.frames[only].loan.received,
                &mut self.endpoints[self.users.val()].m_axis,
            );
            self.control[0].wants_attention.next = self.frames[only].wants_attention.val();
        }
        clock!(self, clock, time);
        self.time.d.next = self.time.q.val() + 1;
        for only in 0..self.generator.len() {
            clock!(self, clock, generator[only]);
            self.generator[only].rst.next = self.endpoints[0].loan_rst.val().any();
            self.generator[only].node.next = self.number.val();
            self.generator[only].time.next = self.time.q.val();
            self.generator[only].time_is_shared.next = false;
            AccessOut::join(&mut self.slaves[0].slave[1], &mut self.generator[only].bus);
            Borrower::join(
                &mut self.generator[only].loan,
                &mut self.endpoints[0].loan[0],
            );
            Lights::link(&mut self.traffic, &mut self.generator[only].lights);
            self.control[0].counts.traffic.next = self.generator[only].events.val();
        }
        self.routes.rst.next = self.restarts.val();
        self.routes.node.next = self.number.val();
        self.flushing.d.next =
            self.reroutes.val() || (self.flushing.q.val() && !self.endpoints_idle.val().all());
        self.fabric_reset.d.next =
            self.restarts.val() || self.routes.loading.val() || self.flushing.d.val();
        self.switch.rst.next = self.fabric_reset.q.val();

        for l in 0..self.links.len() {
            clock!(self, clock, links[l]);
            self.links[l].rst.next = self.fabric_reset.q.val();
            self.links[l].node.next = self.number.val();
            self.links[l].port.next = l.into();
            SymbolPort::link(&mut self.phy[l], &mut self.links[l].phy);
            LinkState::link(&mut self.link[l], &mut self.links[l].state);
            self.link_up.next = self.link_up.val().replace_bit(l, self.links[l].up.val());
            self.link_replay.next = self
                .link_replay
                .val()
                .replace_bit(l, self.links[l].replays.val());

            self.routes.lookup[l].look.next = self.links[l].look.val();
            self.routes.lookup[l].header.next =
                self.links[l].header.val() >> self.routing_bits.val();
            self.links[l].next_output.next = self.routes.lookup[l].output.val();
            self.links[l].next_vc.next = self.routes.lookup[l].vc.val();
            for v in 0..self.vcs.val() {
                self.switch.arrival[l * self.vcs.val() + v].valid.next =
                    self.links[l].push.val().get_bit(v);
                self.switch.arrival[l * self.vcs.val() + v].word.next = self.links[l].word.val();
                self.switch.arrival[l * self.vcs.val() + v].last.next = self.links[l].last.val();
                self.switch.arrival[l * self.vcs.val() + v].tag.next = self.links[l].exit.val();
                DrainOut::join(
                    &mut self.switch.drain[l * self.vcs.val() + v],
                    &mut self.links[l].buffer[v],
                );
            }
            WordsOut::join(&mut self.switch.departure[l], &mut self.links[l].packets);
            self.switch.blocked[l].next = self.links[l].blocked.val();
        }

        AxisIn::link(&mut self.s_axis, &mut self.endpoints[0].s_axis);
        FramesOut::link(&mut self.m_axis, &mut self.endpoints[0].m_axis);
        for e in 1..self.users.val() {
            AxisIn::link(&mut self.s[e].axis, &mut self.endpoints[e].s_axis);
            FramesOut::link(&mut self.m[e].axis, &mut self.endpoints[e].m_axis);
        }
        for only in 0..self.memory.len() {
            clock!(self, clock, memory[only]);
            self.memory[only].rst.next = self.restarts.val();
            self.memory[only].node_id.next = self.number.val();
            if self.memory_is_axi.val() {
                AxiSlavePort::link(
                    &mut self.s_axi_mem.present,
                    &mut self.memory[only].s_axi_mem.present,
                );
                AxiMasterPort::link(
                    &mut self.m_axi_mem.present,
                    &mut self.memory[only].m_axi_mem.present,
                );
            } else {
                PacketsIn::link(&mut self.s_ht.present, &mut self.memory[only].s_ht.present);
                PacketsOut::link(&mut self.m_ht.present, &mut self.memory[only].m_ht.present);
            }
            TableIn::link(&mut self.table.present, &mut self.memory[only].table);
            self.table_ready.next = self.memory[only].table_ready.val().into();
            self.memory[only].warm_reset.next = self.warm_reset.val();
            self.memory[only].cold_reset.next = self.cold_reset.val();
            self.peer_up.next = self.memory[only].peer_up.val();
            for p in 0..self.peer.len() {
                PeerState::link(&mut self.peer[p], &mut self.memory[only].peer[p]);
            }
            EventsOut::link(&mut self.event.present, &mut self.memory[only].event);
            for bus in 0..self.slaves.len() {
                AccessOut::join(
                    &mut self.slaves[bus].slave[self.memory_slave.val()],
                    &mut self.memory[only].bus.present,
                );
            }
            AxisSource::join(
                &mut self.memory[only].leaving.present,
                &mut self.endpoints[self.memory_endpoint.val()].s_axis,
            );
            FramesIn::join(
                &mut self.memory[only].arriving.present,
                &mut self.endpoints[self.memory_endpoint.val()].m_axis,
            );
        }
        self.frames_sent.next = 0.into();
        self.frames_received.next = 0.into();
        self.losses.next = 0.into();
        self.drops.next = 0.into();
        for e in 0..self.endpoints.len() {
            clock!(self, clock, endpoints[e]);
            if e < self.users.val() {
                for only in 0..self.user_clk.width() {
                    self.endpoints[e].user_clk[only].next = self.user_clk.val().any().into();
                    self.user_rst.next = self
                        .user_rst
                        .val()
                        .replace_bit(e, self.endpoints[e].user_rst.val().any());
                }
            }
            self.endpoints[e].rst.next = self.routes.loading.val();
            self.endpoints[e].hush.next = self.rst.val();
            self.endpoints[e].node.next = self.number.val();
            self.endpoints[e].number.next = e.into();
            self.endpoints[e].wipe.next = self.routes.wipe.val();
            self.endpoints[e].wipe_address.next = self.routes.wipe_address.val();
            self.endpoints[e].flush.next = self.fabric_reset.q.val();
            self.endpoints_idle.next = self
                .endpoints_idle
                .val()
                .replace_bit(e, self.endpoints[e].is_idle.val());

            self.routes.lookup[self.link_count.val() + e].look.next = true;
            self.routes.lookup[self.link_count.val() + e].header.next =
                self.endpoints[e].header_start.val();
            self.endpoints[e].next_output.next =
                self.routes.lookup[self.link_count.val() + e].output.val();
            self.endpoints[e].next_vc.next = self.routes.lookup[self.link_count.val() + e].vc.val();
            WordsOut::join(
                &mut self.endpoints[e].sent,
                &mut self.switch.arrival[self.link_count.val() * self.vcs.val() + e],
            );
            WordsOut::join(
                &mut self.switch.departure[self.link_count.val() + e],
                &mut self.endpoints[e].received,
            );
            self.frames_sent.next = self.frames_sent.val() + self.endpoints[e].frame_sent.val();
            self.frames_received.next =
                self.frames_received.val() + self.endpoints[e].frame_received.val();
            self.losses.next = self.losses.val() + self.endpoints[e].lost.val();
            self.drops.next = self.drops.val()
                + self.endpoints[e].dropped.val().get_bit(0)
                + self.endpoints[e].dropped.val().get_bit(1);
        }

        for only in 0..self.switch.steering.len() {
            self.switch.steering[only].is_up.next = self.link_up.val();
            self.switch.steering[only].takes_none.next = false;
            self.switch.steering[only].is_random.next = self.detours_by_chance.val();
        }
        for only in 0..self.detour_registers.len() {
            clock!(self, clock, detour_registers[only]);
            self.detour_registers[only].rst.next = self.rst.val();
            AccessOut::join(
                &mut self.slaves[0].slave[self.detour_slave.val()],
                &mut self.detour_registers[only].bus,
            );
            self.switch.steering[0].takes_none.next = self.detour_registers[only].takes_none.val();
            self.switch.steering[0].is_random.next = self.detour_registers[only].is_random.val();
            for l in 0..self.links.len() {
                self.detoured.next = self.detoured.val().replace_bit(
                    l,
                    self.switch.departure[l].valid.val()
                        && self.switch.departure[l].last.val()
                        && self
                            .detour_channels
                            .val()
                            .get_bit(self.switch.departure[l].tag.val()),
                );
            }
            self.detour_registers[only].detoured.next = self.detoured.val();
            self.control[0].counts.detours.next = self.detour_registers[only].count.val();
        }

        for k in 0..self.weights.len() {
            self.switch.weight[k].next = self.weights[k].val();
        }
        for only in 0..self.class_registers.len() {
            clock!(self, clock, class_registers[only]);
            self.class_registers[only].rst.next = self.rst.val();
            AccessOut::join(
                &mut self.slaves[0].slave[self.class_slave.val()],
                &mut self.class_registers[only].bus,
            );
            for k in 0..self.weights.len() {
                self.class_registers[only].designed[k].next = self.weights[k].val();
                self.switch.weight[k].next = self.class_registers[only].weight[k].val();
            }
        }

        for only in 0..self.collectives.len() {
            clock!(self, clock, collectives[only]);
            self.collectives[only].rst.next = self.restarts.val();
            self.collectives[only].restore.next = self.routes.route.restore.val();
            self.collectives[only].flush.next = self.fabric_reset.q.val();
            self.collectives[only].node.next = self.number.val();
            RequestsIn::link(
                &mut self.s_collective,
                &mut self.collectives[only].s_collective,
            );
            AnswersOut::link(
                &mut self.m_collective,
                &mut self.collectives[only].m_collective,
            );
            self.routes.lookup[self.engine_port.val()].look.next = true;
            self.routes.lookup[self.engine_port.val()].header.next =
                self.collectives[only].header_start.val();
            self.collectives[only].next_output.next =
                self.routes.lookup[self.engine_port.val()].output.val();
            self.collectives[only].next_vc.next =
                self.routes.lookup[self.engine_port.val()].vc.val();
            WordsOut::join(
                &mut self.collectives[only].sent,
                &mut self.switch.arrival[self.engine_queue.val()],
            );
            WordsOut::join(
                &mut self.switch.departure[self.engine_port.val()],
                &mut self.collectives[only].received,
            );
            self.losses.next = self.losses.val() + self.collectives[only].lost.val();
            for bus in 0..self.slaves.len() {
                AccessOut::join(
                    &mut self.slaves[bus].slave[self.engine_slave.val()],
                    &mut self.collectives[only].bus[bus],
                );
            }
        }

        for only in 0..self.counter.len() {
            clock!(self, clock, counter[only]);
            self.counter[only].rst.next = self.routes.loading.val();
            self.counter[only].node.next = self.number.val();
            self.counter[only].own_time.next = self.time.q.val();
            GlobalCount::link(&mut self.global, &mut self.counter[only].global);
            self.routes.lookup[self.counter_lookup.val()].look.next = !self.reroutes.val();
            self.routes.lookup[self.counter_lookup.val()].header.next =
                self.counter[only].master.val();
            self.counter[only].toward_master.next =
                self.routes.lookup[self.counter_lookup.val()].output.val();
            for l in 0..self.links.len() {
                TimePort::join(&mut self.counter[only].link[l], &mut self.links[l].time[0]);
            }
            for g in 0..self.generator.len() {
                self.generator[g].time.next = self.counter[only].stamp.val();
                self.generator[g].time_is_shared.next = self.counter[only].stamp_is_shared.val();
            }
            for bus in 0..self.slaves.len() {
                AccessOut::join(
                    &mut self.slaves[bus].slave[self.counter_slave.val()],
                    &mut self.counter[only].bus[bus],
                );
            }
        }

        self.lost.clear.next = self.routes.loading.val();
        self.lost.step.next = self.losses.val();
        self.lost.snapshot.next = false;
        self.loss_count.next = self.lost.count.val();
        self.dropped.clear.next = self.routes.loading.val();
        self.dropped.step.next = self.drops.val();
        self.dropped.snapshot.next = false;
        self.drop_count.next = self.dropped.count.val();
        for q in 0..self.wait.len() {
            self.wait[q].output.next = self.switch.head[q].request.val();
            self.wait[q].vc.next = self.switch.head[q].word.val() >> self.header.vc.val();
        }
    }
}

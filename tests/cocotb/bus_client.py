"""Drives the bus of an Aurora core that is cabled to itself.

AXI4-Lite is driven by cocotbext-axi, and a PLB through the pcore. Addresses come from the SystemRDL.

Usage: bus_client.py FOLDER [PARAMETER=VALUE ...], where FOLDER is the output of `linkloom generate`.
"""

import functools
import json
import os
import random
import sys
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, gather
from cocotb_tools.runner import get_results, get_runner
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp
from plb_master import BASE, PlbMaster
from systemrdl import RDLCompiler

LONGEST = 61
UNMAPPED = 0x3FF0


@functools.cache
def register_map():
    compiler = RDLCompiler()
    compiler.compile_file(os.environ["RDL"])
    return compiler.elaborate().top


def at(path):
    return register_map().find_by_path(path).absolute_address


def lacks(name):
    return hasattr(cocotb, "top") and not hasattr(cocotb.top, name)


class Axi:
    def __init__(self, dut):
        self.clock, self.dut = dut.s_axi_aclk, dut
        Clock(self.clock, 4, unit="ns").start()
        bus = AxiLiteBus.from_prefix(dut, "s_axi")
        self.master = AxiLiteMaster(
            bus, self.clock, dut.s_axi_aresetn, reset_active_level=False
        )
        writer, reader, rng = (
            self.master.write_if,
            self.master.read_if,
            random.Random(1),
        )
        for side in writer, reader:
            side.log.setLevel("WARNING")
        for channel in (
            writer.aw_channel,
            writer.w_channel,
            writer.b_channel,
            reader.ar_channel,
            reader.r_channel,
        ):
            channel.set_pause_generator(iter(lambda: rng.random() < 0.4, None))

    def hold_reset(self, is_held):
        self.dut.s_axi_aresetn.value = not is_held

    async def read(self, address):
        answer = await self.master.read(address, 4)
        return (
            int.from_bytes(answer.data, "little")
            if answer.resp == AxiResp.OKAY
            else None
        )

    async def write(self, address, value, size=4):
        answer = await self.master.write(address, value.to_bytes(size, "little"))
        return answer.resp == AxiResp.OKAY


class Core:
    async def start(self, dut):
        self.dut, self.damages = dut, False
        for port in json.loads(os.environ["INPUTS"]):
            getattr(dut, port).value = 0
        Clock(dut.clk, 6.4, unit="ns").start()
        self.bus = PlbMaster(dut) if lacks("s_axi_aclk") else Axi(dut)
        dut.rst.value = 1
        self.bus.hold_reset(True)
        await ClockCycles(dut.clk, 5)
        dut.rst.value = 0
        self.bus.hold_reset(False)
        await ClockCycles(dut.clk, 12)
        return self

    async def cable(self):
        dut = self.dut
        while True:
            await RisingEdge(dut.clk)
            dut.phy_rx_data.value, dut.phy_rx_k.value = (
                dut.phy_tx_data.value,
                dut.phy_tx_k.value,
            )
            is_hit = self.damages and dut.phy_tx_k.value == 0
            dut.phy_rx_error.value = int(is_hit)
            self.damages &= not is_hit

    async def open(self):
        cocotb.start_soon(self.cable())
        await RisingEdge(self.dut.channel_up)
        await self.put("FRAMES.CONTROL", OPEN=1, ON_FRAME=1)

    async def put(self, path, **fields):
        register = register_map().find_by_path(path)
        word = sum(
            value << register.get_child_by_name(name).lsb
            for name, value in fields.items()
        )
        assert await self.bus.write(register.absolute_address, word)

    async def get(self, path):
        register = register_map().find_by_path(path)
        word = await self.bus.read(register.absolute_address)
        return {
            it.inst_name: word >> it.lsb & (1 << it.width) - 1
            for it in register.fields()
        }

    async def send(self, frame):
        while not (await self.get("FRAMES.STATUS"))["HAS_ROOM"]:
            pass
        await self.put("FRAMES.SEND", LENGTH=len(frame))
        for start in range(0, len(frame), 4):
            await self.put(
                "FRAMES.SEND_DATA",
                VALUE=int.from_bytes(frame[start : start + 4], "little"),
            )

    async def receive(self):
        while not (status := await self.get("FRAMES.STATUS"))["HAS_FRAME"]:
            pass
        length = status["RECEIVED_LENGTH"]
        # One read too many, which must not reach the next frame.
        words = [
            await self.bus.read(at("FRAMES.RECEIVE_DATA"))
            for _ in range(0, length + 4, 4)
        ]
        await self.put("FRAMES.RELEASE")
        return b"".join(word.to_bytes(4, "little") for word in words)[:length]


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def registers_answer_and_bad_accesses_fail(dut):
    bus = (await Core().start(dut)).bus
    magic, scratch = at("NODE.MAGIC"), at("NODE.SCRATCH")

    async def reader():
        for _ in range(10):
            assert await bus.read(magic) == 0x4C4F4F4D

    async def writer():
        for value in range(0x89ABCDE0, 0x89ABCDEA):
            assert await bus.write(scratch, value)

    await gather(reader(), writer())
    assert not await bus.write(scratch, 1, size=2)
    assert await bus.read(scratch) == 0x89ABCDE9
    assert await bus.write(at("NODE.TESTER"), 5)
    assert await bus.read(at("NODE.TESTER")) == 5
    assert await bus.read(UNMAPPED) is None
    dut.rst.value = 1
    assert await bus.read(magic) == 0
    assert await bus.read(scratch) is None
    assert not await bus.write(scratch, 1)
    dut.rst.value = 0
    await ClockCycles(dut.clk, 12)
    assert await bus.read(scratch) == 0


@cocotb.test(timeout_time=1, timeout_unit="ms", skip=lacks("irq"))
async def frames_go_round_with_an_interrupt(dut):
    core, rng = await Core().start(dut), random.Random(2)
    await core.open()
    frames = [rng.randbytes(length) for length in [*range(1, 14), LONGEST]]
    for batch in frames[:7], frames[7:]:
        assert dut.irq.value == 0
        for frame in batch:
            await core.send(frame)
        assert dut.irq.value == 1
        assert [await core.receive() for _ in batch] == batch
        await ClockCycles(dut.clk, 10)

    for fields in (
        {"LENGTH": 0},
        {"LENGTH": LONGEST + 1},
        {"LENGTH": 1, "DESTINATION": 1},
    ):
        await core.put("FRAMES.SEND", **fields)
        assert not (await core.get("FRAMES.STATUS"))["WANTS_DATA"]
    await core.put("FRAMES.CONTROL", OPEN=1, ON_ROOM=1)
    await ClockCycles(dut.clk, 10)
    assert dut.irq.value == 1

    if not lacks("traffic_ok"):
        await core.put("DESCRIPTOR[0].FRAME", LENGTH=37, ASKS_ECHO=1, IS_LAST=1)
        await core.put("TRAFFIC.CONTROL", TAKE_STREAM=1, RUN=1, PASSES=9, MEASURE=2)
        await ClockCycles(dut.clk, 300)
        assert (dut.traffic_ok.value, dut.traffic_error.value) == (1, 0)
        assert await core.bus.read(at("TRAFFIC.RECEIVED_LOW")) == 9
        assert await core.bus.read(at("TRAFFIC.LATENCY_COUNT")) == 9
        await core.put("TRAFFIC.CONTROL")
        await core.send(b"after")
        assert await core.receive() == b"after"


@cocotb.test(timeout_time=2, timeout_unit="ms", skip=lacks("irq"))
async def a_frame_is_whole_or_is_counted(dut):
    core = await Core().start(dut)
    await core.open()
    core.damages = True
    await core.send(b"damaged on the line")
    await core.send(b"good")
    assert await core.receive() == b"good"
    assert await core.bus.read(at("FRAMES.DROPPED")) == 1

    # More than the FIFO holds.
    frames = [bytes([number]) * LONGEST for number in range(7)]
    for frame in frames:
        await core.send(frame)
    await ClockCycles(dut.clk, 100)
    kept = len(frames) + 1 - await core.bus.read(at("FRAMES.DROPPED"))
    assert 2 <= kept < len(frames) if lacks("m_axis_tready") else kept == len(frames)
    assert [await core.receive() for _ in range(kept)] == frames[:kept]
    await core.send(b"room again")
    assert await core.receive() == b"room again"


@cocotb.test(timeout_time=1, timeout_unit="ms", skip=lacks("s_axi_aclk"))
async def axi_recovers_from_its_own_reset(dut):
    bus = (await Core().start(dut)).bus
    cocotb.start_soon(bus.master.read(UNMAPPED, 4))
    await ClockCycles(dut.clk, 30)
    bus.hold_reset(True)
    await ClockCycles(dut.clk, 3)
    bus.hold_reset(False)
    assert await bus.read(at("NODE.MAGIC")) == 0x4C4F4F4D


@cocotb.test(timeout_time=1, timeout_unit="ms", skip=lacks("PLB_ABus"))
async def the_plb_slave_takes_only_what_is_its_own(dut):
    bus, scratch = (await Core().start(dut)).bus, at("NODE.SCRATCH")
    for qualifiers in {"base": BASE ^ 0x10000}, {"PLB_size": 2}, {"PLB_type": 1}:
        assert not await bus.address_phase(scratch, 7, **qualifiers)
    for cycle in range(3):
        assert not await bus.address_phase(scratch, 7, abort_in=cycle)
    assert await bus.read(scratch) == 0
    if not bus.is_v46:
        assert not await bus.write(scratch, 7, size=8)
    await gather(bus.write(scratch, 9), bus.read(scratch))
    assert bus.put_off == {"Sl_wait" if bus.is_alone else "Sl_rearbitrate"}


def pcore(folder):
    """Its name, and its sources in the order of its PAO."""
    (root,) = folder.glob("edk/pcores/*")
    (order,) = root.glob("data/*.pao")
    modules = [
        line.split()[2]
        for line in order.read_text().splitlines()
        if line.startswith("lib")
    ]
    return root.name.removesuffix("_v1_00_a"), [
        root / f"hdl/verilog/{it}.v" for it in modules
    ]


def main(folder, settings):
    manifest = json.loads((folder / "manifest.json").read_text())
    top, sources = manifest["top"], [folder / file for file in manifest["files"]]
    parameters = dict(setting.split("=") for setting in settings)
    if (folder / "edk").exists():
        top, sources = pcore(folder)
        parameters["C_BASEADDR"] = BASE
    inputs = [
        port["name"] for port in manifest["ports"] if port["direction"] == "input"
    ]
    inputs = [
        name
        for name in inputs
        if not name.startswith("plb_") and not name.endswith("clk")
    ]
    runner = get_runner("icarus")
    runner.build(sources=sources, hdl_toplevel=top, parameters=parameters)
    environment = {
        "RDL": str(*folder.glob("registers/*.rdl")),
        "INPUTS": json.dumps(inputs),
    }
    _, failures = get_results(
        runner.test(Path(__file__).stem, top, extra_env=environment)
    )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))

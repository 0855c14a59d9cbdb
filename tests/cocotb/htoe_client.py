"""Drives two generated adapters with cocotbext-axi, and carries their frames with cocotbext-eth.

Neither shares code with linkloom. Usage: htoe_client.py FOLDER, where FOLDER is the output of
`linkloom generate examples/virtual-dimm.toml`.
"""

import json
import logging
import random
import sys
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotb_tools.runner import get_results, get_runner
from cocotbext.axi import AxiBurstType, AxiBus, AxiMaster, AxiRam, AxiResp
from cocotbext.eth import XgmiiFrame, XgmiiSink, XgmiiSource

LOCAL = 0x1_0000_0000
REMOTE = 0xC000_0000
SIDES = "ab"


def pauses(rng):
    while True:
        yield rng.random() < 0.2


async def carry(sink, source, rng, lanes):
    """Checks each frame, and sends its payload on with cocotbext-eth's own preamble and FCS."""
    while True:
        frame = await sink.recv()
        assert frame.check_fcs()
        assert frame.get_preamble() == b"\x55" * 7 + b"\xd5"
        payload = frame.get_payload()
        assert 60 <= len(payload) <= 1514
        assert payload[12:14] == b"\x88\xb5"
        # A foreign frame of any length moves the next start between lanes 0 and 4.
        if rng.random() < 0.3:
            await source.send(
                XgmiiFrame.from_payload(rng.randbytes(rng.randint(60, 80)))
            )
        await source.send(
            XgmiiFrame.from_payload(
                payload, tx_complete=lambda sent: lanes.add(sent.start_lane)
            )
        )


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def remote_memory_reads_back(dut):
    logging.getLogger("cocotb.pair").setLevel(logging.WARNING)
    rng, lanes = random.Random(1), set()
    Clock(dut.clk, 6.4, unit="ns").start()
    dut.rst.value = 1
    await ClockCycles(dut.clk, 4)
    master = AxiMaster(AxiBus.from_prefix(dut, "a_s_axi_mem"), dut.clk, dut.rst)
    memory = AxiRam(
        AxiBus.from_prefix(dut, "b_m_axi_mem"), dut.clk, dut.rst, size=2**32
    )
    for end in (master, memory):
        for channel in (
            end.write_if.w_channel,
            end.write_if.b_channel,
            end.read_if.r_channel,
        ):
            channel.set_pause_generator(pauses(rng))
    for near, far in (SIDES, SIDES[::-1]):
        sink = XgmiiSink(
            dut[f"{near}_xgmii_txd"], dut[f"{near}_xgmii_txc"], dut.clk, dut.rst
        )
        source = XgmiiSource(
            dut[f"{far}_xgmii_rxd"], dut[f"{far}_xgmii_rxc"], dut.clk, dut.rst
        )
        cocotb.start_soon(carry(sink, source, rng, lanes))
    await ClockCycles(dut.clk, 4)
    dut.rst.value = 0

    async def round_trip(offset, length, size):
        data = rng.randbytes(length)
        assert (
            await master.write(LOCAL + offset, data, size=size)
        ).resp == AxiResp.OKAY
        assert memory.read(REMOTE + offset - 1, length + 2) == b"\0" + data + b"\0"
        assert (await master.read(LOCAL + offset, length, size=size)).data == data

    cases = [(2100, 3), (200, 3), (64, 3), (1, 3), (13, 3), (22, 2), (7, 1), (5, 0)]
    trips = [
        cocotb.start_soon(
            round_trip(0x2000 * index + rng.randrange(3900, 4096), length, size)
        )
        for index, (length, size) in enumerate(cases)
    ]
    for trip in trips:
        await trip

    line = rng.randbytes(64)
    await master.write(LOCAL + 0x18, line, burst=AxiBurstType.WRAP)
    assert memory.read(REMOTE, 64) == line[40:] + line[:40]
    assert (await master.read(LOCAL + 0x18, 64, burst=AxiBurstType.WRAP)).data == line
    assert (await master.read(LOCAL + 0x18, 16, burst=AxiBurstType.FIXED)).data == line[
        :8
    ] * 2

    memory.write_qword(REMOTE + 0x100, 40)
    assert (
        await master.write(LOCAL + 0x100, (2).to_bytes(8, "little"), user=1)
    ).user == [40]
    assert (
        await master.write(LOCAL + 0x100, b"\1\0\0\0", user=1)
    ).resp == AxiResp.SLVERR
    assert memory.read_qword(REMOTE + 0x100) == 42
    assert (await master.read(0, 8)).resp == AxiResp.DECERR
    assert (await master.write(1 << 50, bytes(100))).resp == AxiResp.DECERR
    assert lanes == {0, 4}


def pair(manifest):
    """A top level with nodes 0 and 1, whose ports start with `a_` and `b_`."""
    ports, instances = ["input wire clk", "input wire rst"], []
    for node, side in enumerate(SIDES):
        driven = ("xgmii_", "m_axi_" if node else "s_axi_")
        connections = [".clk(clk)", ".rst(rst)", f".node_id(1'd{node})"]
        for port in manifest["ports"]:
            name, width = port["name"], port["width"]
            if name.startswith(driven):
                ports.append(
                    f"{port['direction']} wire [{width - 1}:0] {side}_{name}".replace(
                        "[0:0] ", ""
                    )
                )
                connections.append(f".{name}({side}_{name})")
            elif port["direction"] == "input" and name not in ("clk", "rst", "node_id"):
                connections.append(f".{name}({width}'d0)")
        instances.append(f"{manifest['top']} {side} ({', '.join(connections)});")
    return f"`timescale 1ns / 1ps\nmodule pair ({', '.join(ports)});\n{' '.join(instances)}\nendmodule\n"


def main(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    Path("pair.v").write_text(pair(manifest))
    sources = [folder / file for file in manifest["files"] if file.endswith(".v")]
    runner = get_runner("icarus")
    runner.build(sources=[*sources, Path("pair.v").resolve()], hdl_toplevel="pair")
    tests, failures = get_results(runner.test(Path(__file__).stem, "pair"))
    return 0 if (tests, failures) == (1, 0) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))

"""Drives a generated router with cocotbext-axi, a client that shares no code with linkloom.

Usage: router_client.py FOLDER, where FOLDER is the output of `linkloom generate`.
"""

import json
import random
import sys
from collections import defaultdict
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotb_tools.runner import get_results, get_runner
from cocotbext.axi import AxiStreamBus, AxiStreamFrame, AxiStreamSink, AxiStreamSource

FRAMES_PER_PORT = 40


def pauses(rng):
    while True:
        yield rng.random() < 0.3


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def every_frame_arrives_in_order(dut):
    rng = random.Random(1)
    ports = range(len(dut.dropped))

    def attach(kind, prefix):
        end = kind(AxiStreamBus.from_prefix(dut, prefix), dut.clk, dut.rst)
        end.set_pause_generator(pauses(rng))
        return end

    Clock(dut.clk, 6.4, unit="ns").start()
    sources = [attach(AxiStreamSource, f"s{p}_axis") for p in ports]
    sinks = [attach(AxiStreamSink, f"m{p}_axis") for p in ports]
    dut.rst.value = 1
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0

    sent = defaultdict(list)
    for source in ports:
        for _ in range(FRAMES_PER_PORT):
            destination = rng.randrange(2 ** len(dut.s0_axis_tdest))
            data = rng.randbytes(rng.randint(1, 100))
            await sources[source].send(AxiStreamFrame(data, tdest=destination))
            if destination in ports:
                sent[source, destination].append(data)

    received = defaultdict(list)
    for (_, destination), frames in sent.items():
        for _ in frames:
            frame = await sinks[destination].recv()
            received[frame.tid, destination].append(bytes(frame.tdata))
    assert received == sent

    await ClockCycles(dut.clk, 200)
    assert all(source.idle() for source in sources)
    assert all(sink.empty() for sink in sinks)


def main(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    runner = get_runner("icarus")
    runner.build(
        sources=[folder / file for file in manifest["files"]],
        hdl_toplevel=manifest["top"],
    )
    results = runner.test(Path(__file__).stem, manifest["top"])
    tests, failures = get_results(results)
    return 0 if (tests, failures) == (1, 0) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))

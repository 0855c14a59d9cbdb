"""The masters and the arbiter of a PLB with one slave, for single beats. Bit 0 is the highest."""

import itertools

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import Lock, RisingEdge

BASE = 0x7A210000
TIMEOUT_CYCLES = 16


class PlbMaster:
    def __init__(self, dut):
        self.dut, self.is_v46 = dut, hasattr(dut, "SPLB_Clk")
        self.clock, self.reset = (
            (dut.SPLB_Clk, dut.SPLB_Rst) if self.is_v46 else (dut.PLB_Clk, dut.PLB_Rst)
        )
        self.is_alone = self.is_v46 and int(dut.C_SPLB_P2P.value) == 1
        self.words, self.masters = len(dut.PLB_wrDBus) // 32, len(dut.Sl_MBusy)
        self.errors = (
            (dut.Sl_MRdErr, dut.Sl_MWrErr)
            if self.is_v46
            else (dut.Sl_MErr, dut.Sl_MErr)
        )
        self.turns = itertools.cycle(range(self.masters))
        self.address_bus = Lock()
        # The ways in which the slave has said that it is busy.
        self.put_off = set()
        for signal in dut:
            if signal._name.startswith("PLB_") and signal != self.clock:
                signal.value = 0
        Clock(self.clock, 10, unit="ns").start()
        cocotb.start_soon(self.watch())

    def hold_reset(self, is_held):
        self.reset.value = is_held

    async def watch(self):
        """Slaves' outputs are ORed together, so each must be zero unless it is answering."""
        dut = self.dut
        await RisingEdge(self.clock)
        while True:
            await RisingEdge(self.clock)
            assert dut.Sl_rdDAck.value or dut.Sl_rdDBus.value == 0
            assert dut.Sl_addrAck.value or dut.Sl_SSize.value == 0
            assert dut.PLB_PAValid.value or not (
                dut.Sl_addrAck.value or dut.Sl_rearbitrate.value
            )
            assert (dut.Sl_rdDAck.value, dut.Sl_wrDAck.value) == (
                dut.Sl_rdComp.value,
                dut.Sl_wrComp.value,
            )
            if not (dut.Sl_rdDAck.value or dut.Sl_wrDAck.value):
                assert all(errors.value == 0 for errors in self.errors)

    async def address_phase(
        self, address, value, size=4, master=0, base=BASE, abort_in=None, **qualifiers
    ):
        """Whether the slave took the request. With no `value` it is a read."""
        dut, below = self.dut, 4 * self.words - address % (4 * self.words) - size
        async with self.address_bus:
            await RisingEdge(self.clock)
            request = {
                "PLB_ABus": base + address,
                "PLB_RNW": int(value is None),
                "PLB_masterID": master,
            }
            request |= {
                "PLB_BE": (1 << size) - 1 << below,
                "PLB_PAValid": 1,
            } | qualifiers
            for name, level in request.items():
                getattr(dut, name).value = level
            if value is not None:
                # For a narrower slave, the data is repeated in the first word.
                mirror = value << 32 * (self.words - 1) if self.is_v46 else 0
                dut.PLB_wrDBus.value = value << 8 * below | mirror
            cycle = 0
            while cycle < TIMEOUT_CYCLES:
                dut.PLB_abort.value = is_aborted = cycle == abort_in
                await RisingEdge(self.clock)
                if is_aborted or dut.Sl_addrAck.value:
                    break
                excuses = {
                    name
                    for name in ("Sl_wait", "Sl_rearbitrate")
                    if getattr(dut, name).value
                }
                self.put_off |= excuses
                cycle = 0 if excuses else cycle + 1
            is_taken = bool(dut.Sl_addrAck.value) and not is_aborted
            assert not is_taken or dut.Sl_SSize.value == (0 if self.is_v46 else 1)
            for name in *request, "PLB_abort":
                getattr(dut, name).value = 0
            return is_taken

    async def access(self, address, value, size):
        dut, master, is_write = self.dut, next(self.turns), value is not None
        assert await self.address_phase(address, value, size, master)
        own_bit = 1 << self.masters - 1 - master
        for cycle in itertools.count(1):
            await RisingEdge(self.clock)
            assert int(dut.Sl_MBusy.value) == own_bit
            if (dut.Sl_wrDAck if is_write else dut.Sl_rdDAck).value:
                assert cycle >= 2 and int(self.errors[is_write].value) in (0, own_bit)
                word = int(dut.Sl_rdDBus.value) >> 32 * (
                    self.words - 1 - address // 4 % self.words
                )
                return None if int(self.errors[is_write].value) else word & 0xFFFFFFFF

    async def read(self, address):
        return await self.access(address, None, 4)

    async def write(self, address, value, size=4):
        return await self.access(address, value, size) is not None

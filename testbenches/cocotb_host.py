"""The cocotb side of test_cocotb.py. It runs in the folder of the package and its data."""

import csv
import logging
import random
import struct
from pathlib import Path
from types import SimpleNamespace

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import (
    AxiLiteBus,
    AxiLiteMaster,
    AxiResp,
    AxiStreamBus,
    AxiStreamSink,
    AxiStreamSource,
)
from package import Package

PACKAGE = Package(Path.cwd())
C = SimpleNamespace(**PACKAGE.constants)


def pauses(seed):
    generator = random.Random(seed)
    while True:
        yield generator.random() < 0.3


def rows(name):
    with open(name, newline="") as file:
        return list(csv.reader(file))[1:]


def samples(name):
    return [(int(label), bytes(map(int, pixels))) for label, *pixels in rows(name)]


class Host:
    """Every channel idles or stalls at random."""

    def __init__(self, dut):
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)
        self.dut = dut
        clocking = (dut.aclk, dut.aresetn, False)
        self.bus = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), *clocking)
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis"), *clocking)
        self.sink = AxiStreamSink(AxiStreamBus.from_prefix(dut, "m_axis"), *clocking)
        write, read = self.bus.write_if, self.bus.read_if
        channels = (write.aw_channel, write.w_channel, write.b_channel)
        channels += (read.ar_channel, read.r_channel, self.source, self.sink)
        for seed, channel in enumerate(channels):
            channel.set_pause_generator(pauses(seed))

    async def reset(self):
        self.dut.aresetn.value = 0
        Clock(self.dut.aclk, 10, unit="ns").start(start_high=False)
        await ClockCycles(self.dut.aclk, 2)
        self.dut.aresetn.value = 1

    async def write(self, address, value):
        answer = await self.bus.write(address, value.to_bytes(4, "little"))
        assert answer.resp == AxiResp.OKAY

    async def read(self, address):
        answer = await self.bus.read(address, 4)
        assert answer.resp == AxiResp.OKAY
        return int.from_bytes(answer.data, "little")

    async def enter(self, phase, epoch=0):
        """Asks for a phase once all packets are sent, and waits for its interrupt."""
        await self.source.wait()
        await self.write(C.REG_PHASE, phase | epoch << C.PHASE_EPOCH_SHIFT)
        if not self.dut.irq.value:
            await RisingEdge(self.dut.irq)
        assert await self.read(C.REG_EVENTS) == C.EVENTS_DONE_MASK
        await self.write(C.REG_EVENTS, C.EVENTS_DONE_MASK)

    async def learn(self, phase, examples, epoch=0):
        await self.enter(phase, epoch)
        for label, pixels in examples:
            packet = label.to_bytes(C.INPUT_BEAT_BYTES, "little") + pixels
            await self.source.send(packet.ljust(C.TRAINING_PACKET_BYTES, b"\0"))

    async def table(self, table):
        """Reads words until the core refuses."""
        await self.write(C.REG_STATE_TABLE, table)
        words = []
        while (answer := await self.bus.read(C.REG_STATE_DATA, 4)).resp == AxiResp.OKAY:
            words.append(int.from_bytes(answer.data, "little"))
        return words


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def train_and_classify(dut):
    host, examples = Host(dut), samples("train.csv")
    await host.reset()
    assert await host.read(C.REG_ID) == C.ID
    await host.write(C.REG_IRQ_ENABLE, C.IRQ_ENABLE_DONE_MASK)
    # A misaligned address, a read-only register, and a write of one byte.
    assert (await host.bus.read(C.REG_ID + 1, 1)).resp == AxiResp.SLVERR
    assert (await host.bus.write(C.REG_ID, bytes(4))).resp == AxiResp.SLVERR
    assert (await host.bus.write(C.REG_IRQ_ENABLE, bytes(1))).resp == AxiResp.SLVERR

    await host.learn(C.PHASE_LEARN_COLUMNS, examples[: C.LEVEL_IMAGES])
    await host.learn(C.PHASE_LEARN_TAM, examples[: C.LEVEL_IMAGES])
    await host.enter(C.PHASE_GROUP)
    for epoch in range(C.EPOCHS):
        await host.learn(C.PHASE_LEARN_TOP, examples, epoch)
    await host.enter(C.PHASE_IDLE)

    for name, table in PACKAGE.tables().items():
        _, *lines = Path(f"model/{PACKAGE.name}_{name.lower()}.hex").read_text().splitlines()
        expected = [int(word, 16) for line in lines for word in line.split()]
        assert await host.table(table) == expected, f"{name} differs from the model"

    await host.enter(C.PHASE_INFER)
    tests = samples("test.csv")
    for _, pixels in tests:
        await host.source.send(pixels.ljust(C.IMAGE_PACKET_BYTES, b"\0"))
    for _, (image, prediction, _, *shares) in zip(tests, rows("expected.csv"), strict=True):
        # The file's five decimals tell any two beliefs of up to 16 bits apart.
        beliefs = [round(float(share) * C.BELIEF_MAX) for share in shares]
        header = int(prediction) | (0 if any(beliefs) else C.RESULT_NO_BELIEF_MASK)
        expected = struct.pack(f"<{1 + C.CLASSES}H", header, *beliefs)
        result = bytes((await host.sink.recv()).tdata)
        assert result == expected.ljust(C.RESULT_PACKET_BYTES, b"\0"), (
            f"result {image} differs from the model"
        )
    await host.enter(C.PHASE_IDLE)
    assert host.sink.empty()

"""Tests the node against Cyclone DDS. scripts/ros.sh runs this where only loopback exists."""

import csv
import json
import math
import os
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclonedds.core import Policy, Qos
from cyclonedds.domain import DomainParticipant
from cyclonedds.idl import IdlStruct, types
from cyclonedds.pub import DataWriter
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic
from cyclonedds.util import duration

if TYPE_CHECKING:
    sequence = list
else:
    sequence = types.sequence

DOMAIN = 7
PATIENCE_SECONDS = 90
RELIABLE = Qos(Policy.Reliability.Reliable(duration(seconds=10)), Policy.History.KeepAll)
# 2024-01-01, in seconds since 1970.
NEW_YEAR = 1_704_067_200


@dataclass
class Float64(IdlStruct, typename="std_msgs::msg::dds_::Float64_"):
    data: types.float64


@dataclass
class UInt8(IdlStruct, typename="std_msgs::msg::dds_::UInt8_"):
    data: types.uint8


@dataclass
class Bool(IdlStruct, typename="std_msgs::msg::dds_::Bool_"):
    data: bool


@dataclass
class Dimension(IdlStruct, typename="std_msgs::msg::dds_::MultiArrayDimension_"):
    label: str
    size: types.uint32
    stride: types.uint32


@dataclass
class Layout(IdlStruct, typename="std_msgs::msg::dds_::MultiArrayLayout_"):
    dim: sequence[Dimension]
    data_offset: types.uint32


@dataclass
class Array(IdlStruct, typename="std_msgs::msg::dds_::Float64MultiArray_"):
    layout: Layout
    data: sequence[types.float64]


OUTPUTS = {"prediction": Float64, "anomaly": Float64, "level": UInt8, "alarm": Bool}


def setUpModule() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("DDS would announce itself to the network; run scripts/ros.sh")


class NodeTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.log = self.folder / "log"

    def wait(self, node: subprocess.Popen[bytes], is_done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_done():
            self.assertIsNone(node.poll(), self.log.read_text())
            self.assertLess(time.monotonic(), deadline, self.log.read_text())
            time.sleep(0.02)

    def exchange(
        self,
        arguments: Sequence[str | Path],
        messages: Sequence[Any],
        answers: int,
        *,
        first_hour: int = 0,
        prefix: str = "rt",
        outputs: dict[str, Any] = OUTPUTS,
        qos: Qos = RELIABLE,
    ) -> dict[str, list[float]]:
        """Starts a node, sends it messages stamped an hour apart, and stops it."""
        with self.log.open("w") as log:
            environment = os.environ | {"ROS_DOMAIN_ID": str(DOMAIN)}
            node = subprocess.Popen(
                [os.environ["HTM_ROS"], *arguments], stderr=log, env=environment
            )
        self.addCleanup(node.kill)
        peer = DomainParticipant(DOMAIN)
        writer = DataWriter(peer, Topic(peer, f"{prefix}/value", type(messages[0])), qos)
        readers = {
            name: DataReader(peer, Topic(peer, f"{prefix}/htm/{name}", kind), RELIABLE)
            for name, kind in outputs.items()
        }
        # Each side must have found the other, or the first messages are lost.
        self.wait(node, lambda: self.log.read_text().count(" has a ") == len(readers) + 1)
        self.wait(node, lambda: bool(writer.get_matched_subscriptions()))
        self.wait(
            node, lambda: all(reader.get_matched_publications() for reader in readers.values())
        )
        for hour, message in enumerate(messages, first_hour):
            writer.write(message, timestamp=(NEW_YEAR + 3600 * hour) * 10**9)
            time.sleep(0.002)
        heard: dict[str, list[float]] = {name: [] for name in readers}

        def has_all() -> bool:
            for name, reader in readers.items():
                samples = reader.take(answers)
                heard[name] += [it.data for it in samples if it.sample_info.valid_data]
            return all(len(values) >= answers for values in heard.values())

        self.wait(node, has_all)
        node.send_signal(signal.SIGTERM)
        self.assertEqual(node.wait(PATIENCE_SECONDS), 0, self.log.read_text())
        return heard

    def assert_as_stream(
        self, heard: dict[str, list[float]], arguments: list[str], head: str, rows: list[str]
    ) -> None:
        """What was heard must be what `htmgen stream` writes for the same rows."""
        data, out = self.folder / "data.csv", self.folder / "out.csv"
        lines = [f"{NEW_YEAR + 3600 * hour},{row}\n" for hour, row in enumerate(rows)]
        data.write_text(f"timestamp,{head}\n" + "".join(lines))
        command = [os.environ["HTMGEN"], "stream", *arguments, "--data", str(data)]
        subprocess.run([*command, "--out", out], check=True, capture_output=True)
        with out.open() as file:
            expected = list(csv.DictReader(file))
        for name, values in heard.items():
            for step, (value, row) in enumerate(zip(values, expected, strict=True)):
                self.assertAlmostEqual(value, float(row[name]), delta=1e-3, msg=f"{name} {step}")

    def test_a_saved_and_resumed_node_answers_as_stream_does(self) -> None:
        values = [round(20 * math.sin(hour * math.tau / 24), 2) for hour in range(400)]
        values[150], values[350] = math.nan, 45.0
        messages = [Float64(value) for value in values]
        arguments, model = ["cla-small", "--range=-50..50"], self.folder / "model.htm"
        first = self.exchange([*arguments, "--save", model], messages[:200], 200)
        second = self.exchange(["--resume", model], messages[200:], 200, first_hour=200)
        heard = {name: first[name] + second[name] for name in OUTPUTS}
        self.assert_as_stream(heard, arguments, "value", [str(value) for value in values])
        self.assertTrue(heard["alarm"][350])
        self.assertFalse(any(heard["alarm"][200:350]))

    def test_an_array_feeds_several_fields_and_a_wrong_one_is_skipped(self) -> None:
        field = {"kind": "scalar", "range": [0, 9], "buckets": 32, "width": 8}
        fields = [field | {"column": name} for name in ("x", "y")]
        arguments = ["lorenz", "--set", f"fields={json.dumps(fields)}"]
        pairs = [[float(step % 7), float(step % 5)] for step in range(60)]
        messages = [Array(Layout([Dimension("pair", 2, 2)], 1), [99.0, *pair]) for pair in pairs]
        messages.insert(30, Array(Layout([], 0), [1.0, 2.0, 3.0]))
        heard = self.exchange(
            [*arguments, "--namespace", "robot"],
            messages,
            len(pairs),
            prefix="rt/robot",
            outputs=OUTPUTS | {"prediction_10": Float64},
        )
        self.assertIn("it has 3 numbers, and the config takes 2", self.log.read_text())
        self.assert_as_stream(heard, arguments, "x,y", [f"{x},{y}" for x, y in pairs])

    def test_a_best_effort_publisher_is_heard(self) -> None:
        sensor = Qos(Policy.Reliability.BestEffort)
        arguments = ["cla-small", "--range=0..9", "--best-effort"]
        heard = self.exchange(arguments, [Float64(4.0)] * 50, 1, qos=sensor)
        self.assertAlmostEqual(heard["prediction"][0], 4.0, delta=1e-3)

    def test_bad_arguments_are_refused_with_their_cause(self) -> None:
        self.log.write_text("the user's own")
        for arguments, cause in [
            (["cla-small"], "--range"),
            (["tiny"], "cla family"),
            (["odour"], "takes numbers"),
            (["lorenz", "--topic", "no topic"], "no topic name"),
            (["lorenz", "--name", "9"], "--name"),
            (["lorenz", "--save", str(self.log)], "not an htmgen model"),
            (["--resume", str(self.log)], "cannot load"),
        ]:
            command = [os.environ["HTM_ROS"], *arguments]
            run = subprocess.run(
                command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False
            )
            self.assertEqual(run.returncode, 2, run.stderr)
            self.assertIn(cause, run.stderr)


if __name__ == "__main__":
    unittest.main()

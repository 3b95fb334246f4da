"""Apache Kafka itself, from Maven Central, in KRaft mode on loopback."""

import fcntl
import hashlib
import os
import random
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from base64 import urlsafe_b64encode
from contextlib import suppress
from pathlib import Path

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

POM = Path(__file__).with_name("pom.xml")
QUICK_START = ["-XX:TieredStopAtLevel=1"]


def missing_tools():
    """Why Kafka cannot run here, or None."""
    if missing := [tool for tool in ("java", "mvn") if not shutil.which(tool)]:
        return f"Apache Kafka needs Java 25 and Maven; not found: {', '.join(missing)}"
    return None


def jars():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tweetnorm"
    folder = cache / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "kafka.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # the tests run in two processes
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                pom = shutil.copy(POM, scratch)  # Maven writes beside it
                fetch = ["dependency:copy-dependencies", f"-DoutputDirectory={scratch}/jars"]
                subprocess.run(["mvn", "--quiet", "--batch-mode", "--file", pom, *fetch], check=True)
                Path(scratch, "jars").rename(folder)
    return folder


def java(main, *arguments, flags=QUICK_START):
    quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
    return ["java", "-Xmx768m", "-XX:+UseSerialGC", quiet, *flags, "-cp", f"{jars()}/*", main, *arguments]


def free_ports(count):
    """From below the range that the system hands out, or any client could take one before the broker does."""
    ports = set()
    while len(ports) < count:
        port = random.SystemRandom().randrange(10_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            ports.add(port)
    return list(ports)


class Kafka:
    """A cluster whose nodes are each broker and controller. `listeners` adds names with their protocols."""

    def __init__(self, folder, nodes=1, port=None, listeners=None, properties=None, flags=QUICK_START):
        self.folder, self.flags, self.processes = Path(folder), flags, {}
        self.protocols = {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT"} | (listeners or {})
        ports = iter(free_ports(nodes * len(self.protocols)))
        self.nodes = {
            node: {name: f"127.0.0.1:{next(ports)}" for name in self.protocols} for node in range(nodes)
        }
        if port:
            self.nodes[0]["PLAINTEXT"] = f"127.0.0.1:{port}"
        self.address = ",".join(addresses["PLAINTEXT"] for addresses in self.nodes.values())
        for node in self.nodes:
            lines = [
                f"{name}={value}\n" for name, value in (self.defaults(node) | (properties or {})).items()
            ]
            (self.folder / f"{node}.properties").write_text("".join(lines))

    def defaults(self, node):
        replicas = len(self.nodes)
        listeners = ",".join(f"{name}://{address}" for name, address in self.nodes[node].items())
        return {
            "process.roles": "broker,controller",
            "node.id": node,
            "controller.quorum.voters": ",".join(f"{n}@{at['CONTROLLER']}" for n, at in self.nodes.items()),
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "PLAINTEXT",
            "listeners": listeners,
            "advertised.listeners": listeners,
            "listener.security.protocol.map": ",".join(f"{n}:{p}" for n, p in self.protocols.items()),
            "log.dirs": self.folder / f"data-{node}",
            "default.replication.factor": replicas,
            "min.insync.replicas": replicas // 2 + 1,
            "offsets.topic.replication.factor": replicas,
            "offsets.topic.num.partitions": 3,
            "transaction.state.log.replication.factor": replicas,
            "transaction.state.log.min.isr": replicas // 2 + 1,
            "transaction.state.log.num.partitions": 3,
            "group.initial.rebalance.delay.ms": 0,
            "log.cleaner.backoff.ms": 500,
            "log.cleaner.dedupe.buffer.size": 32 << 20,
        }

    def __enter__(self):
        cluster_id = urlsafe_b64encode(b"\0" + uuid.uuid4().bytes[1:]).decode().rstrip("=")
        try:
            for node in self.nodes:
                arguments = ["format", "-t", cluster_id, "-c", self.folder / f"{node}.properties"]
                subprocess.run(java("kafka.tools.StorageTool", *arguments), check=True, capture_output=True)
            self.start(*self.nodes)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in list(self.processes):
            self.kill(node)

    def start(self, *nodes):
        for node in nodes:
            command = java("kafka.Kafka", self.folder / f"{node}.properties", flags=self.flags)
            with (self.folder / f"{node}.log").open("a") as log:
                self.processes[node] = subprocess.Popen(command, stdout=log, stderr=log)
        for node in nodes:
            self.wait_for(node)

    def wait_for(self, node):
        settings = {"bootstrap.servers": self.nodes[node]["PLAINTEXT"], "reconnect.backoff.max.ms": 200}
        admin, deadline = AdminClient(settings | {"log_level": 0}), time.monotonic() + 180
        while time.monotonic() < deadline and self.processes[node].poll() is None:
            try:
                if set(admin.list_topics(timeout=1).brokers) >= set(self.processes):
                    return
            except KafkaException:
                pass
            time.sleep(0.1)
        raise RuntimeError(f"Kafka did not start:\n{(self.folder / f'{node}.log').read_text()[-3000:]}")

    def stop(self, node):
        self.processes[node].terminate()
        self.processes.pop(node).wait()

    def kill(self, node):
        self.processes[node].kill()
        self.processes.pop(node).wait()

    def tool(self, main, *arguments):
        """Run one of Kafka's own command-line tools, such as consumer.group.ConsumerGroupCommand."""
        command = java(f"org.apache.kafka.tools.{main}", "--bootstrap-server", self.address, *arguments)
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

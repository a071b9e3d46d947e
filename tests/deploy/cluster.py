"""The compose file's cluster, as plain processes on loopback."""

import os
import subprocess
import urllib.request
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from benchmarks.processes import (
    PostgresProcess,
    ServerProcess,
    free_port,
    wait_until,
)

from ..support import ROOT, require_program


def is_serving(address):
    with grpc.insecure_channel(address, [("grpc.use_local_subchannel_pool", 1)]) as channel:
        try:
            answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), 5)
        except grpc.RpcError:
            return False
    return answer.status == answer.SERVING


def http_status(url):
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            return response.status
    except OSError as error:
        return getattr(error, "code", None)


@dataclass
class Cluster:
    postgres: PostgresProcess
    replicas: list[ServerProcess]

    def creator_of(self, session_name):
        (replica,) = (replica for replica in self.replicas if f'"{session_name}"' in replica.log)
        return replica

    def wait_until_serving(self):
        wait_until(lambda: all(is_serving(r.address) for r in self.replicas), what="the replicas")


@contextmanager
def running_cluster():
    with ExitStack() as stack:
        postgres = stack.enter_context(PostgresProcess())
        url = postgres.new_database()
        replicas = [ServerProcess("--database", url, http=True) for _ in range(2)]
        yield Cluster(postgres, list(map(stack.enter_context, replicas)))


class Proxy:
    """HAProxy on deploy/haproxy.cfg. Only the addresses differ from the compose file's."""

    def __init__(self, replicas, log: Path):
        self.address, web = (f"127.0.0.1:{free_port()}" for _ in range(2))
        self.url, self._log = f"http://{web}", log
        self._addresses = {"PROXY_GRPC": self.address, "PROXY_HTTP": web}
        for number, replica in enumerate(replicas, 1):
            self._addresses[f"REPLICA_{number}_GRPC"] = replica.address
            self._addresses[f"REPLICA_{number}_HTTP"] = f"127.0.0.1:{replica.http_port}"

    @property
    def log(self):
        return self._log.read_text()

    @property
    def is_healthy(self):
        return http_status(f"{self.url}/proxy-health") == 200

    def __enter__(self):
        command = [require_program("haproxy"), "-f", ROOT / "deploy" / "haproxy.cfg"]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                command, env=os.environ | self._addresses, stdout=log, stderr=log
            )
        wait_until(lambda: self.is_healthy or self._process.poll() is not None, what="HAProxy")
        assert self._process.poll() is None, self.log
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

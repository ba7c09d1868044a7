"""Real etcd members, on loopback."""

import json
import os
import random
import shutil
import socket
import subprocess
import urllib.request
from contextlib import ExitStack, contextmanager

from tests.conftest import lacking
from tests.kit.programs import Process, until

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_ports(count):
    """Members must know each other's ports first. These lie below the range that port 0 takes."""
    ports = []
    with ExitStack() as held:
        while len(ports) < count:
            port = random.SystemRandom().randrange(20_000, 32_000)
            try:
                held.enter_context(socket.create_server(("127.0.0.1", port)))
            except OSError:
                continue
            ports.append(port)
    return ports


class EtcdMember(Process):
    def __init__(self, folder, name, url, peers, flags):
        self.url = url
        arguments = {
            "name": name,
            "data-dir": folder / name,
            "listen-client-urls": url,
            "advertise-client-urls": url,
            "listen-peer-urls": peers[name],
            "initial-advertise-peer-urls": peers[name],
            "initial-cluster": ",".join(map("=".join, peers.items())),
            **flags,
        }
        self.data = arguments["data-dir"]
        options = (f"--{flag}={value}" for flag, value in arguments.items())
        super().__init__(folder / f"{name}.log", shutil.which("etcd"), *options)

    def start(self):
        self.env = {"PATH": os.environ["PATH"]}
        super().start()

    def ready(self):
        self.wait_for("ready to serve client requests")

    def maintain(self, method, **request):
        url, body = f"{self.url}/v3/maintenance/{method}", json.dumps(request).encode()
        with _DIRECT.open(url, body, timeout=30) as reply:
            return json.load(reply)

    def status(self):
        return self.maintain("status")

    def leads(self):
        status = self.status()
        return status.get("leader") == status["header"]["member_id"]


@contextmanager
def etcd_cluster(folder, size, scheme="http", flags=None):
    if not shutil.which("etcd"):
        lacking("etcd is not installed: apt-get install etcd-server")
    ports = free_ports(2 * size)
    peers = {f"etcd{number}": f"http://127.0.0.1:{ports.pop()}" for number in range(size)}
    # One member has no election to lose, and starts sooner for a short one.
    quick = {"heartbeat-interval": 10, "election-timeout": 100} if size == 1 else {}
    with ExitStack() as running:
        members = [
            running.enter_context(
                EtcdMember(
                    folder, name, f"{scheme}://127.0.0.1:{port}", peers, quick | (flags or {})
                )
            )
            for name, port in zip(peers, ports, strict=True)
        ]
        for member in members:
            member.ready()
        yield members


def leader_of(members):
    return until(lambda: next(filter(EtcdMember.leads, members), None), "an etcd leader")


def certificates(folder, *names, usage="serverAuth,clientAuth", ca_usage="keyUsage=keyCertSign"):
    """Write `ca.crt`, and under it `NAME.crt` and `NAME.key` for 127.0.0.1."""
    if not shutil.which("openssl"):
        lacking("openssl is not installed: apt-get install openssl")
    folder.mkdir(exist_ok=True)
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    leaf = (
        "-CA ca.crt -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 "
        f"-addext basicConstraints=CA:FALSE -addext extendedKeyUsage={usage}"
    )
    for name in names if (folder / "ca.crt").exists() else ("ca", *names):
        kind = leaf if name != "ca" else ca_usage and f"-addext {ca_usage}"
        command = f"{new} -subj /CN={name} -keyout {name}.key -out {name}.crt {kind}"
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder

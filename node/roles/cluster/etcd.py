"""The few calls that mano makes to etcd, through its JSON gateway.

The gateway writes bytes in base64 and 64-bit numbers as text, and leaves out whatever is zero,
false or empty.
"""

import asyncio
import json
import re
import ssl
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import aiohttp

from mano.channel.binary import Json
from mano.rules.errors import ManoError
from mano.service.chain.jsonclient import cause_of

ANSWER_SECONDS = 2.0
"""A member that has lost its leader holds a request for longer than a failover should take."""

# How each mistake in setting up etcd shows, which is seldom in words that point to it.
_CAUSES = {
    "HTTP 404": "if etcd reads a config file, that needs enable-grpc-gateway: true",
    "^connection (closed|error)": "etcd's gateway cannot reach etcd itself; with "
    "--client-cert-auth, etcd's own certificate needs the extended key usage clientAuth",
    "does not include key usage": "this Python refuses a CA certificate without the key usage "
    "keyCertSign: issue it again with that",
    "alert (bad certificate|certificate required|unknown ca)": "etcd wants an --etcd-cert that "
    "its --trusted-ca-file has signed",
    "database space exceeded": "etcd is over its quota: compact, defragment and disarm its alarm",
}


class EtcdUnavailable(ManoError):
    """No member did what was asked. A write may have taken effect all the same, or may yet."""

    reason = "etcd_unavailable"


@dataclass(frozen=True, slots=True)
class Item:
    value: bytes
    revision: int
    """That of its last change."""
    lease: int


@dataclass(frozen=True, slots=True)
class Outcome:
    succeeded: bool
    revision: int
    found: list[list[Item]]
    """For each operation, what it read."""


def get(key: str, end: str = "") -> Json:
    return {"request_range": {"key": _encode(key), "range_end": _encode(end)}}


def put(key: str, value: bytes, lease: int = 0) -> Json:
    return {"request_put": {"key": _encode(key), "value": _encode(value), "lease": str(lease)}}


def delete(key: str, end: str) -> Json:
    return {"request_delete_range": {"key": _encode(key), "range_end": _encode(end)}}


def unchanged(key: str, revision: int) -> Json:
    """The condition that a key was last changed at this revision. An absent key's is 0."""
    return {"key": _encode(key), "target": "MOD", "result": "EQUAL", "mod_revision": str(revision)}


def _encode(data: str | bytes) -> str:
    return b64encode(data.encode() if isinstance(data, str) else data).decode()


def tls_context(ca: Path | None, certificate: Path | None, key: Path | None) -> ssl.SSLContext:
    """With no `ca`, the system's authorities are trusted."""
    try:
        context = ssl.create_default_context(cafile=ca)
    except OSError as error:
        raise ManoError(f"cannot read certificates from {ca}: {error}", "bad_tls") from None
    if certificate:
        try:
            # With no password given, OpenSSL would wait at the terminal for one.
            context.load_cert_chain(certificate, key, password="")
        except OSError as error:
            message = f"{certificate} and {key} are not a PEM certificate and its unencrypted key"
            raise ManoError(f"{message}: {error}", "bad_tls") from None
    return context


class Etcd:
    """Asks the member that answered last, then the others. So a call may arrive twice."""

    def __init__(self, urls: Sequence[str], tls: ssl.SSLContext | None = None) -> None:
        self._urls, self._preferred = list(urls), 0
        self._session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=tls or True))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._session.close()

    async def transact(self, operations: list[Json], conditions: Sequence[Json] = ()) -> Outcome:
        """Do all the operations at one revision if every condition holds. Reads are never stale."""
        reply = await self._call("kv/txn", {"compare": list(conditions), "success": operations})
        found = [
            [_item(pair) for pair in response.get("response_range", {}).get("kvs", [])]
            for response in reply.get("responses", [])
        ]
        return Outcome(reply.get("succeeded", False), int(reply["header"]["revision"]), found)

    async def compact(self, revision: int) -> None:
        await self._call("kv/compaction", {"revision": str(revision), "physical": True})

    async def grant(self, seconds: int) -> int:
        return int((await self._call("lease/grant", {"TTL": str(seconds)}))["ID"])

    async def renew(self, lease: int) -> bool:
        """Say whether the lease was still there to renew."""
        return int((await self._call("lease/keepalive", {"ID": str(lease)})).get("TTL", 0)) > 0

    async def revoke(self, lease: int) -> None:
        await self._call("lease/revoke", {"ID": str(lease)})

    async def _call(self, method: str, request: Json) -> Json:
        failures, first = {}, self._preferred
        for step in range(len(self._urls)):
            member = (first + step) % len(self._urls)
            try:
                reply = await self._ask(self._urls[member], method, request)
            except EtcdUnavailable as error:
                failures[self._urls[member]] = error
            else:
                self._preferred = member
                return reply
        causes = "; ".join(f"{url}: {_explained(str(failures[url]))}" for url in self._urls)
        raise EtcdUnavailable(f"cannot use etcd: {causes}")

    async def _ask(self, url: str, method: str, request: Json) -> Json:
        try:
            async with (
                asyncio.timeout(ANSWER_SECONDS),
                self._session.post(f"{url}/v3/{method}", json=request, allow_redirects=False) as r,
            ):
                return _read(r.status, await r.read())
        except TimeoutError:
            raise EtcdUnavailable(f"no answer in {ANSWER_SECONDS:g} seconds") from None
        except (aiohttp.ClientError, OSError) as error:
            raise EtcdUnavailable(cause_of(getattr(error, "os_error", error))) from None


def _read(status: int, data: bytes) -> Json:
    try:
        reply = json.loads(data)
        # A streamed call wraps its reply.
        answer: Json = reply.get("result", reply)
        if status == 200 and "header" in answer:
            return answer
        error = reply["error"] if isinstance(reply.get("error"), dict) else reply
        cause = error["message"]
    except (ValueError, TypeError, AttributeError, KeyError):
        cause = f"its answer (HTTP {status}) is not from etcd's JSON gateway"
    raise EtcdUnavailable(" ".join(str(cause).split())[:200])


def _item(pair: Json) -> Item:
    return Item(
        b64decode(pair.get("value", "")), int(pair["mod_revision"]), int(pair.get("lease", 0))
    )


def _explained(symptom: str) -> str:
    for pattern, cause in _CAUSES.items():
        if re.search(pattern, symptom):
            # A gateway's words differ at each attempt, and only a change should be logged.
            return f"{symptom.split(': desc')[0]} ({cause})"
    return symptom

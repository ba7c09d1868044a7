"""From an accepted socket to a session: the limits on callers, the routes, and the login."""

import asyncio
import json
import logging
import secrets
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from http import HTTPStatus

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from websockets.http11 import Request

from mano.channel.binary import Malformed
from mano.channel.fields import parse_app_id
from mano.channel.frames import Challenge, Login, decode_frame, encode_frame
from mano.channel.signatures import verify
from mano.channel.statements import CHALLENGE_BYTES, login_digest
from mano.relay import metrics
from mano.relay.callers import Caller, Callers
from mano.relay.commits import Commits
from mano.relay.limits import Limits
from mano.relay.link import Link
from mano.relay.rooms import Rooms
from mano.relay.session import Session
from mano.relay.store import RelayStore
from mano.rules.errors import ManoError
from mano.service.alerts.supervisor import Supervisor
from mano.service.runtime.logins import BadLogin, OwnNames

APPS_PATH = "/v1/apps/"
SPARE_CONNECTIONS = 32
"""So many past a limit are told why they are refused. Any more are cut off without a word."""
STOP_SECONDS = 1

log = logging.getLogger(__name__)


@dataclass
class Door:
    rooms: Rooms
    store: RelayStore
    commits: Commits
    tasks: Supervisor
    callers: Callers
    names: OwnNames
    limits: Limits
    _visits: dict[Link, asyncio.Task[None]] = field(default_factory=dict)

    def new_link(self) -> Link:
        return Link(self.limits, self._greet)

    async def close(self) -> None:
        for link in self._visits:
            link.close()
        if self._visits:
            await asyncio.wait(self._visits.values(), timeout=STOP_SECONDS)
        for visit in self._visits.values():
            visit.cancel()
        await asyncio.gather(*self._visits.values(), return_exceptions=True)

    def _greet(self, link: Link) -> None:
        self._visits[link] = asyncio.create_task(self._visit(link))

    async def _visit(self, link: Link) -> None:
        caller = self.callers.at(link.host)
        try:
            with metrics.CONNECTIONS.track_inprogress(), _counted(caller):
                if self._crowding(caller, SPARE_CONNECTIONS):
                    metrics.REFUSALS.labels("too_many_connections").inc()
                    return
                if request := await link.request():
                    await self._route(link, request, caller)
                await asyncio.shield(link.closed)
        except Exception:
            log.exception("a connection failed")
        finally:
            link.abort()
            del self._visits[link]

    def _crowding(self, caller: Caller | None, spare: int = 0) -> str | None:
        if caller is not None and caller.connections > self.limits.address_connections + spare:
            return f"an address has at most {self.limits.address_connections} connections"
        if len(self._visits) > self.limits.connections + spare:
            return "the relay has all the connections that it can hold"
        return None

    async def _route(self, link: Link, request: Request, caller: Caller | None) -> None:
        path = request.path.partition("?")[0]
        if path.startswith(APPS_PATH):
            link.accept(request)
            forwarded_for = [] if caller else request.headers.get_all("X-Forwarded-For")
            proxied = self.callers.behind_proxy(forwarded_for)
            try:
                with _counted(proxied):
                    app_id = parse_app_id(path.removeprefix(APPS_PATH))
                    await self._admit(link, app_id, caller or proxied)
            except ManoError as error:
                link.refuse(error)
        elif path == "/metrics":
            link.respond(HTTPStatus.OK, generate_latest().decode(), CONTENT_TYPE_LATEST)
        elif path == "/health":
            self._tell_health(link)
        else:
            text = f"not found: this is a mano relay, with websockets at {APPS_PATH}ID"
            _refuse_request(link, HTTPStatus.NOT_FOUND, "not_found", text)

    def _tell_health(self, link: Link) -> None:
        if self.store.failure is not None:
            text = f"the last write failed: {self.store.failure}"
            _refuse_request(link, HTTPStatus.SERVICE_UNAVAILABLE, "storage", text)
        elif alerts := self.tasks.alerts():
            _refuse_request(link, HTTPStatus.SERVICE_UNAVAILABLE, alerts[0].kind, alerts[0].message)
        else:
            link.respond(HTTPStatus.OK, json.dumps({"status": "ok"}), "application/json")

    async def _admit(self, link: Link, app_id: int, caller: Caller | None) -> None:
        if crowding := self._crowding(caller):
            raise ManoError(crowding, "too_many_connections")
        if caller is not None and not caller.logins.spend():
            raise ManoError("this address has logged in too often: wait a while", "too_fast")
        nonce = secrets.token_bytes(CHALLENGE_BYTES)
        link.send(encode_frame(Challenge(nonce)))
        if (message := await link.receive()) is None:
            return
        if not isinstance(login := decode_frame(message), Login):
            raise Malformed("the first frame must be a Login")
        self.names.check(login.server, caller_is_local=caller is None)
        _check_signature(login, await self.rooms.genesis_hash(caller), app_id, nonce)
        room = await self.rooms.open(app_id, caller)
        seat = room.seat_of(login.account)
        metrics.LOGINS.inc()
        await Session(link, room, seat, self.store, self.commits, self.limits).run(login.since)


def _check_signature(login: Login, genesis_hash: bytes, app_id: int, nonce: bytes) -> None:
    digest = login_digest("relay", login.server, genesis_hash, app_id, nonce)
    if not verify(login.account, digest, login.signature):
        chain = genesis_hash.hex()[:16]
        raise BadLogin(f"the login's signature is wrong, or is not for this relay's chain, {chain}")


def _counted(caller: Caller | None) -> AbstractContextManager[None]:
    return nullcontext() if caller is None else caller.connected()


def _refuse_request(link: Link, status: HTTPStatus, reason: str, text: str) -> None:
    body = {"success": False, "error": text, "code": status, "reason": reason}
    link.respond(status, json.dumps(body), "application/json")

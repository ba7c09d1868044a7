"""A wallet's calls to a tower."""

from mano.channel.receipts import Receipt, receipts_from_json
from mano.channel.replies import Refused
from mano.channel.signatures import Signer
from mano.channel.statements import (
    CHALLENGE_BYTES,
    login_digest,
    resignation_digest,
    topic_digest,
)
from mano.channel.topics import MOST_CHANGES
from mano.channel.transactions import Transaction
from mano.channel.urls import parse_url, server_name
from mano.rules.errors import ManoError
from mano.service.chain.client import JsonClient


class TowerClient(JsonClient):
    role = "tower"
    prefix = "/v1"
    max_reply_bytes = 1024 * 1024
    """Twice the longest game. A tower is not trusted, and parsing holds every seat up."""

    async def check(self) -> None:
        """Raise unless a tower answers at this URL."""
        try:
            await self._challenge()
        except Refused:
            raise ManoError(f"the server at {self.url} is not a tower", "not_a_tower") from None

    async def _challenge(self) -> bytes:
        with self._reading():
            return (await self.call("/challenge")).hex("challenge", CHALLENGE_BYTES)

    async def hand_over(self, settlement: Transaction) -> int:
        """Give the tower a signed SettleApp, and learn the length that it now has on disk."""
        with self._reading():
            return (await self.call("/settlements", settlement.to_payload())).integer("final_seq")

    async def resign(self, signer: Signer, genesis_hash: bytes, app_id: int) -> None:
        """Have the tower file nothing more for this seat. An older tower has no such route."""
        signature = signer.sign(resignation_digest(genesis_hash, app_id))
        body = {"account": str(signer.account), "signature": signature.hex()}
        await self._find(f"/apps/{app_id}/resignation", body)

    async def ntfy(self) -> str | None:
        """The server on which the tower publishes to topics, if it has one."""
        if (reply := await self._find("/ntfy")) is None:
            return None
        with self._reading():
            return reply.optional("server", lambda name: parse_url(reply.text(name)))

    async def give_topic(
        self, signer: Signer, genesis_hash: bytes, app_id: int, topic: str
    ) -> None:
        """The wallet keeps no count of its changes, and the tower's first answer gives it."""
        name, serial = server_name(self.url), 1
        for _ in range(2):
            signature = signer.sign(topic_digest(name, genesis_hash, app_id, serial, topic))
            signed = {"server": name, "serial": serial, "topic": topic}
            body = {"account": str(signer.account), **signed, "signature": signature.hex()}
            if (reply := await self._find(f"/apps/{app_id}/topic", body)) is None:
                raise ManoError("the tower is too old to take a topic", "no_ntfy")
            with self._reading():
                if reply.boolean("kept"):
                    return
                serial = reply.integer("serial", 0, MOST_CHANGES + 1) + 1
        raise ManoError("the tower did not keep the topic", "not_kept")

    async def receipts(
        self, signer: Signer, genesis_hash: bytes, app_id: int
    ) -> tuple[Receipt, ...]:
        """Get back what the tower keeps for this seat."""
        challenge = await self._challenge()
        name = server_name(self.url)
        login = {
            "account": str(signer.account),
            "server": name,
            "challenge": challenge.hex(),
            "signature": signer.sign(
                login_digest("tower", name, genesis_hash, app_id, challenge)
            ).hex(),
        }
        return receipts_from_json(await self.call(f"/apps/{app_id}/receipts", login))

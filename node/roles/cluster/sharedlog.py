"""The producers' block log in etcd.

Under `mano/GENESIS/`:

    head            the last block, and how far back the log reaches
    log/HEIGHT/N    part N of a block
    active          the URL of the producer whose turn it is, under its lease
    protocol/N      there once a producer has been upgraded to version N
    members/LEASE   the URL of each producer that is running

A lease only says who should try. What prevents a fork is that every write to the log is conditional
on `head` and `active` being as the writer last read them.
"""

import json
import logging
from dataclasses import dataclass, replace
from typing import Self

from mano.channel.binary import Reader, u16, u32
from mano.channel.blocks import Block
from mano.channel.shapes import Document, Hash, JsonForm, Whole, parse_json
from mano.channel.versions import read_protocol
from mano.node.chain.tip import Tip
from mano.node.roles.cluster.etcd import Etcd, EtcdUnavailable, Item, delete, get, put, unchanged
from mano.rules.errors import ManoError

FORMAT = "mano-log/1"
PART_BYTES = 512 * 1024
"""A third of the largest request that etcd takes by default."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Span:
    """The log holds the span being filled and the one before it. Either limit ends a span."""

    blocks: int = 256
    size: int = 16 * 1024 * 1024


@dataclass(frozen=True)
class Head(JsonForm):
    height: Whole
    hash: Hash
    oldest: Whole
    """The first height that the log holds."""
    span_start: Whole
    span_size: Whole = 0

    @classmethod
    def at(cls, tip: Tip) -> Self:
        return cls(tip.height, tip.hash, tip.height + 1, tip.height + 1)

    def after(self, block: Block, size: int, span: Span) -> Self:
        head = self
        if block.height - self.span_start >= span.blocks or self.span_size >= span.size:
            head = replace(self, oldest=self.span_start, span_start=block.height, span_size=0)
        return replace(head, height=block.height, hash=block.hash, span_size=head.span_size + size)

    def encode(self) -> bytes:
        return json.dumps({"format": FORMAT, **self.to_json()}).encode()

    @classmethod
    def decode(cls, data: bytes) -> Self:
        what = "the head of the log in etcd"
        given = parse_json(data, what)
        if Document.from_json(given, what).format != FORMAT:
            message = f"the log in etcd is not in format {FORMAT}: upgrade mano"
            raise ManoError(message, "newer_format")
        return cls.from_json(given, what)


@dataclass(frozen=True)
class View:
    """The cluster at one revision."""

    head: Head | None
    head_revision: int
    active: Item | None
    members: list[str]
    protocol: int
    """The latest version that any producer has been upgraded to."""


class SharedLog:
    def __init__(self, etcd: Etcd, genesis_hash: bytes, span: Span = Span()) -> None:
        self.etcd, self._span = etcd, span
        self._root = f"mano/{genesis_hash.hex()}"
        self._head, self._active = f"{self._root}/head", f"{self._root}/active"

    async def view(self) -> View:
        folders = (f"{self._root}/{name}" for name in ("members", "protocol"))
        reads = [get(self._head), get(self._active), *(get(f"{f}/", f"{f}0") for f in folders)]
        heads, actives, running, upgrades = (await self.etcd.transact(reads)).found
        return View(
            Head.decode(heads[0].value) if heads else None,
            heads[0].revision if heads else 0,
            actives[0] if actives else None,
            [member.value.decode(errors="replace") for member in running],
            max(
                (read_protocol(Reader(one.value, "the log in etcd")) for one in upgrades), default=1
            ),
        )

    async def begin(self, tip: Tip) -> None:
        """Start the log after this block, unless it has been started."""
        head = put(self._head, Head.at(tip).encode())
        await self.etcd.transact([head], [unchanged(self._head, 0)])

    async def upgrade(self, protocol: int) -> None:
        await self.etcd.transact([put(f"{self._root}/protocol/{protocol}", u32(protocol))])

    async def enrol(self, url: str, lease: int) -> None:
        await self.etcd.transact([put(f"{self._root}/members/{lease:x}", url.encode(), lease)])

    async def take_turn(self, url: str, lease: int) -> bool:
        """Become the active producer unless there is one, and say which."""
        claim = put(self._active, url.encode(), lease)
        return (await self.etcd.transact([claim], [unchanged(self._active, 0)])).succeeded

    async def append(self, view: View, block: Block) -> bool:
        """Add the block after the view's head, and say whether this call is known to have done so.

        Part 0 is written last, with the head. It counts the parts and holds the signature, so what
        a failed append leaves behind is neither read nor a signed block. Until the view changes,
        call again only with the same block: a part of this one may still be on its way.
        """
        assert view.head is not None and view.active is not None
        fence = [
            unchanged(self._head, view.head_revision),
            unchanged(self._active, view.active.revision),
        ]
        data = block.encode()
        first, *others = (data[at : at + PART_BYTES] for at in range(0, len(data), PART_BYTES))
        for number, part in enumerate(others, 1):
            staged = await self.etcd.transact([put(self._part(block.height, number), part)], fence)
            if not staged.succeeded:
                return False
        head = view.head.after(block, len(data), self._span)
        writes = [
            put(self._part(block.height, 0), u16(len(others)) + first),
            put(self._head, head.encode()),
        ]
        if trims := head.oldest > view.head.oldest:
            writes.append(delete(self._part(0, 0), self._part(head.oldest, 0)))
        outcome = await self.etcd.transact(writes, fence)
        if outcome.succeeded and trims:
            await self._compact(outcome.revision)
        return outcome.succeeded

    async def read(self, height: int) -> bytes | None:
        """A block at or below the head, or None if the log no longer holds it."""
        first = await self._read_part(height, 0)
        if first is None:
            return None
        reader = Reader(first, f"block {height} in etcd")
        count, parts = reader.u16(), [reader.rest()]
        for number in range(1, count + 1):
            if (part := await self._read_part(height, number)) is None:
                return None
            parts.append(part)
        return b"".join(parts)

    async def _read_part(self, height: int, number: int) -> bytes | None:
        [found] = (await self.etcd.transact([get(self._part(height, number))])).found
        return found[0].value if found else None

    async def _compact(self, revision: int) -> None:
        """Deleted keys count against the quota until their history is discarded."""
        try:
            await self.etcd.compact(revision)
        except EtcdUnavailable as error:
            log.warning("compaction is left to the next trim: %s", error)

    def _part(self, height: int, number: int) -> str:
        return f"{self._root}/log/{height:020}/{number:03}"

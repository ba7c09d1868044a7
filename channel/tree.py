"""The state's Merkle tree, which is the sparse one of ICS-23's `SmtSpec`, and proofs from it.

A key lies at the path SHA-256(key). A lone leaf stands for its whole subtree.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from operator import itemgetter
from typing import Annotated, NamedTuple

from msgspec import Meta

from mano.channel.shapes import Hash, Hex, Shape

EMPTY = bytes(32)
DEPTH = 256


def path_of(key: bytes) -> bytes:
    return sha256(key).digest()


class Proof(Shape):
    """That a key has a value, or with None that it has none."""

    key: Hex
    value: Hex | None
    siblings: Annotated[tuple[Hash, ...], Meta(max_length=DEPTH)]
    """From the root down."""
    other_leaf: tuple[Hash, Hash] | None = None
    """The path and the value's hash of the leaf that lies where an absent key would."""

    def leads_to(self, root: bytes) -> bool:
        path = path_of(self.key)
        if self.value is not None:
            reached = _leaf_hash(path, sha256(self.value).digest())
        elif self.other_leaf is None:
            reached = EMPTY
        elif self.other_leaf[0] != path:
            reached = _leaf_hash(*self.other_leaf)
        else:
            return False
        turns = int.from_bytes(path) >> (DEPTH - len(self.siblings))
        for sibling in reversed(self.siblings):
            reached = _fork_hash(sibling, reached) if turns & 1 else _fork_hash(reached, sibling)
            turns >>= 1
        return reached == root


class Leaf(NamedTuple):
    hash: bytes
    row: int
    """Where a store keeps it, or 0."""
    key: bytes
    value: bytes


class Fork(NamedTuple):
    hash: bytes
    row: int
    left: "Subtree"
    right: "Subtree"


class Unread(NamedTuple):
    """A subtree that is still in its store, or with no row the empty one."""

    hash: bytes
    row: int


Subtree = Leaf | Fork | Unread
NOTHING = Unread(EMPTY, 0)
_Change = tuple[int, Leaf | None]


def _no_store(subtree: Unread) -> Leaf | Fork:
    raise LookupError(f"row {subtree.row} is in no store")


@dataclass(frozen=True, slots=True)
class Tree:
    """It never changes. An updated one shares all that the update left alone."""

    root: Subtree = NOTHING
    read: Callable[[Unread], Leaf | Fork] = field(default=_no_store, compare=False)

    def get(self, key: bytes) -> bytes | None:
        end = self._descend(key, [])
        return end.value if end and end.key == key else None

    def prove(self, key: bytes) -> Proof:
        end = self._descend(key, siblings := list[bytes]())
        if end is None or end.key == key:
            return Proof(key, end.value if end else None, tuple(siblings))
        return Proof(key, None, tuple(siblings), (path_of(end.key), sha256(end.value).digest()))

    def nodes(self) -> Iterator[Leaf | Fork]:
        ahead = [self.root]
        while ahead:
            if node := self._open(ahead.pop()):
                yield node
                ahead += (node.right, node.left) if isinstance(node, Fork) else ()

    def updated(self, values: Mapping[bytes, bytes | None], replaced: list[int]) -> "Tree":
        """None removes a key. The rows that the new tree no longer needs are added to the list."""
        changes = [
            (int.from_bytes(path_of(key)), None if value is None else leaf(key, value))
            for key, value in values.items()
        ]
        changes.sort(key=itemgetter(0))
        return Tree(self._update(self.root, changes, DEPTH - 1, replaced), self.read)

    def _open(self, subtree: Subtree) -> Leaf | Fork | None:
        if isinstance(subtree, Unread):
            return self.read(subtree) if subtree.row else None
        return subtree

    def _descend(self, key: bytes, siblings: list[bytes]) -> Leaf | None:
        path, node = int.from_bytes(path_of(key)), self._open(self.root)
        while isinstance(node, Fork):
            goes_right = path >> (DEPTH - 1 - len(siblings)) & 1
            siblings.append(node.left.hash if goes_right else node.right.hash)
            node = self._open(node.right if goes_right else node.left)
        return node

    def _update(
        self, subtree: Subtree, changes: Sequence[_Change], bit: int, replaced: list[int]
    ) -> Subtree:
        """The changes are in order, and agree in every bit of their paths above `bit`."""
        if not changes:
            return subtree
        node = self._open(subtree)
        if isinstance(node, Fork):
            replaced += [node.row] * bool(node.row)
            middle = _first_to_the_right(changes, bit)
            left = self._update(node.left, changes[:middle], bit - 1, replaced)
            right = self._update(node.right, changes[middle:], bit - 1, replaced)
            if NOTHING in (left, right):
                only = self._open(right if left == NOTHING else left)
                if not isinstance(only, Fork):
                    return only or NOTHING
            return fork(left, right)
        leaves = dict(changes)
        if node and leaves.setdefault(int.from_bytes(path_of(node.key)), node) is not node:
            replaced += [node.row] * bool(node.row)
        return _built(sorted((path, new) for path, new in leaves.items() if new), bit)


def leaf(key: bytes, value: bytes) -> Leaf:
    return Leaf(_leaf_hash(path_of(key), sha256(value).digest()), 0, key, value)


def fork(left: Subtree, right: Subtree) -> Fork:
    return Fork(_fork_hash(left.hash, right.hash), 0, left, right)


def _built(leaves: Sequence[tuple[int, Leaf]], bit: int) -> Subtree:
    if len(leaves) < 2:
        return leaves[0][1] if leaves else NOTHING
    middle = _first_to_the_right(leaves, bit)
    return fork(_built(leaves[:middle], bit - 1), _built(leaves[middle:], bit - 1))


def _first_to_the_right(changes: Sequence[_Change], bit: int) -> int:
    return bisect_left(changes, (changes[0][0] >> bit | 1) << bit, key=itemgetter(0))


def _leaf_hash(path: bytes, value_hash: bytes) -> bytes:
    return sha256(b"\0" + path + value_hash).digest()


def _fork_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()

"""The state's root: a tree from version 3 on, and before that a running hash of what changed.

A node keeps the tree under every version, so that clients read all chains in one way.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

from mano.channel import state
from mano.channel.accounts import Account
from mano.channel.appbytes import decode_app, encode_app
from mano.channel.apps import App
from mano.channel.binary import Reader, i64, sha3, u32, u64
from mano.channel.state import AccountState
from mano.channel.tree import Leaf, Tree
from mano.node.ledger.state import Ledger


def running_root(previous: bytes, changes: Ledger, before: Ledger) -> bytes:
    """Hash the root with the entries in which `changes`, a fork of `before`, differs from it."""
    entries = [b"a" + encode_app(app, changes.protocol) for app in changes.apps.values()]
    entries += [
        b"b" + account.encode() + u64(units)
        for account, units in changes.balances.items()
        if units != before.holding(account)
    ]
    if changes.pool != before.pool:
        entries.append(b"p" + u64(changes.pool))
    return sha3(previous, *sorted(entries))


@dataclass(frozen=True, slots=True)
class StateTree:
    tree: Tree
    changes: bytes
    """As a header has it."""
    step: bytes | None = None
    """The one that led here, if it is at hand."""
    replaced: tuple[int, ...] = ()
    """The stored rows that this step left behind."""

    @property
    def root(self) -> bytes:
        return self.tree.root.hash

    @classmethod
    def of(cls, whole: Ledger) -> Self:
        """Built anew, so that no step leads to it."""
        tree = Tree().updated(_Changes(Tree(), whole).since(Ledger(whole.producer, 0)), [])
        return cls(tree, tree.root.hash)

    def after(self, changes: Ledger, before: Ledger) -> "StateTree":
        """`changes` is a fork of `before`. A block that changes nothing is no step."""
        if not (values := _Changes(self.tree, changes).since(before)):
            return self
        tree = self.tree.updated(values, replaced := list[int]())
        step = state.step(self.changes, tree.root.hash, values)
        return StateTree(tree, sha3(step), step, tuple(replaced))

    def built_anew(self, ledger: Ledger) -> Self:
        """For the upgrade. The order of an account's list rests on a past that not all have."""
        nodes = list(self.tree.nodes())
        whole = replace(ledger.fork(), base=None)
        for _, _, key, value in (node for node in nodes if isinstance(node, Leaf)):
            if key.startswith(state.APP):
                whole.apps[state.id_in(key)] = decode_app(value)
            elif key.startswith(state.ACCOUNT):
                whole.balances[Account.decode(key[1:])] = AccountState.decode(value).balance
        return replace(self.of(whole), replaced=tuple(node.row for node in nodes if node.row))


class _Changes:
    """The keys that a ledger's fork changes, with their new values."""

    def __init__(self, tree: Tree, ledger: Ledger) -> None:
        self._found, self._ledger = cache(tree.get), ledger
        self._values: dict[bytes, bytes | None] = {}
        self._games: dict[Account, int] = {}

    def since(self, before: Ledger) -> dict[bytes, bytes | None]:
        ledger = self._ledger
        for _, app in sorted(ledger.apps.items()):
            self._values[state.app_key(app.id)] = encode_app(app)
            self._relist(app)
        for account in {**ledger.balances, **self._games}:
            held = AccountState(ledger.balance(account), self._games_of(account))
            self._values[state.account_key(account)] = held.encode()
        if ledger.pool != before.pool:
            self._values[state.POOL] = u64(ledger.pool)
        if ledger.validators != before.validators:
            self._values[state.VALIDATORS] = ledger.validators.encode()
        return {key: new for key, new in self._values.items() if new != self._found(key)}

    def _get(self, key: bytes) -> bytes | None:
        return self._values[key] if key in self._values else self._found(key)

    def _games_of(self, account: Account) -> int:
        if account in self._games:
            return self._games[account]
        return AccountState.decode(self._get(state.account_key(account))).games

    def _places(self, app_id: int) -> list[int]:
        """Where each of its players' lists has it."""
        reader = Reader(self._get(state.PLACES + i64(app_id)) or b"", "an app's places")
        return [reader.u32() for _ in range(reader.remaining // 4)]

    def _set_places(self, app_id: int, places: Iterable[int]) -> None:
        self._values[state.PLACES + i64(app_id)] = b"".join(map(u32, places)) or None

    def _relist(self, app: App) -> None:
        places = self._places(app.id)
        if app.ended:
            for player, place in zip(app.players, places, strict=False):
                self._unlist(player, place)
            self._set_places(app.id, ())
            return
        for player in app.players[len(places) :]:
            places.append(last := self._games_of(player))
            self._games[player] = last + 1
            self._values[state.place_key(player, last)] = i64(app.id)
            self._set_places(app.id, places)

    def _unlist(self, player: Account, place: int) -> None:
        """The last of the list takes its place, so that a long list costs no more than a short."""
        self._games[player] = last = self._games_of(player) - 1
        moved = self._get(state.place_key(player, last))
        self._values[state.place_key(player, last)] = None
        if moved and place != last:
            self._values[state.place_key(player, place)] = moved
            other = self._ledger.known_app(state.id_in(moved))
            places = self._places(other.id)
            places[other.players.index(player)] = place
            self._set_places(other.id, places)

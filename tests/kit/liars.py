"""The ways in which a node may be bad, as keywords for `Bent`."""

from dataclasses import replace

from msgspec import structs

from mano.channel.appbytes import decode_app, encode_app
from mano.channel.apps import Status
from mano.channel.proofs import Reading
from mano.channel.replies import Unreachable
from mano.channel.state import APP
from mano.channel.tree import Tree
from tests.kit.bent import HANGS
from tests.node.kit import STRANGER

DOWN = Unreachable("down", "node_unreachable")


def _false_value(proof, edit):
    if not (proof.value and proof.key.startswith(APP)):
        return proof.value
    app = edit(decode_app(proof.value))
    return app and encode_app(app)


def false_values(edit):
    """Each app as `edit` makes it, under the true header and with the true siblings."""

    def bend(reading):
        false = (structs.replace(one, value=_false_value(one, edit)) for one in reading.proofs)
        return structs.replace(reading, proofs=tuple(false))

    return bend


def false_state(edit, **header):
    """With proofs that lead to a root of its own. Before version 3, nothing gives that away."""

    def bend(reading):
        tree = Tree().updated({one.key: _false_value(one, edit) for one in reading.proofs}, [])
        made = {"state_root": tree.root.hash, "changes": reading.header.changes[::-1]}
        proofs = tuple(tree.prove(one.key) for one in reading.proofs)
        return Reading(replace(reading.header, **made | header), (), proofs, reading.info)

    return bend


def over_http(bend):
    """As a `Censor`'s edit."""

    def edit(request, body):
        is_reading = request.path.endswith("/proofs") and "header" in body
        return bend(Reading.from_json(body, "a reading")).to_json() if is_reading else body

    return edit


def hidden(app):
    return replace(app, claim=None)


def later(app):
    return replace(app, claim=app.claim and replace(app.claim, challenge_deadline_height=10**6))


def altered(**fields):
    return lambda app: replace(hidden(app), **fields)


_EDITS = {
    "hides the claim": hidden,
    "hides the game": lambda app: None,
    "puts the deadline off": later,
    "says that the game has ended": altered(status=Status.FINISHED),
    "says that it has not begun": altered(opening_seat=None),
    "says that it is played on chain": altered(channel=False),
    "says that less is staked": altered(stake=1),
    "says that it is still an offer": lambda app: replace(app, status=Status.OPEN),
    "leaves the joiner out": lambda app: replace(hidden(app), players=app.players[:1]),
    "names another player": lambda app: replace(
        hidden(app), players=(app.players[0], STRANGER.account)
    ),
}
_LIES = {
    "is down": {"read": DOWN},
    "hangs": {"read": HANGS, "submit": HANGS},
    "swaps a value": {"read": false_values(hidden)},
    "is far ahead": {"read": false_state(hidden, height=10**9, ticks=10**9)},
    "stands still": {"read": false_state(hidden, height=0, ticks=0)},
    "was never upgraded": {"read": false_state(hidden, protocol=2)},
    "gives other receipts": {"receipts": lambda receipts: receipts[::-1]},
    "keeps the receipts": {"receipts": HANGS},
    **{name: {"read": false_state(edit)} for name, edit in _EDITS.items()},
}
LIES = {name: {"submit": lambda transaction: True, **bends} for name, bends in _LIES.items()}
"""Each of them also takes every transaction, and drops it."""

"""The ways in which one of two nodes may be bad, as keywords for `Bent`."""

from dataclasses import replace

from msgspec import structs

from mano.channel.apps import Status
from mano.channel.replies import Unreachable
from tests.kit.bent import HANGS
from tests.node.kit import STRANGER

DOWN = Unreachable("down", "node_unreachable")


def hidden(app):
    return app and replace(app, claim=None)


def later(app):
    claim = app and app.claim and replace(app.claim, challenge_deadline_height=10**6)
    return app and replace(app, claim=claim)


def altered(**fields):
    return {"app": lambda app: app and replace(hidden(app), **fields)}


_LIES = {
    "is down": {"info": DOWN},
    "hangs": {"info": HANGS, "submit": HANGS},
    "hides the claim": {"app": hidden},
    "hides the game": {"app": lambda app: None},
    "puts the deadline off": {"app": later},
    "is far ahead": {
        "app": hidden,
        "info": lambda info: structs.replace(info, height=info.height + 10**9),
    },
    "stands still": {"app": hidden, "info": lambda info: structs.replace(info, height=0)},
    "says that the game has ended": {**altered(status=Status.FINISHED), "receipts": lambda _: ()},
    "says that it has not begun": altered(opening_seat=None),
    "says that it is played on chain": {**altered(channel=False), "receipts": lambda _: ()},
    "says that nothing is staked": altered(stake=0),
    "says that less is staked": altered(stake=1),
    "says that it is still an offer": {"app": lambda app: app and replace(app, status=Status.OPEN)},
    "leaves the joiner out": {
        "app": lambda app: app and replace(hidden(app), players=app.players[:1])
    },
    "names another player": {
        "app": lambda app: app and replace(hidden(app), players=(app.players[0], STRANGER.account))
    },
}
LIES = {name: {"submit": lambda transaction: True, **bends} for name, bends in _LIES.items()}
"""Each of them also takes every transaction, and drops it."""

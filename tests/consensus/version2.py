"""The scenarios of version 2's fixtures. Each docstring becomes a fixture's `about`."""

from collections import deque
from dataclasses import replace

from mano.channel.apps import MAX_PACE, WINDOW
from mano.channel.blocks import Entry
from mano.channel.bodies import AppMove, ClaimAppTimeout, CreateApp, JoinApp, SendZBC
from mano.channel.pays import payouts
from mano.channel.replies import Effect
from mano.rules.registry import load_game
from tests.consensus.version1 import NOBODYS, on_chain, payments, settlements
from tests.node.kit import (
    AUTHORITY,
    CREATOR,
    DRAWN,
    FEE,
    FUNDS,
    JOINER,
    OPENER_WINS,
    SEATS,
    STAKE,
    STRANGER,
    close,
    key,
    offer,
    settlement,
)
from tests.node.roles.follow.forger import signed
from tests.rules.kit import Sitting, casino

TO_CREATOR, TO_JOINER, EVEN = (payouts(STAKE, seat) for seat in (0, 1, None))


def agreed(chain, app, agreeing, pays):
    return close(chain.genesis_hash, app, agreeing, pays)


def next_block(chain):
    return chain.runner.producer.fork().produce(AUTHORITY, 1000 * chain.timestamp, deque())


def upgrade(chain):
    """A chain of version 1 is upgraded with an offer open and two claims standing."""
    chain.send("Funds", CREATOR, SendZBC(STAKE), recipient=NOBODYS.account)
    disputed, left, conceded = chain.start(), chain.start(), chain.start()
    offered = chain.send("An offer", CREATOR, offer()).id
    chain.send("A stale claim", JOINER, settlement(disputed, OPENER_WINS[:2]))
    chain.send("A claim that will stand", JOINER, settlement(left, DRAWN[:3]))
    early = chain.sign(CREATOR, agreed(chain, conceded, JOINER, TO_CREATOR))
    chain.block("A close is in no block of version 1", (early, "unsupported_type"))
    holding = signed(next_block(chain), entries=(Entry(early, Effect.APPLIED),))
    chain.refused("Nor can such a block be read", "unsupported_type", replay=holding.encode().hex())
    chain.step("The producer is upgraded", upgrade=2)
    chain.block("The same close, in the first block of version 2", (early, None))
    older = signed(next_block(chain), protocol=1, timestamp=0)
    chain.refused("There is no way back", "older_protocol", replay=older.encode().hex())
    pay = {"recipient": JOINER.account, "fee": 0}
    chain.send("The all-zero Polkadot account", NOBODYS, SendZBC(1), "bad_signature", **pay)
    chain.send("The old offer is joined", JOINER, JoinApp(offered))
    chain.send("The old claim is overridden", CREATOR, settlement(disputed, OPENER_WINS))
    chain.wait("Both claims are paid", WINDOW + 1)


def closes(chain):
    """Closing by agreement."""
    early = chain.app(chain.send("An offer", CREATOR, offer()).id)
    chain.send("A close of it", CREATOR, agreed(chain, early, JOINER, TO_CREATOR), "not_active")
    moved, app = chain.start(channel=False), chain.start()
    good = agreed(chain, app, JOINER, TO_CREATOR)
    chain.send("Cut short", CREATOR, good, "malformed", body=good.encode()[:-1])
    for about, sender, body, reason in [
        ("From a new account", key("new"), good, "unknown_account"),
        ("No such app", CREATOR, replace(good, app_id=1), "unknown_app"),
        ("A game on chain", CREATOR, agreed(chain, moved, JOINER, TO_CREATOR), "not_channel"),
        ("From a stranger", STRANGER, good, "not_seated"),
        ("The pot to the other seat", JOINER, agreed(chain, app, CREATOR, TO_CREATOR), "wrong_pay"),
        ("The pot with no rake", CREATOR, replace(good, pays=(2 * STAKE, 0)), "wrong_pay"),
        ("A draw with no claim", CREATOR, agreed(chain, app, JOINER, EVEN), "wrong_pay"),
        ("One's own agreement", CREATOR, agreed(chain, app, CREATOR, TO_CREATOR), "bad_signature"),
        ("For another chain", CREATOR, close(bytes(32), app, JOINER, TO_CREATOR), "bad_signature"),
    ]:
        chain.send(about, sender, body, reason)
    chain.send("A resignation, with any date and no fee", CREATOR, good, timestamp=0, fee=-1)
    chain.send("Once more", CREATOR, good, "not_active")

    app = chain.start()
    chain.send("Another game's agreement", CREATOR, replace(good, app_id=app.id), "bad_signature")
    stalled = 1 - app.opening_seat
    chain.send("An unfinished claim", CREATOR, settlement(app, DRAWN[:1]))
    body = agreed(chain, app, SEATS[1 - stalled], payouts(STAKE, 1 - stalled))
    chain.send("Its pays, from the seat that they go against", SEATS[stalled], body, "wrong_pay")
    chain.send("A draw", CREATOR, settlement(app, DRAWN))
    chain.send(
        "Is closed, with a fee that none has", JOINER, agreed(chain, app, CREATOR, EVEN), fee=2**62
    )

    for about, against in ("The winner closes", False), ("The loser is conceded to", True):
        app = chain.start()
        seat = app.opening_seat ^ against
        filed = chain.sign(CREATOR, settlement(app, OPENER_WINS))
        closed = chain.sign(SEATS[seat], agreed(chain, app, SEATS[1 - seat], payouts(STAKE, seat)))
        chain.block(f"{about} in the claim's own block", (filed, None), (closed, None))

    app = chain.start(seats=(CREATOR, STRANGER))
    spare = chain.runner.producer.ledger.balance(STRANGER.account) - FEE
    chain.send("A seat spends all it has", STRANGER, SendZBC(spare), recipient=JOINER.account)
    chain.send("And can still close", STRANGER, agreed(chain, app, CREATOR, TO_JOINER))


def windows(chain):
    """Longer windows, in a channel and on chain."""
    for pace in 0, 1, MAX_PACE + 1:
        chain.send(f"A pace of {pace}", CREATOR, offer(pace=pace, stake=FUNDS), "bad_pace")
    chain.send("It is checked late", CREATOR, offer(pace=0, opponent=CREATOR.account), "own_app")
    for bare in False, True:
        body = offer(pace=MAX_PACE, opponent=JOINER.account, bare_opponent=bare)
        longest = chain.send("The longest, to one opponent", CREATOR, body).id
    usual = chain.send("The usual window", CREATOR, offer()).id
    chain.send("A stranger's join", STRANGER, JoinApp(longest), "not_invited")
    for app_id, pace in (longest, None), (longest, 2), (usual, 1), (usual, 2):
        chain.send(f"A join with the pace {pace}", JOINER, JoinApp(app_id, pace), "bad_pace")
    chain.send("With the offer's", JOINER, JoinApp(longest, MAX_PACE))
    app = chain.start(pace=2)
    chain.send("A claim", CREATOR, settlement(app, DRAWN[:1]))
    chain.wait("All but the last block of its window", 2 * WINDOW - 1)
    chain.send("An override in that one", JOINER, settlement(app, DRAWN[:2]))
    chain.wait("Its own window", 2 * WINDOW)
    chain.send("One block late", CREATOR, settlement(app, DRAWN), "not_active")
    app = chain.start(pace=2, channel=False)
    opener = SEATS[app.opening_seat]
    chain.send("A move on chain", opener, AppMove(app.id, b"\0"))
    chain.wait("Up to its deadline", 2 * WINDOW - 1)
    chain.send("A timeout in that block", opener, ClaimAppTimeout(app.id), "too_early")
    chain.send("And in the next", opener, ClaimAppTimeout(app.id))


def chips(chain):
    """Casino matches that are paid by their chips: after the window, by agreement and on chain."""
    game = casino("dice", rounds=3, ending="chips")
    no_round = CreateApp(game.app_type, STAKE, game.params[:-2] + bytes(2))
    chain.send("No first round", CREATOR, no_round, "bad_params")

    def begin(seed, **fields):
        app = chain.start(game, **fields)
        sitting = Sitting(game, seed, app.opening_seat).finish()
        return app, sitting.moves, app.price(sitting.position)

    app, moves, _ = begin(0, stake=STAKE + 7)
    chain.send("A whole match", CREATOR, settlement(app, moves))
    app, moves, _ = begin(1)
    chain.send("An abandoned one", CREATOR, settlement(app, moves[:-1]))
    chain.wait("Both are paid", WINDOW + 1)
    app, moves, pays = begin(2)
    assert 0 < min(pays) < STAKE
    loser = pays.index(min(pays))
    chain.send("A whole match", SEATS[loser], settlement(app, moves))
    chain.send("The loser closes it", SEATS[loser], agreed(chain, app, SEATS[1 - loser], pays))
    app, moves, _ = begin(3, channel=False)
    for seq, move in enumerate(moves):
        chain.send("A move", SEATS[(app.opening_seat + seq) % 2], AppMove(app.id, move))


def games(chain):
    """A whole game of each kind that version 2 brings, paid."""
    for app_type in 2, 4, 5, 7, 8, 202:
        chain.send("Params that it lacks", CREATOR, CreateApp(app_type, STAKE, b"\1"), "bad_params")
        app = chain.start(load_game(app_type, b""))
        sitting = Sitting(app.game, opening_seat=app.opening_seat)
        if app.game.name == "chess":
            sitting.type(*["e4", "e5", "Bc4 draw", "Nc6", "Qh5", "Nf6", "Qxf7#"])
        chain.send("Its receipts", CREATOR, settlement(app, sitting.finish().moves))
    chain.wait("All are paid", WINDOW + 1)


SCENARIOS = games, upgrade, closes, windows, chips, payments, settlements, on_chain

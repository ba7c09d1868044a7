"""The chain and the tower's store, as a day of such play would have left them."""

from contextlib import closing

from bench.load.plan import GAME, seats_of
from mano.channel.apps import OPENING_DELAY, WINDOW
from mano.channel.bodies import JoinApp
from mano.channel.replay import Transcript
from mano.service.runtime.database import connect
from mano.tower.deposits import body_of
from mano.tower.store import SCHEMA
from tests.node.kit import SEATS, TIC_TAC_TOE, offer
from tests.tower.kit import filing

PER_BLOCK = 5_000


def trusting_replay(terms, receipts):
    return Transcript.start(terms).extend(receipts, trusted=True).position


def start_games(chain, count):
    return _start(chain, GAME, [seats_of(number) for number in range(count)])


def leave_claims(chain, count):
    """Spread over a window, so that every block of the run pays some. Their games are short."""
    claims = [filing(chain, app, 5) for app in _start(chain, TIC_TAC_TOE, [SEATS] * count)]
    for block in range(WINDOW):
        chain.block(*claims[block::WINDOW])
    assert not chain.batch.dropped
    return claims


def _start(chain, game, pairs):
    offers = [chain.sign(creator, offer(game, 10_000)) for creator, _ in pairs]
    joins = [
        chain.sign(pair[1], JoinApp(made.id)) for pair, made in zip(pairs, offers, strict=True)
    ]
    transactions = offers + joins
    for start in range(0, len(transactions), PER_BLOCK):
        chain.block(*transactions[start : start + PER_BLOCK])
    chain.mine(OPENING_DELAY)
    return [chain.app(made.id) for made in offers]


def fill_tower(folder, deposits):
    folder.mkdir()
    with closing(connect(folder / "tower.db", SCHEMA)) as database, database:
        database.execute("BEGIN")
        for kept in deposits:
            body = body_of(kept)
            row = body.app_id, kept.sender.encode(), body.final_seq, kept.encode()
            database.execute("INSERT INTO settlements VALUES (?, ?, ?, 0, ?)", row)

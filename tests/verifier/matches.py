"""Signed matches between two bots, as game files."""

from functools import cache

from mano.channel.bodies import CreateApp, JoinApp
from mano.channel.gamefile import GameFile
from mano.channel.replay import Terms, Transcript
from mano.channel.signatures import Signer
from mano.channel.stakes import Stakes
from mano.channel.transactions import sign_transaction
from tests.rules.kit import Sitting, casino

SIGNERS = (Signer(b"0" * 32), Signer(b"1" * 32))
GENESIS_HASH, STAKE = b"g" * 32, 100_000_000


def signed(sitting, channel=True):
    game, players = sitting.game, tuple(signer.account for signer in SIGNERS)
    body = CreateApp(game.app_type, STAKE, game.params, None, channel)
    offer = sign_transaction(SIGNERS[0], GENESIS_HASH, body, fee=1, timestamp=0)
    join = sign_transaction(SIGNERS[1], GENESIS_HASH, JoinApp(offer.id), fee=1, timestamp=0)
    terms = Terms(offer.id, game, players, sitting.positions[0].turn)
    transcript = Transcript.start(terms)
    for move in sitting.moves:
        transcript = transcript.sign(move, SIGNERS[transcript.position.turn])
    return GameFile(
        GENESIS_HASH, terms.app_id, transcript.receipts, terms, stakes=Stakes(offer, join)
    )


@cache
def match(table="blackjack", rounds=2):
    return signed(Sitting(casino(table, rounds=rounds), opening_seat=1).finish())


def with_client_text(sitting, text):
    """Play to the end, with this text at the start of every client seed."""
    return signed(
        sitting.finish(lambda one: one.game.bot_move(one.position, one.secrets(client_text=text)))
    )

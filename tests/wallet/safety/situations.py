"""Situations for `decide`, written as moves. I am seat 0, and I open unless a test says not."""

from dataclasses import replace

from mano.channel.apps import WINDOW, App, Claim, Status
from mano.channel.pays import price
from mano.channel.replay import Terms, Transcript
from mano.channel.signatures import Signer
from mano.rules.boards.tic_tac_toe import TicTacToe
from mano.rules.casino.match import Casino
from mano.rules.game import Secrets
from mano.wallet.safety.decide import decide
from mano.wallet.safety.situation import Doubt, Situation

ME, THEM = 0, 1
SIGNERS = Signer(bytes(32)), Signer(b"\1" * 32)
PLAYERS = SIGNERS[0].account, SIGNERS[1].account
SECRETS = Secrets(b"mine" * 8, bytes(32)), Secrets(b"them" * 8, bytes(32))
FEE, STAKE = 10, 1_000
DEADLINE = 1_000
TIC_TAC_TOE = TicTacToe()

OPENER_WINS = "a1 a2 b1 b2 c1"
OPENER_LOSES = "a1 a2 b1 b2 a3 c2"
DRAWN = "a1 b1 c1 b2 a2 c2 b3 a3 c3"


def played(moves="", opener=ME, game=TIC_TAC_TOE):
    start = Transcript.start(Terms(7, game, PLAYERS, opener))
    return then(start, *moves.split())


def then(transcript, *typed):
    for text in typed:
        turn = transcript.position.turn
        move = transcript.terms.game.parse_move(transcript.position, text, SECRETS[turn])
        transcript = transcript.sign(move, SIGNERS[turn])
    return transcript


def casino(table, **options):
    return Casino.from_options({"table": table} | {k: str(v) for k, v in options.items()})


def cell(name):
    return TIC_TAC_TOE.read(name)


def app_of(transcript, **changes):
    game, opener = transcript.terms.game, transcript.terms.opening_seat
    app = App(
        7, game.app_type, game.params, True, STAKE, PLAYERS, 0, None, Status.ACTIVE, 1, opener
    )
    return replace(app, **changes)


def claim_of(transcript):
    end = transcript.position
    pays = price(transcript.terms.game, STAKE, end)
    return Claim(
        PLAYERS[THEM], transcript.seq, end.outcome, end.winner_seat, end.turn, DEADLINE, pays
    )


def situation(transcript, claimed=None, left=WINDOW, app=None, **facts):
    """Holding `transcript`, while `claimed` stands with `left` blocks to run."""
    app = app or app_of(transcript, claim=claimed and claim_of(claimed))
    replies = (False,) * (facts.get("doubt") is Doubt.RESTORED)
    facts = {"balance": 100 * FEE, "secrets": SECRETS[ME], "replies": replies} | facts
    return Situation(
        app, ME, DEADLINE - left, fee=FEE, transcript=transcript, claimed=claimed, **facts
    )


def decided(*held, **facts):
    return decide(situation(*held, **facts))


def decided_on_chain(transcript, left=WINDOW, **facts):
    app = app_of(transcript, channel=False, seq=transcript.seq, deadline_height=DEADLINE)
    return decided(transcript.prefix(0), transcript, left, app, **facts)

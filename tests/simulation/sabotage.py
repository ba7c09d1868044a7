"""Ways to switch a rule off, to show that the checks notice. The product has no such switch."""

from contextlib import ExitStack, contextmanager
from dataclasses import replace
from unittest import mock

from mano.channel.apps import paid_seat
from mano.rules.game import Outcome
from mano.tower.guard import Guard, Standing
from mano.wallet.play import journal, seat
from mano.wallet.safety import closing, decide, drafts, forks, leaving
from mano.wallet.safety.situation import Doubt
from mano.wallet.store.database import Store
from tests.simulation import wallet
from tests.simulation.disk import Disk

_hold, _finish, _unasked_move = decide._hold, decide._finish, decide._unasked_move


def _hold_whatever_was_signed(now, chain, left):
    return _hold(replace(now, signed_seq=0), chain, left)


def _take_any_fork(mine, offered, seat):
    return mine if forks.shared_length(mine, offered) == offered.seq else offered


def _file_up_to_my_last_move(now, chain):
    if now.app.claim is None and now.app.channel and chain.position.winner_seat == 1 - now.seat:
        return chain.prefix(chain.seq - 1)
    return _finish(now, chain)


async def _nothing(*_):
    pass


async def _leave_untended(*_):
    return Standing()


def _hold_without_doubt(now, chain, left):
    return _hold(replace(now, doubt=Doubt.NONE), chain, left)


def _has_another_winner(app, seat, claim, position):
    """How endings were compared while every win paid the whole pot."""
    rank = {seat: 2, None: 1, 1 - seat: 0}
    return rank[paid_seat(claim)] < rank[position.winner_seat if position.finished else seat]


def _claim_on_their_word(now, chain):
    return _finish(replace(now, patience=0) if now.opponent_says_resigned else now, chain)


def _leave_on_their_word(now, decision):
    claimed = now.opponent_says_resigned and now.app.claim and not decision.deadline
    return bool(claimed) or leaving.may_leave(now, decision)


def _move_on_their_word(now, chain, left):
    return _unasked_move(replace(now, bot=now.bot or now.opponent_says_resigned), chain, left)


def _file_no_ending_over_a_result(now, chain):
    claim = now.app.claim
    return None if claim and claim.outcome is not Outcome.ONGOING else _finish(now, chain)


def _leave_on_any_result(now, decision):
    claim, chain = now.app.claim, decision.chain
    filed = claim and claim.outcome is not Outcome.ONGOING and chain.position.finished
    return bool(filed and not decision.deadline) or leaving.may_leave(now, decision)


RULE_1 = [(Disk, "sync", _nothing)]
RULE_2 = [(decide, "_hold", _hold_whatever_was_signed), (Store, "spend_seq", lambda *_: None)]
RULE_3 = [(module, "take_in", _take_any_fork) for module in (forks, journal)]
RULE_5 = [(decide, "_answer_claim", lambda *_: None)]
RULE_6 = [(decide, "_finish", _file_up_to_my_last_move)]
RULE_7 = [(decide, "_finish", lambda *_: None), (decide, "_may_claim_timeout", lambda *_: False)]
PUT_BACK = [(decide, "_awaits_a_source", lambda *_: False)]
RULE_10 = [(decide, "_hold", _hold_without_doubt), *PUT_BACK]
STALE_COPY = [(closing, "unsure", lambda *_: None)]
COMPARISON_OF_PAYS = [
    (decide, "is_against", _has_another_winner),
    (decide, "_finish", lambda now, chain: None if now.app.claim else _finish(now, chain)),
]
FALSE_RESIGNATION = [
    (decide, "_finish", _claim_on_their_word),
    (decide, "may_leave", _leave_on_their_word),
]
SHORT_RESULT = [
    (decide, "_finish", _file_no_ending_over_a_result),
    (decide, "may_leave", _leave_on_any_result),
]
OWN_MOVES = [(decide, "_unasked_move", _move_on_their_word)]
COPIED_FILE = [(wallet, "note_file", lambda *_: None)]
STORED_MOVE = [(Store, "keep_app_move", lambda *_: None)]
RESIGNATION = [(seat, "decide", lambda now: decide.decide(replace(now, resigned=False)))]
TOWER = [(Guard, "tend", _leave_untended)]
LAST_RESORT = [(decide, "LAST_RESORT", -1)]
MARKED_WITHDRAWAL = [(drafts, "WITHDRAWAL", b"")]


@contextmanager
def without(*rules):
    with ExitStack() as stack:
        for rule in rules:
            for module, name, stand_in in rule:
                stack.enter_context(mock.patch.object(module, name, stand_in))
        yield

"""Hands whose pay can be worked out from the rules on paper."""

import pytest

from mano.rules.errors import IllegalMove
from mano.rules.tables import holdem, video_poker
from mano.rules.tables.cards import DECK, spellings
from mano.rules.tables.hanabi import line_win
from mano.rules.tables.poker import strength
from mano.rules.tables.registry import table_named
from mano.rules.tables.replay import replay
from mano.rules.tables.table import Bet, Hand
from tests.rules.exact import Scripted

CARDS = {spellings(card)[0]: card for card in DECK}


def cards(text):
    return [CARDS[name] for name in text.split()]


def blackjack(shoe, actions):
    draws = Scripted(dict(enumerate(CARDS[rank + "s"] for rank in shoe.split())))
    played = replay(table_named("blackjack")(), draws, actions)
    assert not draws.lacking
    return played.staked, played.pay


@pytest.mark.parametrize(
    ("shoe", "actions", "staked", "pay"),
    [
        pytest.param("a 9 k 7", "", 100, 250, id="natural"),
        pytest.param("a a k q", "", 100, 100, id="two naturals push"),
        pytest.param("5 k 6 a", "", 100, 0, id="the dealer peeks"),
        pytest.param("10 a 8 6", "stand", 100, 200, id="the dealer stands on soft 17"),
        pytest.param("10 10 6 6 k", "hit", 100, 0, id="a bust draws no dealer card"),
        pytest.param("10 10 6 6 5 5", "hit", 100, 100, id="21 stands by itself"),
        pytest.param("5 6 4 10 2 k", "double", 200, 400, id="a double gets one card"),
        pytest.param("a 9 a 10 k 5", "split", 200, 200, id="split aces get one card, no natural"),
        pytest.param("8 7 8 10 3 9 9", "split double stand", 300, 500, id="double after split"),
        pytest.param("k 7 10 10 a 5 k", "split, hit", 200, 200, id="tens split by value"),
    ],
)
def test_blackjack_pays(shoe, actions, staked, pay):
    assert blackjack(shoe, actions) == (staked, pay)


@pytest.mark.parametrize(
    ("shoe", "actions", "complaint"),
    [
        ("8 7 8 10 8", "split split", "not a choice"),
        ("2 7 3 10 4", "hit double", "not a choice"),
        ("2 7 3 10 4", "hit", "not over"),
        ("10 7 9 10", "stand hit", "over before 'hit'"),
    ],
)
def test_blackjack_refuses(shoe, actions, complaint):
    with pytest.raises(IllegalMove, match=complaint):
        blackjack(shoe, actions)


@pytest.mark.parametrize(
    ("deal", "pay"),
    [
        pytest.param("2c 7d 3h 3s 9c jd kh 5s 10c", 400, id="threes do not qualify"),
        pytest.param("2c 7d 4h 4s 9c jd kh 5s 10c", 0, id="fours do"),
        pytest.param("ac ad 4h 4s 9c jd kh 5s 10c", 600, id="ante and call win"),
        pytest.param("ac 2c 4h 4s 9c jc kh 5s 10c", 700, id="flush"),
        pytest.param("ac qc 4h 4s kc jc kh 5s 10c", 10_500, id="royal flush"),
        pytest.param("ac 2d ah 3s 9c 9d kh qs 7c", 300, id="tie"),
    ],
)
def test_a_call_at_holdem_pays(deal, pay):
    assert holdem.pay_after_call(cards(deal)) == pay


@pytest.mark.parametrize(
    ("hand", "pay"),
    [
        ("10c 10d 2h 5s 9c", 0),
        ("jc jd 2h 5s 9c", 1),
        ("2c 2d 5h 5s 9c", 2),
        ("2c 2d 2h 5s 9c", 3),
        ("ac 2d 3h 4s 5c", 4),
        ("kc ad 2h 3s 4c", 0),
        ("2c 4c 6c 8c 10c", 5),
        ("2c 2d 2h 5s 5c", 8),
        ("2c 2d 2h 2s 5c", 25),
        ("9c 10c jc qc kc", 50),
        ("10c jc qc kc ac", 800),
    ],
)
def test_video_poker_pays(hand, pay):
    assert video_poker.multiplier(cards(hand)) == 100 * pay


@pytest.mark.parametrize(
    ("worse", "better"),
    [
        ("ac 2d 3h 4s 5c", "2d 3h 4s 5c 6c"),
        ("kc kd qh qs ac", "ac ad 2h 2s 3c"),
        ("2c 2d 2h ac ad", "3c 3d 3h 2c 2d"),
        ("9c 9d ah 7s 2c", "9h 9s ah 7s 3c"),
    ],
)
def test_hands_of_one_category_are_ordered(worse, better):
    assert strength(cards(worse)) < strength(cards(better))


@pytest.mark.parametrize(
    ("line", "win"),
    [
        ([8, 0, 8, 8, 3], (140, 4)),
        ([0, 0, 0, 8, 3], (350, 3)),
        ([0, 0, 0, 0, 0], (7_000, 5)),
        ([0, 1, 1, 1, 1], (0, 0)),
        ([3, 8, 8, 8, 8], (0, 0)),
    ],
)
def test_a_hanabi_line_pays_its_best_run_from_the_left(line, win):
    assert line_win(line) == win


def test_hanabi_pays_no_more_than_its_cap():
    assert table_named("hanabi")().multiplier(0, {"spins": [[0] * 15] * 11}) == 200_000


def test_limbo_pays_on_its_target_and_crash_only_above_it():
    assert table_named("limbo")().multiplier(200, 200) == 200
    assert table_named("crash")().multiplier(200, 200) == 0


@pytest.mark.parametrize(
    ("name", "options", "actions", "pay"),
    [
        ("pagoda", {"tiles": "2"}, "2 2 cash out", 396),
        ("pagoda", {"tiles": "2"}, "2 " * 9, 50_688),
        ("pagoda", {}, "2, 1", 0),
        ("mines", {"mines": "1"}, "b1 c1 cashout", 107),
    ],
)
def test_a_ladder_whose_traps_come_first_pays(name, options, actions, pay):
    assert replay(table_named(name).from_options(options), Scripted({}), actions).pay == pay


@pytest.mark.parametrize(
    ("seen", "advice"),
    [("2c 7d kh ks 9c", "fold"), ("2c 7d 7h ks 9c", "call"), ("2c 10d kh 5s 9c", "call")],
)
def test_the_holdem_bot_takes_no_pair_on_the_flop_for_its_own(seen, advice):
    table = table_named("holdem")()
    hand = Hand(Bet(table, {0: 100}, 100), 200, 10**6, [bytes(cards(seen))])
    assert table.name_decision(table.advise(hand, 0)) == advice

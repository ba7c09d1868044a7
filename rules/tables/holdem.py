"""Casino hold'em: see two cards and the flop, then fold, or call for twice the ante."""

from collections.abc import Mapping, Sequence

from mano.rules.rng import Draws, Pool
from mano.rules.tables.cards import DECK, FOUR, TEN, are_dealt, card_row
from mano.rules.tables.layout import Pieces
from mano.rules.tables.poker import Category, strength
from mano.rules.tables.table import CHIP, Dealing, DecidedTable, Hand, Payout

FOLD, CALL = 0, 1
_ANTE_PAYS = {
    Category.ROYAL_FLUSH: 10_100,
    Category.STRAIGHT_FLUSH: 2_100,
    Category.FOUR_OF_A_KIND: 1_100,
    Category.FULL_HOUSE: 400,
    Category.FLUSH: 300,
}
_EVEN_MONEY = 200
_QUALIFYING = (Category.PAIR, 1 << FOUR, 0)


def pay_after_call(cards: Sequence[int]) -> int:
    """What the ante and the call bring back together, in hundredths of the ante."""
    player, dealer = strength([*cards[:2], *cards[4:]]), strength(cards[2:])
    ante = _ANTE_PAYS.get(player[0], _EVEN_MONEY)
    if dealer < _QUALIFYING:
        return ante + 2 * CHIP
    if player == dealer:
        return 3 * CHIP
    return ante + 2 * _EVEN_MONEY if player > dealer else 0


class Holdem(DecidedTable[list[int]]):
    name = "holdem"
    rules = (
        "See your two cards and the flop, then fold or call for twice the ante. The dealer needs a "
        "pair of fours to qualify; if not, the ante wins and the call comes back. A tie is a push."
    )
    cursors = (
        "Pool hop over 52: 0 and 1 the player, 2 and 3 the dealer, 4 to 6 the flop, "
        "and on a call 7 and 8."
    )
    returns = "about 97 % of the ante as the bot plays"
    betting = "Type an ante of up to a third of your chips, since a call costs twice as much again."
    deciding = "Call for twice the ante, or fold and lose the ante."
    most_decisions = 1
    cover = 3

    def draw(self, draws: Draws) -> list[int]:
        return Pool(DECK).take(draws, 0, 9)

    def deal(self, hand: Hand, draws: Draws) -> Dealing:
        ante, deck = hand.bet.total, Pool(DECK)
        cards = deck.take(draws, 0, 7)
        if (yield bytes(cards[:2] + cards[4:])) == FOLD:
            return Payout(ante, 0)
        return Payout(3 * ante, ante // CHIP * pay_after_call(cards + deck.take(draws, 7, 2)))

    def choices(self, hand: Hand) -> Sequence[int]:
        return (CALL, FOLD) if len(hand.shown) == 1 and are_dealt(hand.shown[0], 5) else ()

    def pays(self) -> Mapping[str, int]:
        antes = {f"ante, {category.words}": pay for category, pay in _ANTE_PAYS.items()}
        return antes | {"ante, any other win": _EVEN_MONEY, "call": _EVEN_MONEY}

    def best(self, spot: int) -> int:
        # The call's own stake is no gain, so only what it wins is added.
        return super().best(spot) + 2 * CHIP

    def name_decision(self, decision: int) -> str:
        return "call" if decision == CALL else "fold"

    def advise(self, hand: Hand, random_number: int) -> int:
        """Fold only low cards that make nothing and draw to nothing."""
        seen = hand.shown[0]
        ranks, suits = [card % 13 for card in seen], [card // 13 for card in seen]
        # A pair on the flop is the dealer's too, and a pair is no part of a straight.
        made = any(ranks.count(rank) > 1 for rank in ranks[:2])
        near_flush = any(suits.count(suit) >= 4 for suit in suits[:2])
        near_straight = any(len({*ranks} & {*range(low, low + 5)}) >= 4 for low in range(9))
        high = max(ranks[:2]) >= TEN
        return CALL if made or near_flush or near_straight or high else FOLD

    def picture(self, drawn: list[int]) -> Pieces:
        player, dealer = strength(drawn[:2] + drawn[4:]), strength(drawn[2:])
        qualifies = "" if dealer >= _QUALIFYING else ", does not qualify"
        return (
            card_row("Dealer", drawn[2:4], dealer[0].words + qualifies),
            card_row("Board", drawn[4:]),
            card_row("Player", drawn[:2], player[0].words),
        )

    def picture_hand(self, hand: Hand, choices: Sequence[int]) -> Pieces:
        seen = hand.shown[0] if hand.shown else b""
        note = strength(seen)[0].words if seen else ""
        return (
            card_row("Dealer", (), hidden=2),
            card_row("Board", seen[2:], hidden=5 - len(seen[2:])),
            card_row("Player", seen[:2], note, hidden=2 - len(seen[:2])),
        )

    def picture_end(self, hand: Hand, draws: Draws) -> Pieces:
        if hand.decisions[0] == CALL:
            return self.picture(self.draw(draws))
        cards = Pool(DECK).take(draws, 0, 7)
        dealer, board = card_row("Dealer", cards[2:4]), card_row("Board", cards[4:])
        return dealer, board, card_row("Player", cards[:2], "folded")

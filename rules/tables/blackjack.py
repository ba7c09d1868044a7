"""Blackjack from an endless shoe.

The first show is the player's card, the dealer's up card and the player's other card. Each later
one is the cards dealt since. That there is a show at all says that the dealer has no natural.
"""

from collections.abc import Generator, Mapping, Sequence

from mano.rules.rng import Draws
from mano.rules.scene import Cards
from mano.rules.tables.boxes import Action, Box, Boxes, is_soft, points, total
from mano.rules.tables.cards import DECK, card_row
from mano.rules.tables.layout import Pieces
from mano.rules.tables.table import CHIP, Dealing, DecidedTable, Hand, Payout

_NATURAL, _WIN, _PUSH = 250, 200, 100

# Basic strategy: the dealer's up cards, an ace being 11, against which each play is right.
_SPLIT_AGAINST = {1: range(2, 12), 4: range(5, 7), 6: range(2, 7), 8: range(2, 12)}
_SPLIT_AGAINST |= dict.fromkeys((2, 3, 7), range(2, 8))
_SPLIT_NINES_AGAINST = (2, 3, 4, 5, 6, 8, 9)
_DOUBLE_HARD_AGAINST = {9: range(3, 7), 10: range(2, 10), 11: range(2, 11)}
_DOUBLE_SOFT_AGAINST = {13: range(6, 7), 14: range(5, 7), 15: range(5, 7), 16: range(4, 7)}
_DOUBLE_SOFT_AGAINST |= dict.fromkeys((17, 18), range(3, 7))


def basic_strategy(cards: Sequence[int], up_card: int, choices: Sequence[int]) -> Action:
    own, soft, against, pair = total(cards), is_soft(cards), total([up_card]), points(cards[0])
    splits = _SPLIT_NINES_AGAINST if pair == 9 else _SPLIT_AGAINST.get(pair, ())
    if Action.SPLIT in choices and against in splits:
        return Action.SPLIT
    doubles = (_DOUBLE_SOFT_AGAINST if soft else _DOUBLE_HARD_AGAINST).get(own, ())
    if Action.DOUBLE in choices and against in doubles:
        return Action.DOUBLE
    if soft:
        enough = 18 if against <= 8 else 19
    else:
        enough = 17 if against >= 7 else 13 if against <= 3 else 12
    return Action.STAND if own >= enough else Action.HIT


def _play(hand: Hand, draws: Draws) -> Generator[bytes, int, tuple[list[Box], list[int]]]:
    """Play the round, and give the player's boxes and the dealer's cards at its end."""
    dealt: list[int] = []

    def next_card() -> int:
        dealt.append(draws.pick(len(dealt), 52))
        return dealt[-1]

    first, up, second, hole = next_card(), next_card(), next_card(), next_card()
    boxes, dealer = Boxes([first, second], hand.bet.total, hand.spare), [up, hole]
    if total(dealer) == 21 or not boxes.in_play:
        return boxes.all, dealer
    news = [first, up, second]
    while boxes.in_play:
        action = yield bytes(news)
        told = len(dealt)
        boxes.decide(action, next_card)
        news = dealt[told:]
    while total(dealer) < 17 and any(total(box.cards) <= 21 for box in boxes.all):
        dealer.append(next_card())
    return boxes.all, dealer


def _is_natural(cards: Sequence[int]) -> bool:
    return len(cards) == 2 and total(cards) == 21


def multiplier(box: Box, dealer: list[int], was_split: bool) -> int:
    own, against = total(box.cards), total(dealer)
    if _is_natural(box.cards) and not was_split:
        return _PUSH if _is_natural(dealer) else _NATURAL
    if own > 21 or own < against <= 21:
        return 0
    return _PUSH if own == against else _WIN


def _as_shown(hand: Hand) -> Boxes | None:
    """The boxes at the last show, or None if the shows do not fit the decisions."""
    opening, *later = hand.shown
    if len(opening) != 3 or any(card not in DECK for show in hand.shown for card in show):
        return None
    boxes = Boxes([opening[0], opening[2]], hand.bet.total, hand.spare)
    for action, show in zip(hand.decisions, later, strict=False):
        cards = list(reversed(show))
        try:
            boxes.decide(action, cards.pop)
        except IndexError:
            return None
        if cards:
            return None
    return boxes


def _in_words(cards: Sequence[int], can_be_natural: bool = True) -> str:
    if _is_natural(cards) and can_be_natural:
        return "blackjack"
    count = total(cards)
    return f"{count}, bust" if count > 21 else f"soft {count}" if is_soft(cards) else str(count)


def _spread_boxes(boxes: list[Box], bet: int, in_play: Box | None) -> list[Cards]:
    split = len(boxes) > 1
    return [
        card_row(
            f"Hand {number}" if split else "Player",
            box.cards,
            _in_words(box.cards, not split)
            + ", doubled" * (box.stake > bet)
            + ", in play" * (split and box is in_play),
        )
        for number, box in enumerate(boxes, 1)
    ]


class Blackjack(DecidedTable[list[int]]):
    name = "blackjack"
    rules = (
        "Get closer to 21 than the dealer, who peeks for a natural and stands on every 17. Double "
        "on any two cards, also after the one split. Split aces get one card each."
    )
    cursors = "Card i is pick(52) at i: player, dealer up, player, dealer hole, then each draw."
    returns = "99.43 % with the best play"
    deciding = "Hit, stand, double or split. A double or a split costs the stake again."
    # A split, then for each box a decision at every count from 2 to 20.
    most_decisions = 1 + 2 * 19

    def draw(self, draws: Draws) -> list[int]:
        return [draws.pick(cursor, 52) for cursor in range(12)]

    def deal(self, hand: Hand, draws: Draws) -> Dealing:
        boxes, dealer = yield from _play(hand, draws)
        pay = sum(box.stake // CHIP * multiplier(box, dealer, len(boxes) > 1) for box in boxes)
        return Payout(sum(box.stake for box in boxes), pay)

    def choices(self, hand: Hand) -> Sequence[int]:
        boxes = _as_shown(hand)
        return boxes.choices() if boxes else ()

    def pays(self) -> Mapping[str, int]:
        return {"natural": _NATURAL, "win": _WIN, "push": _PUSH}

    def name_decision(self, decision: int) -> str:
        return Action(decision).name.lower()

    def read_decision(self, hand: Hand, text: str) -> int | None:
        sayings = {"p": "split", "double down": "double", "stay": "stand", "stick": "stand"}
        return super().read_decision(hand, sayings.get(text, text))

    def advise(self, hand: Hand, random_number: int) -> int:
        boxes = _as_shown(hand)
        if boxes is None or boxes.in_play is None:
            return Action.STAND
        return basic_strategy(boxes.in_play.cards, hand.shown[0][1], boxes.choices())

    def picture(self, drawn: list[int]) -> Pieces:
        dealer, player = drawn[1:4:2], drawn[0:4:2]
        return (
            card_row("Dealer", dealer, _in_words(dealer)),
            card_row("Player", player, _in_words(player)),
            card_row("Next", drawn[4:]),
        )

    def picture_hand(self, hand: Hand, choices: Sequence[int]) -> Pieces:
        boxes = _as_shown(hand) if hand.shown else None
        if boxes is None:
            return card_row("Dealer", (), hidden=2), card_row("Player", (), hidden=2)
        dealer = card_row("Dealer", hand.shown[0][1:2], hidden=1)
        return (dealer, *_spread_boxes(boxes.all, hand.bet.total, boxes.in_play))

    def picture_end(self, hand: Hand, draws: Draws) -> Pieces:
        playing, decisions = _play(hand, draws), iter(hand.decisions)
        try:
            next(playing)
            while True:
                playing.send(next(decisions))
        except StopIteration as end:
            boxes, dealer = end.value
        pictured = _spread_boxes(boxes, hand.bet.total, None)
        return (card_row("Dealer", dealer, _in_words(dealer)), *pictured)

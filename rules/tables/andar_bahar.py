"""Andar bahar: cards go to two sides in turn until one has the joker's rank."""

from collections.abc import Mapping
from dataclasses import dataclass

from mano.rules.rng import Draws, Pool
from mano.rules.scene import Fact, Field
from mano.rules.tables.cards import DECK, card_row
from mano.rules.tables.layout import Pieces, Result
from mano.rules.tables.table import InstantTable, selection

_SIDES = {"andar": 190, "bahar": 200}
# Side bets on the length of the race: the shortest, the longest, and the pay before any boost.
BUCKETS = (
    (1, 5, 226),
    (6, 10, 282),
    (11, 15, 362),
    (16, 25, 281),
    (26, 30, 1_004),
    (31, 35, 1_656),
    (36, 40, 3_229),
    (41, 49, 7_732),
)
BOOSTS = (2, 3, 5)
_LENGTHS = tuple(f"{least}-{most}" for least, most, _ in BUCKETS)
SPOTS = (*_SIDES, *_LENGTHS)


@dataclass(frozen=True, slots=True)
class Race:
    boosts: Mapping[int, int]
    """The boost of each of the two boosted buckets."""
    joker: int
    cards: list[int]


class AndarBahar(InstantTable[Race]):
    name = "andar-bahar"
    rules = (
        "Cards go to Andar, then Bahar, in turn, until one matches the joker's rank. Bet on that "
        "side, or on how many cards it takes. Two of those lengths get a boost of 2, 3 or 5 times."
    )
    cursors = (
        "0 and 1: the boosted lengths, by pool hop over 8. 2 and 3: their boosts, pick(3). "
        "Pool hop over 52: 4 the joker, 5 on the race."
    )
    returns = "97.85 % (Andar), 97.00 % (Bahar), 96.88 % to 97.00 % (lengths)"
    betting = (
        "Type stakes and spots, such as '200 on andar, 100 on 1-5'. "
        f"Spots: andar, bahar, and the race's length: {', '.join(_LENGTHS)}."
    )
    examples = ("on andar", "on bahar", "on 1-5")
    spot_bytes = 1
    most_spots = len(SPOTS)

    def draw(self, draws: Draws) -> Race:
        buckets = Pool(range(len(BUCKETS))).take(draws, 0, 2)
        boosts = {bucket: BOOSTS[draws.pick(at, 3)] for at, bucket in enumerate(buckets, 2)}
        deck = Pool(DECK)
        joker, *cards = deck.take(draws, 4, 2)
        while cards[-1] % 13 != joker % 13:
            cards += deck.take(draws, 5 + len(cards), 1)
        return Race(boosts, joker, cards)

    def result(self, draws: Draws) -> Result:
        race = self.draw(draws)
        return {"joker": race.joker, "race": race.cards}

    def multiplier(self, spot: int, drawn: Race) -> int:
        length, bucket = len(drawn.cards), spot - len(_SIDES)
        if bucket < 0:
            return _SIDES[SPOTS[spot]] if (length - 1) % 2 == spot else 0
        least, most, pay = BUCKETS[bucket]
        return pay * drawn.boosts.get(bucket, 1) if least <= length <= most else 0

    def best(self, spot: int) -> int:
        return _SIDES.get(SPOTS[spot]) or self.least_win(spot) * max(BOOSTS)

    def least_win(self, spot: int) -> int:
        return _SIDES.get(SPOTS[spot]) or BUCKETS[spot - len(_SIDES)][2]

    def pays(self) -> Mapping[str, int]:
        return _SIDES | {f"{least} to {most} cards": pay for least, most, pay in BUCKETS}

    def is_spot(self, spot: int) -> bool:
        return spot < len(SPOTS)

    def read_spot(self, text: str) -> int | None:
        text = text.removesuffix(" cards").replace(" to ", "-")
        text = {"a": "andar", "b": "bahar"}.get(text, text)
        return SPOTS.index(text) if text in SPOTS else None

    def name_spot(self, spot: int) -> str:
        return f"on {SPOTS[spot]}"

    def spot_fields(self) -> tuple[Field, ...]:
        return (
            selection(
                "spot", "Side or length", _SIDES, _LENGTHS[:4], _LENGTHS[4:], default="andar"
            ),
        )

    def picture(self, drawn: Race) -> Pieces:
        cards = drawn.cards
        boosts = ", ".join(f"{_LENGTHS[at]} × {boost}" for at, boost in drawn.boosts.items())
        return (
            card_row("Joker", [drawn.joker]),
            card_row("Andar", cards[::2], marked=cards[-1:]),
            card_row("Bahar", cards[1::2], marked=cards[-1:]),
            Fact("Race", f"{'Andar' if len(cards) % 2 else 'Bahar'} wins with card {len(cards)}"),
            Fact("Boosts", boosts),
        )

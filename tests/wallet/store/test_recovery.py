import random

import pytest
from mnemonic import Mnemonic

from mano.wallet.store.recovery import BadWords, parse_words

ENGLISH = Mnemonic("english")


def card(cells, columns, *, down):
    height = -(-len(cells) // columns)
    rows = [cells[at::height] if down else cells[at * columns :][:columns] for at in range(height)]
    return "\n".join("   ".join(row) for row in rows)


def numbered(words, form="{n}. {w}"):
    return [form.format(n=number, w=word) for number, word in enumerate(words, 1)]


WAYS = {
    "commas and capitals": lambda words: ", ".join(words).upper(),
    "a JSON list": lambda words: str(words),
    "colons": lambda words: ": ".join(words),
    "one to a line, from Windows": lambda words: "\r\n".join(words).title(),
    "numbered along": lambda words: card(numbered(words), 3, down=False),
    "numbered in two columns": lambda words: card(numbered(words, "{n} {w}"), 2, down=True),
    "numbered after": lambda words: card(numbered(words, "{w} ({n:02})"), 3, down=True),
    "numbered above": lambda words: "\n".join(reversed(numbered(words, "{n}\n{w}"))),
    "ordinals": lambda words: card(numbered(words, "{n}th {w}"), 2, down=True),
    "labels": lambda words: card(numbered(words, "Word #{n}: {w}"), 2, down=True),
    "a heading": lambda words: "Seed phrase: " + " ".join(words),
    "a title": lambda words: "My old wallet\n\n" + card(numbered(words), 4, down=True),
    "four letters": lambda words: " ".join(word[:4].upper() for word in words),
    "a PDF": lambda words: "\xa0".join(
        f"{one[:2]}\xad{one[2:]}".replace("fi", "ﬁ") for one in words
    ),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("size", [16, 20, 32])
def test_words_are_read_however_they_were_written_down(way, size):
    for seed in range(10):
        words = ENGLISH.to_mnemonic(random.Random(seed).randbytes(size))
        assert parse_words(WAYS[way](words.split())) == words


def test_word_and_act_are_recovery_words_too():
    start = ["word", "act"] * 5 + ["word"]
    words = next(
        [*start, last] for last in ENGLISH.wordlist if ENGLISH.check(" ".join([*start, last]))
    )
    for way in WAYS.values():
        assert parse_words(way(words)).split() == words


@pytest.mark.parametrize("down", [False, True])
@pytest.mark.parametrize("size, columns", [(16, 3), (20, 2), (32, 4)])
def test_a_card_with_no_numbers_is_read_rightly_or_called_ambiguous(size, columns, down):
    answers = []
    for seed in range(60):
        words = ENGLISH.to_mnemonic(random.Random(seed).randbytes(size))
        try:
            answers.append(parse_words(card(words.split(), columns, down=down)) == words)
        except BadWords as refusal:
            assert "down the columns: number them" in str(refusal)
    assert all(answers) and len(answers) > 50
    assert size > 16 or len(answers) < 60


@pytest.mark.parametrize(
    "typed, cause",
    [
        ("", "these are 0"),
        ("abandon " * 11, "these are 11"),
        ("abandon " * 11 + "abuot", "word 12 is not a recovery word: is it 'about'"),
        ("abandon " * 11 + "abo", "word 12 is too short: it could be about or above"),
        ("mnemonic " + "abandon " * 12, "word 1 is not a recovery word"),
        ("abandon " * 12, "checksum"),
    ],
)
def test_bad_words_name_their_fault(typed, cause):
    with pytest.raises(BadWords, match=cause):
        parse_words(typed)

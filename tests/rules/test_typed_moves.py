"""No text becomes a move that it does not name.

Moves are mistyped at random, and whatever a game then takes is held against a second, plain reading
of the text. For chess that is python-chess's.
"""

import random
import re
from collections import Counter
from contextlib import suppress
from itertools import pairwise

import chess
import pytest

from mano.rules.errors import IllegalMove
from mano.rules.registry import game_named
from mano.rules.tables.registry import TABLE_NAMES
from tests.rules.judges import CHESS, HARD_POSITIONS, NO_SECRETS, chess_position
from tests.rules.kit import Sitting, casino

FIGURINES = dict(zip("♔♕♖♗♘♚♛♜♝♞", "KQRBN" * 2, strict=True))
OTHER_LETTERS = {
    "French": "RDTFC",
    "Spanish": "RDTAC",
    "German": "KDTLS",
    "Dutch": "KDTLP",
    "Polish": "KHWGS",
    "Turkish": "ŞVKFA",
    "Irish": "RBCED",
    "Russian": ("Кр", *"ФЛСК"),
}
"""For king, queen, rook, bishop and knight."""


def mistyped(chance, text, keys):
    """With up to two slips. `keys` are what may be added, besides the text's own characters."""
    for _ in range(chance.randint(0, 2)):
        at, key = chance.randrange(len(text) + 1), chance.choice([*keys, *text])
        before, here, after = text[:at], text[at : at + 1], text[at + 1 :]
        slips = key + here, key, "", here.swapcase()
        text = chance.choice([before + slip + after for slip in slips] + [text + key])
    return chance.choice([text, text, text.lower(), text.upper(), text.capitalize()])


def boards():
    for seed, fen in enumerate([chess.STARTING_FEN, *HARD_POSITIONS]):
        chance, board = random.Random(seed), chess.Board(fen)
        while board.ply() < 30 and not board.is_game_over():
            yield chance, board
            board.push(chance.choice(list(board.legal_moves)))


def chess_reading(board, text):
    with suppress(IllegalMove):
        position = chess_position(board.fen())
        move = CHESS.parse_move(position, text, NO_SECRETS)
        return board.parse_san(CHESS.describe_move(position, move))
    return None


def moves_named(board, text):
    """By python-chess, under the cases that the text may have been meant in."""
    piece, rest = FIGURINES.get(text[0], text[0]), re.sub("[ +#]", "", text[1:]).lower()
    spellings = [piece + rest]
    if piece.islower() and piece in "kqrnb" and not re.match("b([1-8]|x[ac])", piece + rest):
        spellings.append(piece.upper() + rest)
    if text.isupper() and text[0] in "ABCDEFGH" and rest[0].isdigit():
        spellings = [piece.lower() + rest]
    named = set()
    for spelling in spellings:
        # It takes a pawn's own file before its square, and any sign of a capture.
        with suppress(ValueError):
            move = board.parse_san(spelling)
            if not re.match(r"([a-h])\W?\1|\d", spelling) and (
                "x" not in spelling or board.is_capture(move)
            ):
                named.add(move)
    return named


def test_a_mistyped_chess_move_is_refused_or_is_what_python_chess_reads():
    taken = 0
    for chance, board in boards():
        moves = [move for move in board.legal_moves if not board.is_castling(move)]
        for move in chance.choices(moves, k=40):
            written = chance.choice([board.san(move), board.lan(move), move.uci()])
            text = mistyped(chance, written.rstrip("+#"), [*"abcdefgh12345678xKQRBNPCD", *"♗♞"])
            if (read := chess_reading(board, text)) and not board.is_castling(read):
                assert moves_named(board, text) == {read}, (board.fen(), text)
                taken += 1
    assert taken > 2_000


def test_another_languages_letter_never_moves_a_pawn_or_a_piece_that_english_does_not_name():
    for _, board in boards():
        for move in board.legal_moves:
            if (san := board.san(move))[0] in "KQRBN":
                letters = {one["KQRBN".index(san[0])] for one in OTHER_LETTERS.values()}
                for letter in letters - set("KQRBN"):
                    assert chess_reading(board, letter + san[1:]) is None, (
                        board.fen(),
                        letter,
                        san,
                    )


def cells(text):
    return [(file, int(rank)) for file, rank in re.findall(r"([a-z]+)\W*(\d+)", text.lower())]


def numbers(text):
    return [int(digits) for digits in re.findall(r"\d+", text)]


def same_cell(text, said):
    return cells(text) == cells(said) and (cells(text) or text.strip().lower() == said)


def same_column(text, said):
    return text.strip().lower() in (said, "abcdefg"[int(said) - 1])


def same_lines(text, said):
    """A dash always joins the two dots beside it."""
    dots, dashed = cells(text), re.findall(r"(?=([a-z]\d[\s,]*-\W*[a-z]\d))", text.lower())
    lines = {frozenset(pair) for pair in zip(dots[::2], dots[1::2], strict=True)}
    lines |= {frozenset(cells(pair)) for pair in dashed}
    return lines == {frozenset(cells(line)) for line in said.split()}


def same_path(text, said):
    typed, path = numbers(text), numbers(said)
    ends = (typed[0], typed[-1]) == (path[0], path[-1])
    return ends and set(typed) <= set(path) and ("x" in said or "x" not in text.lower())


NAMES = {
    "tic-tac-toe": same_cell,
    "gomoku": same_cell,
    "reversi": same_cell,
    "battleship": same_cell,
    "connect-four": same_column,
    "dots-and-boxes": same_lines,
    "checkers": same_path,
}


def readings(sitting, keys, tries):
    """Through a random game: each mistyped choice that is taken, and the move in words."""
    while not sitting.position.finished:
        game, position = sitting.game, sitting.position
        for choice in sitting.random.choices(sitting.prompt().choices, k=tries):
            text = mistyped(sitting.random, choice, keys)
            with suppress(IllegalMove):
                yield text, game.describe_move(position, sitting.parse(text))
        sitting.play(sitting.any_choice())


@pytest.mark.parametrize("name", NAMES)
def test_a_mistyped_move_on_a_board_is_refused_or_names_the_move(name):
    sitting = Sitting(game_named(name).from_options({}))
    if name == "battleship":
        sitting.type("random", "random")
    taken = list(readings(sitting, "abx0123-, ", 60))
    assert len(taken) > 100
    assert [(text, said) for text, said in taken if not NAMES[name](text, said)] == []


def test_a_mistyped_play_moves_the_checkers_that_it_names_and_hits_where_it_says():
    sitting, taken = Sitting(game_named("backgammon")()).type("commit", "commit"), 0

    def shifts(text):
        points = map(numbers, re.findall(r"\d+(?:\*?/\d+)+", text))
        moved = Counter()
        for path, times in zip(
            points, re.findall(r"\d\*?(?: ?\((\d)\))?\*?(?: |$)", text), strict=True
        ):
            for origin, target in list(pairwise(path)) * int(times or 1):
                moved.update({origin: -1, target: 1})
        return {point: count for point, count in moved.items() if count}

    for typed in readings(sitting, "12*/ ", 30):
        text, said = (" ".join(one.lower().split()) for one in typed)
        text, said = (
            re.sub(r"\bo(ff)?\b", "0", re.sub(r"\bb(ar)?\b", "25", one)) for one in (text, said)
        )
        assert shifts(text) == shifts(said), typed
        assert set(re.findall(r"\d+\*", text)) <= set(re.findall(r"\d+\*", said)), typed
        taken += 1
    assert taken > 300


@pytest.mark.parametrize("table", TABLE_NAMES)
def test_every_number_in_a_mistyped_bet_or_decision_is_in_what_is_signed(table):
    keys = [*"012 ,", " 2nd", " 00", " 3", " mines 4", " tiles 3"]
    taken = list(readings(Sitting(casino(table, rounds=6)), keys, 40))
    assert len(taken) > 100
    for text, said in taken:
        if table == "video-poker" and said.startswith("hold"):
            text = " ".join(text)  # Its places need no spaces.
        figures = [Counter(map(float, re.findall(r"\d+(?:\.\d+)?", one))) for one in (text, said)]
        if not re.search(r"\d,\d", text):  # That comma may be a decimal point, or group a stake.
            assert not figures[0] - figures[1], (text, said)

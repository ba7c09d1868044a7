"""What holds for each game on a `Board`."""

import pytest

from mano.rules.errors import BadParams, IllegalMove
from mano.rules.registry import GAMES, game_named, game_under
from mano.rules.search import Searchable
from mano.rules.tabletop import Tabletop
from tests.rules.compare import against_random
from tests.rules.judges import OPENING_COUNTS, perft
from tests.rules.kit import Sitting

TABLETOP = [kind for kind in GAMES if issubclass(kind, Tabletop)]
every_game = pytest.mark.parametrize("kind", TABLETOP, ids=lambda kind: kind.name)


@pytest.mark.parametrize("name", OPENING_COUNTS)
def test_the_openings_have_their_published_counts(name):
    game, counts = game_named(name)(), [n for n in OPENING_COUNTS[name] if n < 200_000]
    assert [perft(game, game.opening(0), depth + 1) for depth in range(len(counts))] == counts


@every_game
@pytest.mark.parametrize("params", [b"", b"junk"])
def test_a_version_1_block_knows_no_such_game(kind, params):
    assert game_under(2, kind.app_type, b"").protocol == 2
    with pytest.raises(BadParams) as refusal:
        game_under(1, kind.app_type, params)
    assert refusal.value.reason == "unknown_game"


@every_game
def test_the_bot_beats_random_play_even_with_a_part_of_its_effort(kind):
    games, effort = (4, kind.effort // 25) if issubclass(kind, Searchable) else (10, None)
    assert sum(against_random(kind(), seed, effort)[0] for seed in range(games)) >= 0.9 * games


@every_game
def test_a_game_can_be_played_by_the_steps_of_its_picture_alone(kind):
    sitting, draft = Sitting(kind(), opening_seat=1), ""
    for _ in range(200):
        if sitting.position.finished:
            break
        seat = sitting.position.turn
        if routine := sitting.game.routine_move(sitting.position, sitting.secrets()):
            sitting.play(routine)
            continue
        boards = sitting.seen_by(seat, draft).pieces
        places = [place for board in boards for row in board.rows for place in row]
        on_board = [step for place in places for step in place.steps]
        assert {step.to for step in on_board} <= {"", *(place.name for place in places)}
        waiting = sitting.seen_by(1 - seat).pieces
        assert not any(place.steps for board in waiting for row in board.rows for place in row)
        beside = sitting.prompt(draft).steps
        step = sitting.random.choice(
            sitting.random.choice([*filter(None, [on_board] * 4 + [beside])])
        )
        draft = "" if step.final and sitting.type(step.text) else step.text
    assert sitting.position.finished or len(sitting.moves) > 30


@every_game
def test_any_draft_gives_a_picture_or_one_typed_error(kind):
    sitting = Sitting(kind())
    for _ in range(6):
        for draft in "\x1b", "9" * 5_000, "a1", "1/1", "0/0", "99x99", "z9-z9", "²/٣", "a1" * 999:
            try:
                assert sitting.seen_by(sitting.position.turn, draft).pieces
                assert sitting.prompt(draft).choices
            except IllegalMove as error:
                assert str(error).isprintable()
        sitting.play(sitting.any_choice())

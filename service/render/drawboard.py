"""A `Board` in a terminal. Its characters tell everything, so that nothing rests on colour."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from mano.rules.scene import Board, Place, Side
from mano.rules.text import printable

_TALLEST_PILE = 5
_GROUNDS = {"light": "on #c9a876", "dark": "on #96693f"}
_INKS = {"red": "bold red", "blue": "bold blue", "hit": "bold red", "sunk": "bold red"}
_INKS_ON_WOOD = {"white": "bold #ffffff", "black": "bold #000000"}


def draw_board(board: Board) -> Text:
    lines = list(_points(board) if board.look == "points" else _squares(board))
    lines[:0] = map(_side, board.sides[:1])
    lines += map(_side, board.sides[1:])
    if board.note:
        lines.append(Text(printable(board.note), "bold"))
    if faces := [f"[{die.face}]" for die in board.dice if not die.spent]:
        lines.append(Text.assemble(("To play: ", "dim"), (" ".join(faces), "bold")))
    return Text("\n", no_wrap=True, overflow="ellipsis").join(lines)


def _side(side: Side) -> Text:
    words = ", ".join(filter(None, (side.name, side.note, "to move" * side.on_clock)))
    return Text.assemble((printable(side.label), "bold"), (f": {printable(words)}", "dim"))


def _ink(place: Place, inks: dict[str, str]) -> str:
    return next((inks[word] for word in place.figure.split() if word in inks), "")


def _squares(board: Board) -> Iterator[Text]:
    """On `lines` the places touch. Elsewhere each has room for the brackets of the last move."""
    captioned = any(place.caption for row in board.rows for place in row)
    widths = [
        (3 if column % 2 else 1) if board.look == "lines" else 5 if captioned else 3
        for column in range(len(board.rows[0]))
    ]
    margin = max(map(len, board.row_labels), default=0) + 1
    if board.column_labels:
        labels = map(str.center, map(printable, board.column_labels), widths)
        yield Text(" " * (margin + 1) + "".join(labels), "dim")
    for label, row in zip(board.row_labels or [""] * len(board.rows), board.rows, strict=True):
        draw = _line if board.look == "lines" else _square
        yield Text.assemble((f"{printable(label):>{margin}} ", "dim"), *map(draw, row, widths))


def _line(place: Place, width: int) -> Text:
    text = place.text.translate(str.maketrans("─│", "━┃")) if place.marked else place.text
    return Text(printable(text).center(width), _ink(place, _INKS))


def _square(place: Place, width: int) -> Text:
    ground = _GROUNDS.get(place.ground, "")
    before, after = "[]" if place.marked else "!!" if place.threatened else "  "
    # Where most cells are open, as at sea, marking them would tell nothing.
    blank = "*" if place.steps and place.steps[0].figure.startswith("stone") else "·"
    figure = place.text or (" " if place.caption or not place.label else blank)
    ink = _ink(place, _INKS_ON_WOOD if ground else _INKS) if place.text else "dim" * (not ground)
    caption = printable(place.caption).rjust(width - 3)
    return Text.assemble(
        before, caption, (printable(figure), ink), after, style=ground and f"#3b2410 {ground}"
    )


def _points(board: Board) -> Iterator[Text]:
    top, bottom = board.rows
    levels = range(_TALLEST_PILE)
    yield _captions(top)
    yield from (_level(top, level) for level in levels)
    yield _level([Place("", "", count=0, ground=place.ground) for place in top], 1)
    yield from (_level(bottom, level) for level in reversed(levels))
    yield _captions(bottom)


def _captions(row: Sequence[Place]) -> Text:
    names = {"bar": " bar ", "tray": "  off"}
    texts = (names.get(place.ground, printable(place.caption).rjust(2) + " ") for place in row)
    return Text("".join(texts), "dim")


def _level(row: Sequence[Place], level: int) -> Text:
    """The top of a pile shows its count if it is too tall, and brackets if it has just grown."""
    line = Text()
    for place in row:
        is_top = level == min(place.count, _TALLEST_PILE) - 1
        text = str(place.count) if is_top and place.count > _TALLEST_PILE else place.text
        is_point = place.ground not in ("bar", "tray")
        text = printable(text) if level < place.count else "·" * (is_point and not level)
        text = f"[{text}]" if is_top and place.marked and len(text) == 1 else text
        ink = _ink(place, {"white": "bold yellow", "black": "bold cyan"})
        line.append("" if is_point else "│", "dim").append(text.center(3), ink or "dim")
        line.append("" if is_point else "│", "dim")
    return line

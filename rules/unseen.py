"""Characters that show nothing. Most only hide text or ride along with it, and a few shape it."""

import re
import unicodedata

EMOJI = "©®‼⁉™ℹ↔-↙↩↪⌚-⏿Ⓜ▪-➿⤴⤵⬅-⭕〰〽㊗㊙\U0001f000-\U0001faff"
"""For a character class. It has whole blocks, so that it holds emoji newer than this Python."""
_JOINING_SCRIPTS = "\u0620-\u06d3\u06fa-\u06ff\u0750-\u077f\u0900-\u0dff\u1000-\u109f\u1780-\u17b3"
"""Arabic, those of India and Sri Lanka, Myanmar and Khmer."""
_BLANKS = (
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
"""Letters, marks and symbols that are as unseen as the format characters."""
_FLAGS = "|".join(
    "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
)
"""England's, Scotland's and Wales's are spelt in unseen tags. Any other tags are hidden text."""
SHAPING = (
    f"(?<=[{EMOJI}])\ufe0f?\u200d(?=[{EMOJI}])"
    f"|(?<=[{EMOJI}])[\ufe0e\ufe0f]"
    "|(?<=[0-9#*])\ufe0f(?=\u20e3)"
    f"|(?<=🏴)(?:{_FLAGS})"
    f"|(?<=[{_JOINING_SCRIPTS}])[\u200c\u200d]"
    "|(?<=[\u3400-\u9fff\U00020000-\U0003ffff])[\ufe00-\ufe02\U000e0100-\U000e01ef]"
)
"""A pattern for those that change how their neighbours look: in an emoji, in a word of a script
whose letters join, or as the variant of a Chinese character."""


def is_unseen(character: str) -> bool:
    return unicodedata.category(character) == "Cf" or bool(re.match(_BLANKS, character))


def as_seen(text: str) -> str:
    """Without what pages and chat programs slip into long words, unseen.

    The one that shows Latin letters backwards stays, since the text is then not what was seen.
    """
    if text.isascii():
        return text
    return "".join(one for one in text if one == "\u202e" or not is_unseen(one))

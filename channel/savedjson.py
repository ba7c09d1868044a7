"""JSON as it comes back from an editor, a chat or another program."""

import json
import re

from mano.channel.binary import Malformed

_OPENING = re.compile(r'^[ \t\ufeff]*+(?=\{)|(?=\{\s*+")', re.MULTILINE)


def saved_object(text: str, what: str) -> object:
    """The one JSON object in a text, which may have words or a code fence around it."""
    opening = _OPENING.search(text)
    if opening is None or text.lstrip().startswith("["):
        raise Malformed(f"{what} is {'not a JSON object' if text.strip() else 'empty'}")
    try:
        value, end = json.JSONDecoder().raw_decode(text, opening.end())
    except RecursionError:
        raise Malformed(f"{what} is nested too deeply") from None
    except ValueError as error:
        raise Malformed(f"{what} is not JSON: {error}") from None
    if "{" in text[end:]:
        raise Malformed(f"{what} has more than one JSON object in it: keep only one")
    return value

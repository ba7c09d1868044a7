"""An invitation: one line that names a node, its chain and a game."""

import re
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Self
from urllib.parse import quote, unquote, urlsplit

from mano.channel.apps import app_id_of, short_id
from mano.channel.urls import parse_url
from mano.rules.errors import ManoError

_NODE = r"https?://(?:(?!https?://)\S)+"
"""Its path may hold a hash too, so it runs to the last one before the next URL."""
_FORM = re.compile(rf"mano\+({_NODE})/([0-9a-f]{{64}})(?:/([0-9a-f]{{16}}))?/?", re.IGNORECASE)
_AMONG_WORDS = re.compile(rf"{_FORM.pattern}(?![0-9a-z/])", re.IGNORECASE)
_BEFORE = re.compile(r"^(manojoin)?\W*(https?://[^#]*#)?")
MOST_CHARACTERS = 2000


@dataclass(frozen=True)
class Invitation:
    """It has no character that a shell treats specially, so it can be pasted unquoted."""

    node: str
    genesis_hash: bytes
    app_id: int | None = None
    """None invites to the chain, and to no game yet."""

    def __str__(self) -> str:
        game = "" if self.app_id is None else f"/{short_id(self.app_id)}"
        return f"mano+{self.node}/{self.genesis_hash.hex()}{game}"

    def link(self, page: str | None) -> str | None:
        """For a browser, if there is a `page`. A fragment goes to no server, and suits any copy."""
        return page and f"{parse_url(page)}/#{quote(str(self), safe=':/+[]')}"

    @property
    def is_local(self) -> bool:
        """Whether the node that it names can be reached from this machine alone."""
        host = urlsplit(self.node).hostname or ""
        try:
            return ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read one, or a link, as chat programs deliver it: wrapped, quoted, or among words."""
        text = re.sub(r"#\S+", lambda fragment: unquote(fragment[0]), text[:MOST_CHARACTERS])
        found = {match[0].rstrip("/"): match for match in _AMONG_WORDS.finditer(text)}
        if len(found) > 1:
            raise ManoError(f"this holds {len(found)} invitations: give one", "bad_invitation")
        joined = _BEFORE.sub("", "".join(text.split())).rstrip("<>'\"`.“”")
        whole = next(iter(found.values()), None)
        match = _FORM.fullmatch(joined) or whole
        if match and whole and match[1] != whole[1]:
            message = "it is unclear where the invitation ends: give it alone, on one line"
            raise ManoError(message, "bad_invitation")
        if match is None:
            message = "the invitation is cut short or damaged: it reads mano+http://HOST/CHAIN/ID"
            raise ManoError(message, "bad_invitation")
        app_id = app_id_of(match[3]) if match[3] else None
        return cls(parse_url(match[1]), bytes.fromhex(match[2]), app_id)

    @staticmethod
    def resembles(text: str) -> bool:
        return "/" in text

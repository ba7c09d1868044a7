"""The links that open `mano ui`."""

from mano.channel.apps import short_id


def opening_link(url: str, token: str) -> str:
    """The token is in the fragment, which a browser puts in no request and no Referer."""
    return f"{url}/#/?token={token}"


def game_link(link: str, app_id: int) -> str:
    """An opening link that leads straight to one game."""
    return link.replace("#/?", f"#/games/{short_id(app_id)}?", 1)

"""Options that several programs share."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import click

from mano.channel.urls import parse_url
from mano.rules.errors import ManoError
from mano.service.runtime.children import NTFY_TOKEN


def _ntfy_server(text: str) -> str:
    """Posted to a topic's URL, a message would be published there whole, its own topic in it."""
    url = urlsplit(parse_url(text))
    if url.path:
        server = f"{url.scheme}://{url.netloc}"
        message = f"--ntfy takes a server with no topic or path, like {server}"
        raise ManoError(f"{message}: each player chooses a topic", "bad_url")
    return url.geturl()


node_option = click.option(
    "--node",
    envvar="MANO_NODE",
    show_envvar=True,
    multiple=True,
    callback=lambda context, option, urls: " ".join(urls) or None,
    metavar="URL",
    help="The node to ask. May be repeated: a claim that any of them shows is answered.",
)
on_alert_option = click.option(
    "--on-alert",
    metavar="COMMAND",
    help="A shell command to run for each alert, with the details as JSON on standard input.",
)
notify_option = click.option(
    "--notify",
    envvar="MANO_NOTIFY",
    show_envvar=True,
    multiple=True,
    metavar="URL",
    help="Send each alert to this Apprise URL, such as ntfy://HOST/TOPIC. May be repeated.",
)
ntfy_option = click.option(
    "--ntfy",
    metavar="URL",
    type=_ntfy_server,
    help="An ntfy server, through which the tower tells players who give it a topic. "
    f"{NTFY_TOKEN} may hold an access token for it.",
)
names_option = click.option(
    "--name",
    "names",
    multiple=True,
    metavar="HOST:PORT",
    help="Take logins made out to this name, as wallets dial it. Needed for other machines' "
    "wallets. 0.0.0.0 is any address of this one. May be repeated.",
)
proxy_option = click.option(
    "--proxy",
    "proxies",
    multiple=True,
    metavar="IP",
    type=ip_address,
    help="A proxy or follower on another machine, whose X-Forwarded-For is believed. Repeatable.",
)

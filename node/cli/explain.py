"""`mano-node explain`."""

import re

import click

from mano.channel.apps import App, app_id_of, short_id
from mano.channel.binary import Json
from mano.channel.replies import TransactionDetail
from mano.channel.shapes import parse_app_id
from mano.node.explorer.explanation import app_lines, app_payouts, transaction_lines
from mano.rules.errors import ManoError
from mano.rules.text import printable, quoted
from mano.service.chain.client import NodeClient, Refused
from mano.service.cli.commands import json_option, print_json
from mano.service.runtime.eventloop import run

SEARCHED_APPS = 20_000
"""The start of an id is looked for among the newest games only."""

Explained = tuple[Json, list[str]]


# A decimal app id may be negative, and is then no option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("subject", metavar="HASH|ID")
@click.option("--node", "url", required=True, metavar="URL", help="The node to ask.")
@json_option
def explain(subject: str, url: str, as_json: bool) -> None:
    """Say why a transaction was refused or had no effect, or give a game's claims and payout.

    ID is a game's 16 hex digits, a unique start of them, or its decimal app id.
    """
    facts, lines = run(_explain(url, subject.strip().lower().removeprefix("0x")))
    if as_json:
        print_json({**facts, "explanation": lines})
    else:
        click.echo("\n".join(map(printable, lines)))


async def _explain(url: str, subject: str) -> Explained:
    async with NodeClient(url) as node:
        if re.fullmatch("[0-9a-f]{64}", subject):
            return await _transaction(node, subject)
        if re.fullmatch("[0-9a-f]{1,15}", subject):
            app = await _app_starting(node, subject)
        elif re.fullmatch("[0-9a-f]{16}", subject):
            app = await node.app(app_id_of(subject))
        elif re.fullmatch("-?[0-9]+", subject):
            app = None
        else:
            message = f"{quoted(subject)} is neither a hash of 64 hex digits nor a game's id"
            raise ManoError(message, "bad_id")
        if app is None and re.fullmatch("-?[0-9]+", subject):
            app = await node.app(parse_app_id(subject))
        if app is None:
            raise ManoError(f"the node knows no game {subject}", "unknown_app")
        return await _game(node, app)


async def _transaction(node: NodeClient, digits: str) -> Explained:
    try:
        reply = await node.ask(TransactionDetail, f"/transactions/{digits}")
    except Refused as refusal:
        if refusal.status != 404:
            raise
        if refusal.reason == "not_found":
            message = "the transaction is in no block, is not waiting, and was not refused lately"
            raise ManoError(message, "not_found") from None
        facts = {"transaction_hash": digits, "status": "not_found", "reason": refusal.reason}
        why = str(refusal).split("turned away: ", 1)[-1]
        return facts, [f"It was refused ({refusal.reason}): {why}.", "It cost nothing."]
    shown = "transaction_hash type_name sender app_id fee status block_height effect reason"
    given = reply.to_json()
    return {name: given[name] for name in shown.split()}, list(transaction_lines(reply))


async def _app_starting(node: NodeClient, start: str) -> App | None:
    matches, searched = list[App](), 0
    async for app in node.apps(newest_first=True):
        if short_id(app.id).startswith(start):
            matches.append(app)
        searched += 1
        if len(matches) > 1:
            first, second = (short_id(match.id) for match in matches)
            raise ManoError(f"{start} starts both {first} and {second}", "ambiguous_id")
        if searched == SEARCHED_APPS:
            break
    return matches[0] if matches else None


async def _game(node: NodeClient, app: App) -> Explained:
    # A block may have brought another claim since the one that `app` shows.
    last = app.claim.final_seq if app.claim else -1
    claims = [claim for claim in await node.claims(app.id) if claim.final_seq <= last]
    listed = [claim.to_json() for claim in claims]
    facts = {"app": app.to_json(), "claims": listed, "payouts": app_payouts(app)}
    return facts, list(app_lines(app, claims, (await node.info()).height))

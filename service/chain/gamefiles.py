"""A game's file, made whole from the verified view."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from mano.channel.apps import App
from mano.channel.gamefile import GameFile
from mano.channel.proofs import Handover
from mano.channel.resultproof import ResultProof, SealedApp, leading_to
from mano.channel.stakes import Stakes
from mano.channel.state import app_in, app_key
from mano.channel.trust import BadProof
from mano.rules.errors import ManoError
from mano.service.chain.asking import any_answer
from mano.service.chain.lookups import View, look_up, moves_of, no_such_game, signed_stakes
from mano.service.chain.nodeapi import NodeApi
from mano.service.chain.source import Facts, Source


async def completed(view: View, held: GameFile, handovers: Sequence[Handover] = ()) -> GameFile:
    """With all that the chain has of its game. What is held is checked, and not asked for again.

    The moves are worth having even from nodes that give no stakes, or no proof.
    """
    app_id, proof = held.app_id, held.proof
    if proof:
        app = proof.paid_app(held.genesis_hash, app_id)
    else:
        facts, *_ = await look_up(view, [app_key(app_id)])
        if (found := app_in(facts.values, app_id)) is None:
            raise no_such_game(app_id)
        if (app := found).result and not view.is_split:
            with suppress(ManoError):
                proof = await _result_proof(view, facts, app_id, handovers)
    file = replace(held, terms=app.terms(), result=app.result, proof=proof)
    if not app.has_moves(held.receipts[: app.length]):
        file = file.with_filed(await moves_of(view, app))
    return replace(file, stakes=await _stakes(view, app, held))


async def _stakes(view: View, app: App, held: GameFile) -> Stakes | None:
    with suppress(ManoError):
        if held.stakes:
            held.stakes.require(held.genesis_hash, app)
            return held.stakes
    with suppress(ManoError):
        return await signed_stakes(view, app)
    return None


async def _result_proof(
    view: View, facts: Facts, app_id: int, known: Sequence[Handover]
) -> ResultProof:
    """The view keeps only the validators that it has come to, so the way there may be asked for."""
    genesis, anchor, [of_app] = view.belief.genesis, view.belief.anchor, facts.proofs
    assert genesis and anchor and of_app.value
    sealed = SealedApp(facts.header, of_app.value, of_app.siblings)
    most = anchor.present_set(genesis).serial

    def checked(handovers: Sequence[Handover]) -> ResultProof:
        proof = ResultProof(genesis, leading_to(facts.header, handovers), sealed)
        proof.paid_app(genesis.hash, app_id)
        return proof

    async def ask(source: Source[NodeApi]) -> ResultProof:
        handovers = list[Handover]()
        while len(handovers) < most and (page := await source.client.handovers(len(handovers))):
            handovers += page
        return checked(handovers)

    with suppress(BadProof):
        return checked(known)
    return (await view.ask(ask, any_answer))[0]

"""Only what the page shows, under the scheme that it shows, bears on a verdict."""

import json
import re
from contextlib import ExitStack

import pytest
from playwright.async_api import expect

from mano.rules.rng import commitment_to
from mano.verifier.sites.crash import BcGame
from tests.kit.browsing import DESKTOP, PHONE, browsing
from tests.kit.world import World
from tests.verifier.endings import ended
from tests.verifier.rounds import BC, STAKE
from tests.wallet.pages.served.ui import Ui, button, look

BUSTABIT = "b2acd37fbdb5509926ab5d7329704c840f8467266c90019682f3b260a029bdba"


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
async def page(request, tmp_path):
    with World(tmp_path) as world, ExitStack() as world.scope:
        async with browsing() as browser:
            yield await browser.open(Ui(world.player()).link("/verify"), request.param)


async def enter(page, game="", scheme="", **typed):
    if game:
        await page.get_by_label("What to verify").select_option(game)
    if scheme:
        await page.get_by_role("combobox", name="Scheme").select_option(scheme)
    for name, text in typed.items():
        await page.locator(f"[name={name}]").fill(text)


async def finds(page, words):
    await button(page, "Verify").click()
    await expect(page.get_by_role("region", name="Verdict")).to_contain_text(words)


async def test_nothing_of_one_scheme_stays_to_spoil_a_round_of_another(page):
    await enter(page, "limbo", "stake", **STAKE, expect="1.28")
    await finds(page, "Verified")
    await enter(page, "keno", expect="36 2 17")
    await finds(page, re.compile("^Unchecked.*it is true, but only 3 of the 10"))
    await expect(page.locator("[name=commitment]")).to_have_value(STAKE["commitment"])
    await look(page, f"verify-part-{page.viewport_size['width']}")

    await enter(page, "crash")
    await expect(page.locator("[name=commitment]")).to_have_value("")
    stakes = {"commitment": commitment_to(BC), "salt": "a salt", "terminating_hash": BC}
    await enter(page, hash=BC, **stakes)
    await enter(page, scheme="bustabit-v2", hash=BUSTABIT, expect="1.26")
    await finds(page, "UncheckedThe result matches")

    await enter(page, "history", text=f"rate,hash,salt\n2.10,{BC},{BcGame.salt}")
    await finds(page, "1 round: 1 unchecked")


async def test_a_game_file_says_who_was_paid_what_unless_its_proof_is_edited(page):
    file = ended("resigned")
    text, verdict = json.dumps(file.to_json()), page.get_by_role("region", name="Verdict")
    await enter(page, "game", text=text)
    await finds(page, "VerifiedEvery move is sound, and the result is proved.")
    for words in (
        "9.9 ZBC",
        f"resignation by seat {file.terms.opening_seat}",
        file.genesis_hash.hex(),
    ):
        await expect(verdict).to_contain_text(words)
    await look(page, f"verify-proof-{page.viewport_size['width']}")

    await enter(page, text=text.replace(file.proof.app.siblings[0].hex(), "ab" * 32))
    await finds(page, "MismatchIts proof does not hold")
    await expect(verdict).not_to_contain_text("paid")

"""Another project's verifier judges the proofs of a real node."""

import asyncio
import json
import shutil
import subprocess
from bisect import bisect_left
from pathlib import Path

import pytest

from mano.channel.bodies import SendZBC
from mano.channel.state import account_key
from mano.channel.tree import Leaf, path_of
from tests.conftest import lacking
from tests.node.kit import CREATOR, JOINER, OPENER_WINS, key, settlement

PAID = [key(number).account for number in range(40)]


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    if not shutil.which("go"):
        lacking("Go is not installed")
    program, source = tmp_path_factory.mktemp("ics23") / "judge", Path(__file__).with_name("ics23")
    subprocess.run(["go", "build", "-buildvcs=false", "-o", program], cwd=source, check=True)

    async def verdicts(api, claims):
        root = (await api.get("/blocks/latest"))["state_root"]
        text = json.dumps([{"root": root} | claim for claim in claims])
        return json.loads(
            await asyncio.to_thread(subprocess.check_output, program, input=text.encode())
        )

    return verdicts


@pytest.fixture
async def app(api):
    for account in PAID:
        await api.send(CREATOR, SendZBC(1), recipient=account)
    app = await api.start()
    await api.apply(JOINER, settlement(app, OPENER_WINS))
    return app


def flipped(digits):
    return f"{int(digits[0], 16) ^ 1:x}{digits[1:]}"


async def test_it_accepts_the_proofs_of_apps_and_accounts_and_no_altered_one(api, app, verdicts):
    paths = f"/apps/{app.id}/proof", *(f"/accounts/{account}/proof" for account in PAID)
    proofs = [await api.get(path) for path in paths]
    assert await verdicts(api, [{"present": one} for one in proofs]) == [True] * len(proofs)
    altered = [
        {"present": one | change}
        for one in proofs
        for change in (
            {"value": flipped(one["value"])},
            {"key": flipped(one["key"])},
            {"siblings": one["siblings"][:-1]},
            {"siblings": [flipped(one["siblings"][0]), *one["siblings"][1:]]},
        )
    ]
    assert await verdicts(api, altered) == [False] * len(altered)


async def test_it_accepts_an_absence_between_neighbours_and_no_other(api, app, verdicts):
    nodes = api.node.store.state().tree.nodes()
    keys = sorted((node.key for node in nodes if isinstance(node, Leaf)), key=path_of)
    proofs = (await api.call("/proofs", {"keys": [one.hex() for one in keys]}))["proofs"]
    beside = [None, *proofs, None]

    def between(absent, skipping=0):
        at = bisect_left(keys, path_of(absent), key=path_of)
        return {"absent": absent.hex(), "left": beside[at], "right": beside[at + 1 + skipping]}

    unknown = [account_key(key(f"nobody {number}").account) for number in range(200)]
    claims = [
        *map(between, unknown),
        between(bytes.fromhex((await api.get("/apps/7/proof"))["key"])),
    ]
    assert None in (claim["left"] and claim["right"] for claim in claims)
    assert await verdicts(api, claims) == [True] * len(claims)
    assert await verdicts(api, [between(one, skipping=1) for one in keys]) == [False] * len(keys)

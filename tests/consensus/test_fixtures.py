import ast
import json
import re
from pathlib import Path

import pytest

from tests.consensus.runner import Runner

ROOT = Path(__file__).parents[2]
FIXTURES = sorted(Path(__file__).parent.glob("v*/*.json"))
CONSENSUS = [
    *ROOT.glob("node/ledger/*.py"),
    *ROOT.glob("node/chain/*.py"),
    *(
        ROOT / f"channel/{name}.py"
        for name in ("binary", "blocks", "bodies", "genesis", "headers", "transactions", "versions")
    ),
]


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_every_step_gives_what_the_fixture_expects(path):
    fixture = json.loads(path.read_text())
    runner = Runner(fixture["genesis"], fixture["authority_seed"])
    assert runner.tip() == fixture["block_0"]
    for step in fixture["steps"]:
        assert runner.run(step["do"]) == step["expect"], step["about"]


def reasons_in_fixtures():
    text = "".join(path.read_text() for path in FIXTURES)
    return set(re.findall(r'"(?:reason|refused)": "(\w+)"', text))


def reasons_in_source(path):
    """The single words that are given to an error, or that its class has as `reason`."""
    for node in ast.walk(ast.parse(path.read_text())):
        match node:
            case ast.Call(ast.Name(), [_, *values]):
                pass
            case ast.Assign([ast.Name("_DERIVED")], ast.Tuple(pairs)):
                values = [pair.elts[0] for pair in pairs]
            case ast.Assign([ast.Name("reason")], value):
                values = [value]
            case _:
                continue
        words = (value.value for value in values if isinstance(value, ast.Constant))
        yield from (word for word in words if isinstance(word, str) and word.isidentifier())


def test_every_reason_that_the_code_can_give_has_a_fixture():
    reasons = {reason for path in CONSENSUS for reason in reasons_in_source(path)}
    assert {"not_higher", "channel_app", "bad_seed", "wrong_ticks", "unsupported_escrow"} <= reasons
    assert reasons <= reasons_in_fixtures()


def test_the_protocol_page_names_exactly_the_reasons_that_have_fixtures():
    page, tabled = (ROOT / "docs/protocol.md").read_text(), set()
    for table in re.findall(r"(?:^\|.*\n)+", page, re.MULTILINE):
        heads, _, *rows = (line.split("|") for line in table.splitlines())
        for column in (at for at, head in enumerate(heads) if re.search("Reason|fails", head)):
            tabled.update(re.findall(r"`(\w+)`", " ".join(row[column] for row in rows)))
    assert tabled == reasons_in_fixtures()

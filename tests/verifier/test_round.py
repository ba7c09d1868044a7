import hmac
import json
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mano.rules import ManoError
from mano.rules.rng import Draws
from mano.verifier import BadInput, schemes, verify_round
from mano.verifier.steps import commitment_command
from mano.verifier.typed import read_hundredths
from tests.verifier.rounds import COMMITMENT, HOSTILE, SEED, SEEDS, example

each_scheme = pytest.mark.parametrize("scheme", schemes(), ids=lambda scheme: scheme.name)


def holds(finding):
    return [check.holds for check in finding.checks]


def shell(command):
    return subprocess.check_output(["sh", "-c", command], text=True).split()[-1]


@pytest.mark.parametrize(
    ("commitment", "expect", "checks", "verdict"),
    [
        (COMMITMENT, "17", [True, True], "verified"),
        (f" 0x{COMMITMENT.upper()}\n", " 17 ", [True, True], "verified"),
        (COMMITMENT, "18", [True, False], "mismatch"),
        ("0" * 64, "17", [False, True], "mismatch"),
        ("0" * 64, "", [False, None], "mismatch"),
        ("", "18", [None, False], "mismatch"),
        (COMMITMENT, "", [True, None], "unchecked"),
        ("", "", [None, None], "unchecked"),
    ],
    ids=lambda value: str(value)[:14],
)
def test_verified_takes_both_checks(commitment, expect, checks, verdict):
    finding = example("roulette", commitment=commitment, expect=expect)
    assert (finding.result, holds(finding), finding.verdict) == (17, checks, verdict)


def test_with_no_commitment_a_matching_round_is_never_verified():
    finding = example("roulette", expect="17")
    assert finding.verdict == "unchecked"
    assert "no commitment" in finding.summary


def test_a_result_is_rounded_down():
    assert example("limbo", nonce="0", commitment=COMMITMENT, expect="4.87").verdict == "verified"
    rounded = example("limbo", nonce="0", commitment=COMMITMENT, expect="4.88")
    assert (rounded.result, rounded.verdict) == (487, "mismatch")
    assert "rounded down" in rounded.slips[0]


def test_the_outside_vectors_verify(vectors):
    for known in vectors("betkyo")["rounds"]:
        typed = {name: str(known[name]) for name in (*SEEDS, "commitment")}
        seen = {"roulette": "roulette", "sic-bo": "sicbo", "koban": "koban10"}
        seen = {table: json.dumps(known[name]) for table, name in seen.items()}
        for table, text in (seen | {"limbo": f"{known['limbo_hundredths'] / 100}x"}).items():
            assert verify_round(table, typed | {"expect": text}).verdict == "verified"
        assert [step.u for step in verify_round("koban", typed).steps] == known["u"][:10]


@each_scheme
def test_a_result_verifies_as_it_is_written_or_as_json_and_another_does_not(scheme):
    findings = [example(scheme.name, **seeds) for seeds in _some_seeds(scheme)]
    for seeds, finding in zip(_some_seeds(scheme), findings, strict=True):
        as_json = json.dumps(finding.result, sort_keys=True).strip('"')
        for text in finding.result_text, *[as_json] * (not scheme.layout.in_hundredths):
            again = example(scheme.name, **seeds, commitment=COMMITMENT, expect=text)
            assert again.verdict == "verified", text
    other = next(one for one in findings if one.result != findings[0].result)
    wrong = example(scheme.name, **_some_seeds(scheme)[0], expect=other.result_text)
    assert wrong.verdict == "mismatch"
    assert findings[0].scene.pieces and findings[0].rules[0].startswith(scheme.name)


def _some_seeds(scheme):
    return [{"salt" if scheme.layout.salted else "nonce": str(number)} for number in range(6)]


@pytest.mark.parametrize(
    ("table", "text"),
    [
        *[("limbo", text) for text in ("1.86", "1,86", "1.86x", "x1.86", "1.86 ×", "１.８６")],
        *[("limbo", text) for text in ("1.860", "1.8600000000000001", "1.8599999999999999")],
        ("dice", "46,83"),
        ("roulette", "17.0"),
        ("sic-bo", "3-2-1"),
        ("sic-bo", "1, 2, 3"),
        ("koban", "HHHTH"),
        ("koban", "heads heads heads tails"),
        ("plinko", "LLLRLLRLLRRR"),
        ("mines", "d1 c2 B3"),
        ("video-poker", "Kd 5d 8c 2h Kc 4d Th"),
        ("fukubukuro", "0.5x"),
        ("chinchiro", "3 2 1"),
    ],
)
def test_a_result_is_read_as_people_write_it(table, text):
    assert example(table, expect=text).checks[1].holds


@pytest.mark.parametrize(
    ("table", "text"),
    [
        ("limbo", "186x"),
        ("limbo", "186.00"),
        ("limbo", "1.8"),
        ("limbo", "187"),
        ("sic-bo", "3 4"),
        ("sic-bo", "3 2 1 1"),
        ("mines", "b3 c3"),
        ("plinko", "LLRR"),
        ("video-poker", "5d Kd"),
        ("fukubukuro", "1x"),
    ],
)
def test_a_result_that_is_only_close_is_a_mismatch(table, text):
    assert example(table, expect=text).verdict == "mismatch"


@pytest.mark.parametrize(
    ("table", "text", "reason"),
    [
        ("keno", " ".join(map(str, example("keno").result[7:2:-2])), "only 3 of the 10"),
        ("sic-bo", "3 2", "only 2 of the 3"),
        ("mines", "c2 b3", "only 2 of the 3"),
        ("plinko", "LLLR", "only 4 of the 12"),
        ("mines", example("mines", mines="5").result_text, "only the first 3"),
        ("plinko", example("plinko", rows="16").result_text, "only the first 12"),
        ("pagoda", "2", "by chance"),
        ("pagoda", "1", "by chance"),
        ("holdem", "5 8", "give the cards"),
        ("blackjack", "24 17 6 28 12 17 38 20 3 45 37 47 1", "first 12"),
        ("roulette", "36x", "depends on the bet"),
        ("keno", "Hits: 2 of 5 (3 17)", "depends on the bet"),
        ("limbo", "you won 1,500", "depends on the bet"),
        ("mines", "1.12x", "depends on the decisions"),
        ("video-poker", "high card", "depends on the decisions"),
    ],
)
def test_what_cannot_be_compared_in_full_is_unchecked_with_the_reason(table, text, reason):
    finding = example(table, commitment=COMMITMENT, expect=text)
    assert finding.verdict == "unchecked" and reason in finding.summary


@pytest.mark.parametrize("text", ["1,234.56x", "1.234,56", "1 234,56", "1'234.56", "1234.56"])
def test_a_multiplier_may_have_its_thousands_grouped(text):
    assert read_hundredths(text) == 123_456


@pytest.mark.parametrize(
    ("table", "text", "how"),
    [("koban", "HH", "as far as"), ("sic-bo", "1 2 3", "order")],
)
def test_a_match_that_is_not_exact_says_how_it_fits(table, text, how):
    assert how in example(table, expect=text).checks[1].text


@pytest.mark.parametrize(
    ("table", "typed", "name", "cause"),
    [
        ("limbo", {"expect": "1,860"}, "expect", "thousands or three decimals"),
        ("limbo", {"expect": "186"}, "expect", "could be 186 or 1.86"),
        ("holdem", {"expect": "A? 5?"}, "expect", "means nothing"),
        ("holdem", {"expect": "Dealer 7? 5?"}, "expect", "means nothing"),
        ("crash", {"scheme": "stake", "hash": SEED[1:]}, "hash", "64 hex digits"),
        ("limbo", {"expect": "Jan 86"}, "expect", "not a number"),
        ("sic-bo", {"expect": "2001-02-03"}, "expect", "date"),
        ("holdem", {"expect": "Kd Zz"}, "expect", "'zz'"),
        ("limbo", {"nonce": "-1"}, "nonce", "whole number"),
        ("limbo", {"nonce": "1.000"}, "nonce", "could be 1 or 1000"),
        ("limbo", {"nonce": "9" * 19}, "nonce", "18 digits"),
        ("limbo", {"commitment": COMMITMENT[1:]}, "commitment", "63 characters"),
        ("limbo", {"server_seed": ""}, "server_seed", "missing"),
        ("crash", {"salt": ""}, "salt", "missing"),
        ("limbo", {"client_seed": "x" * 4_097}, "client_seed", "too long"),
        ("limbo", {"bag": "ume"}, "bag", "takes no"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_cannot_be_read_is_refused_by_its_name(table, typed, name, cause):
    with pytest.raises(BadInput, match=cause) as refusal:
        example(table, **typed)
    assert refusal.value.name == name


@settings(max_examples=150)
@given(st.sampled_from(schemes()), st.data())
def test_any_text_in_any_input_gives_a_finding_or_a_refusal(scheme, data):
    names = [one.name for one in scheme.inputs if one.name != "game_number"]
    texts = st.text(max_size=12) | st.text("0123456789.,x -{}[]\"'hkd\ud800", max_size=12)
    typed = data.draw(st.dictionaries(st.sampled_from(names), texts, max_size=3))
    typed |= {"earlier": typed["earlier"][:2]} if "earlier" in typed else {}
    try:
        finding = example(scheme.name, **typed)
    except ManoError as error:
        assert str(error).isprintable()
    else:
        assert finding.scene.pieces and finding.summary and json.dumps(finding.to_json(True))


@pytest.mark.parametrize(
    ("table", "typed", "shown"),
    [
        ("mines", {"mines": "5"}, 5),
        ("plinko", {"rows": " 16 "}, 16),
        ("towers", {"tiles": "5", "traps": "3.0"}, 27),
    ],
)
def test_a_table_takes_its_own_options(table, typed, shown):
    assert len(example(table, **typed).steps) == shown


def test_the_rules_say_whose_mapping_they_are():
    assert "mines (mines 3, scheme mano): this mapping is mano's own" in example("mines").rules[0]
    assert "outside vectors" in example("limbo").rules[0]


def test_decisions_replay_to_the_final_hand_and_the_pay():
    finding = example("video-poker", actions="Kd Kc", expect="Kd 4d 10h 6d Kc")
    played = finding.to_json()["played"]
    assert played["hands"]["final"] == ["K♦", "4♦", "10♥", "6♦", "K♣"]
    assert (played["actions"], played["pay"], holds(finding)[1]) == (["hold 1 5"], 100, True)
    assert example("koban", actions="heads heads cash out", expect="3.84x").checks[1].holds
    assert [step.cursor for step in example("holdem", actions="fold").steps] == list(range(7))


def test_decisions_that_do_not_fit_are_refused_but_hide_no_mismatch():
    with pytest.raises(ManoError, match="over before"):
        example("koban", actions="tails heads")
    finding = example("koban", actions="tails heads", commitment="0" * 64)
    assert finding.verdict == "mismatch"
    assert "do not replay" in finding.notes[-1]


@pytest.mark.parametrize("separator", ["", ":", " - "])
def test_a_digest_is_the_hmac_of_client_seed_separator_and_nonce(separator):
    wanted = hmac.digest(SEED.encode(), f"betkyo{separator}1".encode(), "sha256").hex()
    finding = example("digest", separator=separator, expect=wanted[:8].upper())
    assert (finding.result, holds(finding)) == (wanted, [None, True])


@pytest.mark.parametrize("table", ["keno", "crash"])
def test_a_salt_of_a_later_version_is_refused_by_name_and_a_foreign_one_is_taken(table):
    with pytest.raises(ManoError, match="'mano2:'") as refusal:
        example(table, salt="mano2:abc")
    assert refusal.value.reason == "unknown_version"
    foreign = example(table, salt="manos:abc")
    assert foreign.result == foreign.question.layout.result(Draws(SEED, "manos:abc"))


def test_a_seed_too_long_to_be_secret_is_pointed_out():
    assert not example("limbo").notes
    assert "anyone who saw its commitment" in example("limbo", server_seed="a" * 65).notes[0]


@pytest.mark.parametrize(
    ("table", "typed"),
    [
        ("limbo", {}),
        ("limbo", {"server_seed": "-n $(x) 'a' \"b\" `c` %s\\", "client_seed": "-%d\\n'$HOME!"}),
        ("limbo", {"server_seed": f"año\0{HOSTILE}\n", "client_seed": f"大吉\0{HOSTILE}"}),
        ("digest", {"separator": ":"}),
        ("keno", {"salt": "mano1:año"}),
        ("crash", {}),
        ("crash", {"scheme": "bustabit-v2"}),
        ("crash", {"scheme": "bustabit-v3"}),
        ("plinko", {"scheme": "stake"}),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_the_openssl_lines_print_the_digests_that_were_used(table, typed):
    finding = example(table, **typed)
    for step in {finding.steps[0], finding.steps[-1]}:
        assert step.command.isascii() and step.command.isprintable()
        assert shell(step.command) == step.digest
    printed = shell(commitment_command(finding.question.server_seed, finding.question.layout))
    assert example(table, **typed, commitment=printed).checks[0].holds


def test_each_step_says_what_its_draw_gave():
    assert example("sic-bo").steps[0].outcome == "floor(u × 6) = 2, which gives 3"
    assert example("limbo").steps[0].outcome == "1.86x"
    race = [step.outcome for step in example("andar-bahar").steps]
    assert "gives" not in race[3] and race[4].endswith("gives A♣")
    assert example("keno").steps[9].outcome == str(example("keno").result[9])

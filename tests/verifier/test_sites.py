import hmac
import json
from hashlib import sha256

import pytest

from mano.rules import ManoError
from mano.rules.rng import commitment_to
from mano.rules.tables.mines import Mines
from mano.verifier import verify_history_text, verify_round
from mano.verifier.sites.crash import BcGame, BustabitV3, StakeCrash
from tests.verifier.rounds import BC, STAKE, flags, verify_json

BUSTABIT = "df5d54b8ca42cb40ea80e8ba74b3281f7b9d49bc27fecbe104847de1e91e4929"
BEFORE = "6774946598022d9a372de73895fe3ebd192accd79eaf762ed82defca8f60c26f"


def stake(game, expect, seeds=STAKE, **options):
    return verify_round(game, seeds | {"scheme": "stake", "expect": expect} | options)


def crash(scheme, link, **typed):
    return verify_round("crash", {"scheme": scheme, "hash": link} | typed)


def test_stakes_published_rounds_verify(vectors):
    published = vectors("stake")
    for known in published["rounds"]:
        seeds = {name: str(known[name]) for name in ("server_seed", "client_seed", "nonce")}
        seeds["commitment"] = commitment_to(known["server_seed"])
        for game, name, options in (
            *((game, game, {}) for game in ("dice", "limbo", "roulette", "keno")),
            *((game, "cards", {}) for game in ("blackjack", "hilo", "baccarat")),
            ("video-poker", "video_poker", {}),
            ("mines", "mines_24_sorted_from_1", {"mines": "24"}),
            ("plinko", "plinko_16", {"rows": "16"}),
            ("wheel", "wheel_50", {"segments": "50"}),
        ):
            seen = json.dumps(known[name]).strip('"')
            assert stake(game, seen, seeds, **options).verdict == "verified", game
            assert (
                stake(game, seen, seeds | {"client_seed": "other"}, **options).verdict == "mismatch"
            ), game
    for known in published["crash"]:
        finding = crash("stake", known["hash"], expect=str(known["unrounded"]))
        assert (finding.result, finding.checks[1].holds) == (int(known["unrounded"] * 100), True)


# One case for each game, from the tests of provably-fair-betting/verifierform-stake.
@pytest.mark.parametrize(
    ("game", "client_seed", "server_seed", "options", "seen"),
    [
        ("primedice", "6bf42afdf7e5f6ca64c16736c750b24b", "f9aa75c7fb39ea34fb6bd43b99357479",
         {}, "23.22"),
        ("diamonds", "7dbf887dbe97259c5e48b76afa459c06", "5f6de4c2f18ecbbfc1919851cd0770b7",
         {"nonce": "8"}, "cyan yellow green pink red"),
        ("diamonds", "7dbf887dbe97259c5e48b76afa459c06", "5f6de4c2f18ecbbfc1919851cd0770b7",
         {"nonce": "1"}, "green blue purple cyan green"),
        ("flip", "247e90a65d07b3c4d629ada402918f03", "8b9c7cf18c001dfb7ea6f6fe52f3df95",
         {}, "HHHHTHHHHTHHTTHHTHHT"),
        ("rock-paper-scissors", "ae8378fe6eadaa711af43746ea6766e0",
         "b3f276eca635f24d58e8f3822ba1d15c", {}, "paper rock scissors rock paper scissors paper"),
        ("dragon-tower", "2a73709723181740d73e64233275c29c", "f0344667883e7628a041d8e500e6d203",
         {"difficulty": "easy"}, "1 2 0 / 0 1 2 / 1 0 2 / 3 2 0 / 0 2 3 / 2 1 3 / 3 0 1 / 2 0 3"),
        ("dragon-tower", "2a73709723181740d73e64233275c29c", "f0344667883e7628a041d8e500e6d203",
         {"difficulty": "master", "nonce": "4"}, "0 0 0 1 3 3 2 1 2"),
        ("moles", "d92549aa62e5091371536bf5ee9dfb21", "9ad3b1a17cb0221603ce4e1b84eb54ab",
         {"moles": "2", "nonce": "1"}, "1 5 / 0 3 / 4 0 / 0 2 / 6 4 / 3 5 / 4 2 / 1 2 / 4 1"),
        ("snakes", "a8530c7a3bb928ac086d7ade9b07de9b", "6f2359d994c63b1e32f357379aa2e372",
         {}, "9 6 9 4 8"),
    ],
    ids=lambda value: str(value)[:8],
)  # fmt: skip
def test_stakes_other_games_match(game, client_seed, server_seed, options, seen):
    seeds = {"server_seed": server_seed, "client_seed": client_seed, "nonce": "0"}
    assert stake(game, seen, seeds, **options).checks[1].holds


def test_slide_keeps_two_in_a_hundred():
    link = "83ce345bb93fa4503c95949bb6e7347cceda82208a90e37fd681b2b29a2838a0"
    typed = {"hash": link, "salt": "5f7e190ee1e54894d7acf73886717035"}
    assert verify_round("slide", typed).result == 6_624


def test_a_mismatch_names_its_scheme_and_the_one_that_would_match():
    assert verify_json("limbo", *flags(**STAKE, expect=1.28, scheme="stake"))["scheme"] == "stake"
    found = verify_json("limbo", *flags(**STAKE, expect=1.28), status=1)
    assert "under the scheme mano" in found["summary"]
    assert found["slips"] == ["With the scheme stake, the result matches."]
    neither = stake("limbo", "77")
    assert "under the scheme stake" in neither.summary and "scheme mano" in neither.notes[0]
    wheel = verify_round("wheel", STAKE | {"expect": "38", "segments": "50"})
    assert "stake and segments 50" in wheel.slips[0]


@pytest.mark.parametrize(
    ("game", "seen", "holds"),
    [
        ("plinko", "bucket 5", True),
        ("plinko", "0.5x", None),
        ("roulette", "28 black", True),
        ("video-poker", "Qd 4s 8h Qh 5d", True),
        ("blackjack", "♦Q ♠K", True),
        ("blackjack", "Ks Qd", None),
        ("blackjack", "20", None),
        ("blackjack", "Qd Kh", False),
    ],
)
def test_stakes_results_are_read_as_its_screens_have_them(game, seen, holds):
    assert stake(game, seen).checks[1].holds is holds


def test_each_float_is_explained():
    steps = stake("keno", "").steps
    assert [step.message for step in steps] == ["bb62964774:1:0"] * 8 + ["bb62964774:1:1"] * 2
    assert steps[9].u == int(steps[9].digest[8:16], 16) / 2**32
    assert steps[9].outcome.endswith("give 17")


@pytest.mark.parametrize(
    ("game", "typed", "cause"),
    [
        ("keno", {}, "choose stake"),
        ("sic-bo", {"scheme": "stake"}, "stake has no sic-bo"),
        ("dice", {"scheme": "steak"}, "can be mano, bustabit-v1"),
    ],
)
def test_a_scheme_that_does_not_fit_is_refused_with_those_that_do(game, typed, cause):
    with pytest.raises(ManoError, match=cause):
        verify_round(game, STAKE | typed)


@pytest.mark.parametrize(
    "typed", [{}, {"scheme": "bustabit-v2", "salt": BustabitV3.salt}], ids=["named", "by its salt"]
)
def test_bustabits_third_chain_is_linked_by_bytes(typed):
    given = {"scheme": "bustabit-v3", "hash": BUSTABIT, "commitment": BEFORE, "expect": "38.65"}
    finding = verify_round("crash", given | typed | {"earlier": "1"})
    assert finding.verdict == "verified"
    assert [(one.hash, one.result) for one in finding.earlier] == [(BEFORE, 145)]


@pytest.mark.slow
def test_bustabits_third_chain_ends_where_it_was_published_to():
    finding = crash("bustabit-v3", BUSTABIT, game_number="13,303,000", expect="38.65")
    assert finding.verdict == "verified"


def test_the_games_that_need_a_signature_are_refused_by_name():
    with pytest.raises(ManoError, match=r"game 12,279,450 .* third party's signature"):
        crash("bustabit-v3", BUSTABIT, game_number="12279450")
    history = verify_history_text(f"id,bust,hash\n12279450,2,{BUSTABIT}", scheme="bustabit-v3")
    assert "third party's signature" in history.rows[0].cause


def test_bc_game_rounds_its_fraction():
    link = "98f1be514746b4ad2cc3499adc86d267d4a0c0b16499175a44732c4d73272b84"
    assert (crash("bc-game", BC).result, crash("BC.Game", link).result) == (210, 863_987)
    assert crash("bustabit-v2", link, salt=BcGame.salt).result == 863_986


def games(scheme, count=5):
    """A site's latest games, the newest first."""
    number, link = (9_292_552, BC) if scheme == "bc-game" else (13_303_000, BUSTABIT)
    for back in range(count):
        yield [str(number - back), crash(scheme, link).result_text.rstrip("x"), link]
        link = sha256(link.encode() if scheme == "bc-game" else bytes.fromhex(link)).hexdigest()


def history(rows, scheme="bustabit-v3", header="id,bust,hash"):
    return verify_history_text("\n".join([header, *map(",".join, rows)]), scheme=scheme)


def verdicts(report):
    for row in report.rows:
        assert row.verdict == row.finding.verdict
    return "".join(row.verdict[0] for row in report.rows)


def test_numbers_under_game_are_game_numbers():
    rows = list(games("bc-game"))
    assert verdicts(history(rows, "bc-game", "Game,Bust,Hash")) == "vvvvu"
    rows[0][0] = "#9292553"
    assert verdicts(history(rows, "bc-game", "Game,Bust,Hash")) == "mvvvu"


@pytest.mark.parametrize("scheme", ["bustabit-v3", "bc-game"])
@pytest.mark.parametrize("header", ["id,bust,hash", "when,Crash point,Hash"])
def test_each_game_of_a_history_is_vouched_for_by_the_one_before(scheme, header):
    rows = list(games(scheme))
    assert verdicts(history(rows, scheme, header)) == "vvvvu"
    assert verdicts(history(rows[::-1], scheme, header)) == "uvvvv"
    untidy = [[number, bust, f"{link.upper()} "] for number, bust, link in rows]
    assert verdicts(history(untidy, scheme, header)) == "vvvvu"
    assert len(history(rows, scheme, header).warnings) == 1


def test_a_game_from_outside_the_chain_breaks_its_links_though_its_result_fits():
    rows = list(games("bustabit-v3"))
    rows[2][1:] = crash("bustabit-v3", BC).result_text, BC
    assert verdicts(history(rows)) == "vmmvu"
    assert verdicts(history(rows[::-1])) == "uvmmv"
    unnumbered = history(rows, header="when,bust,hash")
    assert verdicts(unnumbered) == "vuuvu" and "rows 3 and 4" in unnumbered.warnings[1]


def test_links_are_walked_across_a_gap_and_an_edited_number_fails():
    rows = list(games("bustabit-v3"))
    gapped = history([rows[0], rows[3], rows[3]])
    assert verdicts(gapped) == "vuu"
    assert [one.split(":")[0] for one in gapped.warnings[1:]] == ["Gap", "Repeat"]
    assert verdicts(history([rows[0], [rows[1][0], *rows[2][1:]]])) == "mu"


def test_the_rounds_of_a_match_are_no_chain():
    rows = [[str(at), "", link, "mano1:x"] for at, link in enumerate((BC, BUSTABIT))]
    assert verdicts(history(rows, "", "id,bust,hash,salt")) == "uu"


def test_a_history_with_no_salt_asks_for_the_scheme_and_suggests_it():
    with pytest.raises(ManoError, match=r"--scheme .*matches under bc-game"):
        history(games("bc-game"), "")


@pytest.mark.parametrize("scheme", [[], ["--scheme", "bc-game"]], ids=["by its salt", "named"])
def test_bc_games_own_json_is_read(scheme):
    rows = [
        {"gameId": n, "gameDetail": json.dumps({"hash": h, "salt": BcGame.salt, "rate": float(r)})}
        for n, r, h in games("bc-game")
    ]
    saved = json.dumps({"code": 0, "data": {"list": rows}})
    found = verify_json("history", "-", *scheme, input=saved)
    assert [one["verdict"][0] for one in found["rounds"]] == list("vvvvu")
    assert (found["rounds"][0]["result"], found["rounds"][0]["scheme"]) == (210, "bc-game")
    altered = verify_json("history", "-", *scheme, input=saved.replace("2.1}", "2.2}"), status=1)
    assert altered["counts"]["mismatch"] == 1


def test_stakes_own_crash_history_is_read():
    link, rows = BC, []
    for back in range(5):
        number = int.from_bytes(hmac.digest(link.encode(), StakeCrash.salt.encode(), "sha256")[:4])
        point = max(1, 2**32 / (number + 1) * 0.99)
        rows.append({"id": f"a-{back}", "crashpoint": point, "hash": {"id": "b", "hash": link}})
        link = commitment_to(link)
    saved = json.dumps({"data": {"crashGameList": rows}})
    assert verdicts(verify_history_text(saved, scheme="stake")) == "vvvvu"
    with pytest.raises(ManoError, match="matches under stake"):
        verify_history_text(saved)
    first = verify_history_text(saved.replace(BC, BC[:9]), scheme="stake").rows[0]
    assert "64 hex digits" in first.cause


def test_a_game_with_a_salt_of_its_own_is_not_vouched_for():
    rows = [[*one, BcGame.salt] for one in games("bc-game")]
    rows[2][1::2] = crash("bc-game", rows[2][2], salt="chosen").result_text, "chosen"
    report = history(rows, "bc-game", "id,bust,hash,salt")
    assert verdicts(report) == "vuuvu" and "salts in rows 3 and 4" in report.warnings[1]


@pytest.mark.parametrize(
    ("seen", "verdict", "result", "source"),
    [
        ("5553.14", "verified", 555_314, "calculator"),
        ("5554.10", "verified", 555_410, "documentation"),
        ("5553.15", "mismatch", 555_410, "documentation"),
    ],
)
def test_either_of_stakes_limbo_formulas_is_taken_and_named(seen, verdict, result, source):
    seed, client = "5c5c42b55822f994bd955a4416775190", "40cea334816e7a68ed62d208ce4a2572"
    typed = {"server_seed": seed, "client_seed": client, "nonce": "225", "scheme": "stake"}
    typed |= {"commitment": commitment_to(seed), "expect": seen}
    finding = verify_round("limbo", typed)
    assert (finding.verdict, finding.result) == (verdict, result)
    assert f"by the formula of Stake's {source}." in finding.notes[0]
    assert ("2^24" in finding.rules[-1]) is (source == "calculator")
    report = verify_history_text(json.dumps([typed | {"game": "limbo"}]))
    assert report.rows[0].finding.to_json() == finding.to_json()
    assert (report.verdict, len(report.warnings)) == (verdict, source == "calculator")


def test_a_mine_is_counted_from_one_only_where_it_is_a_number():
    cells = stake("mines", "").result
    assert stake("mines", " ".join(str(cell + 1) for cell in cells)).verdict == "verified"
    beside = " ".join(Mines().name_pick(cell + 1) for cell in cells)
    assert stake("mines", beside).verdict == "mismatch"
    assert stake("mines", str(cells[0] + 1), mines="1").verdict == "unchecked"


def test_a_later_throw_of_snakes_does_not_stand_for_the_first():
    totals = [str(sum(piece.faces)) for piece in stake("snakes", "").scene.pieces]
    later = next(total for total in totals if total != totals[0])
    assert [stake("snakes", one).verdict for one in (totals[0], later)] == ["verified", "unchecked"]


def test_a_stake_history_takes_its_scheme_from_the_flag_or_a_column():
    seen = {"limbo": "1.28", "keno": "31 36 12 32 2 8 20 10 25 17", "hilo": "Qd Ks"}
    rows = [STAKE | {"game": game, "result": result} for game, result in seen.items()]
    assert verdicts(verify_history_text(json.dumps(rows), scheme="stake")) == "vvv"
    assert (
        verdicts(verify_history_text(json.dumps([r | {"scheme": "Stake"} for r in rows]))) == "vvv"
    )
    unnamed = verify_history_text(json.dumps(rows))
    assert verdicts(unnamed) == "mmv"
    assert all("scheme stake" in row.finding.slips[0] for row in unnamed.rows[:2])

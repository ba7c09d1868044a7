import json
from dataclasses import replace

from mano.channel.agreements import Agreement
from mano.verifier import verify_game_text
from tests.rules.kit import Sitting, casino
from tests.verifier.matches import SIGNERS, signed


def test_a_files_chips_and_agreements_are_shown_and_a_forged_agreement_is_a_mismatch():
    sitting = Sitting(casino("dice", rounds=2, ending="chips")).finish()
    file = signed(sitting)
    true = Agreement.signed(
        SIGNERS[0], file.genesis_hash, file.app_id, 0, (150_000_000, 49_000_000)
    )
    file = replace(file, agreements=(true, replace(true, seat=1)))
    report = verify_game_text(json.dumps({**file.to_json(), "result": {"kind": "win"}}))
    found = report.to_json()
    assert found["stacks"] == list(sitting.game.stacks(sitting.position))
    assert (found["agreements"], found["result"]) == ([true.to_json()], None)
    assert (found["verdict"], found["reason"]) == ("mismatch", "bad_signature")
    assert "seat 1 did not sign the agreement" in report.summary
    for pays, verdict in (true.pays, "verified"), (true.pays[::-1], "mismatch"):
        edited = replace(file, agreements=(replace(true, pays=pays),))
        assert verify_game_text(json.dumps(edited.to_json())).verdict == verdict
    assert "agreement to 1.5 ZBC for seat 0 and 0.49 ZBC" in list(report.ending.sentences())[1]

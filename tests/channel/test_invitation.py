import random
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

import pytest

from mano.channel.invitation import Invitation
from mano.rules import ManoError

INVITATION = Invitation("https://node.example:8443/mano", bytes(range(32)), -2)
LINE = str(INVITATION)


@pytest.mark.parametrize(
    "pasted",
    [LINE, f"  mano join {LINE}\n", f"<{LINE}>", f"“{LINE}”.", f"{LINE[:50]}\r\n  {LINE[50:]}"],
)
def test_an_invitation_is_read_as_chat_programs_deliver_it(pasted):
    assert Invitation.parse(pasted) == INVITATION


@pytest.mark.parametrize("pasted", [LINE[:-1], LINE[:-16], LINE[:-20], LINE + "0", LINE + "/tx"])
def test_a_damaged_invitation_is_refused(pasted):
    with pytest.raises(ManoError, match="cut short or damaged"):
        Invitation.parse(pasted)


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        (LINE[5:], "holds no invitation"),
        (LINE.replace("https", "file"), "holds no invitation"),
        (LINE.replace("8443", "84430"), "node is damaged"),
        (f"{LINE[:-17]}\n> {LINE[-17:]}", "game is cut short or damaged"),
        (f"{LINE[:-17]}\n{LINE[-16:]}", "game is cut short or damaged"),
        (f"{LINE[:-17]} or, for a game, {LINE[:-1]}", "cut short"),
        (f"{LINE[:-1]} a game of chess?", "break leaves the invitation unclear"),
        (f"{LINE[:40]} h.example/tx/{'ab' * 32}", "break leaves the invitation unclear"),
        (f"{'hello ' * 2000}{LINE}", "at most 10,000 characters"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_refusal_gives_the_true_cause(pasted, cause):
    with pytest.raises(ManoError, match=cause) as refusal:
        Invitation.parse(pasted)
    assert refusal.value.reason == "bad_invitation"


LINK = INVITATION.link("http://pages.example/play/")


def inside(link):
    return f"https://mail.example/out?url={quote(link, safe='')}&data=05%7C02"


@pytest.mark.parametrize(
    "pasted",
    [
        LINK,
        f"Up for chess? {LINK}. Bring a fee",
        f"[{LINK}]({LINK})",
        f"{LINK[:90]}\n{LINK[90:]}",
        LINK.replace("+https:", "%2Bhttps%3A"),
        f"Play me: {LINK[:-17]}\n{LINK[-17:]}",
        f"Play me: {LINK[:-16]}\r\n{LINK[-16:]} tonight",
        f"<{LINK}|{LINK[:70]}…>",
        "\u200b".join(LINK),
        inside(LINK),
        inside(inside(LINK)),
    ],
)
def test_a_link_is_an_invitation_even_among_words(pasted):
    assert Invitation.parse(pasted) == INVITATION


def test_a_link_that_is_cut_short_or_one_of_two_is_refused():
    with pytest.raises(ManoError, match="cut short"):
        Invitation.parse(f"Here: {LINK[:-3]} and so on")
    with pytest.raises(ManoError, match="2 invitations"):
        Invitation.parse(f"{LINK} or {LINK[:-1]}0")


@pytest.mark.parametrize("between", [" ", ",", "\n", " or "])
@pytest.mark.parametrize("scheme", ["", "http://"])
@pytest.mark.parametrize("before", ["", "Play: "])
@pytest.mark.parametrize(
    "sent", [INVITATION, replace(INVITATION, app_id=None)], ids=["game", "chain"]
)
def test_a_url_after_an_invitation_is_no_part_of_it(sent, before, scheme, between):
    assert Invitation.parse(f"{before}{sent}{between}{scheme}ab.example/tx/{'ab' * 32}") == sent


def test_a_nodes_path_may_end_in_a_hash():
    sent = replace(INVITATION, node=f"https://node.example/{'ab' * 32}")
    assert Invitation.parse(str(sent)) == sent


def test_a_message_wrapped_at_any_width_gives_its_invitation_or_none():
    chance, read = random.Random(0), 0
    for _ in range(2_000):
        sent = Invitation(INVITATION.node, chance.randbytes(32), chance.getrandbits(63))
        link = sent.link("http://pages.example/play/")
        form = chance.choice([str(sent), link, inside(link)])
        after = chance.choice(["", ".", " be quick", ",", " "]) + chance.choice(
            ["", f" a.example/tx/{'ab' * 32}", f",a.example/{'ab' * 32}/{'cd' * 8}"]
        )
        text, width = f"Play me: {form}{after}", chance.randrange(20, 200)
        lines = [text[at : at + width] for at in range(0, len(text), width)]
        with suppress(ManoError):
            assert Invitation.parse("\n".join(lines)) == sent
            read += 1
        with suppress(ManoError):
            assert Invitation.parse(chance.choice(["\n> ", "=\n", "-\n"]).join(lines)) == sent
    assert read > 1_800

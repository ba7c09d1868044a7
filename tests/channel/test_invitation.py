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


@pytest.mark.parametrize("pasted", [LINE[:-1], LINE[5:], LINE.replace("https", "file"), "/" * 9999])
def test_a_damaged_invitation_is_refused(pasted):
    with pytest.raises(ManoError, match="cut short or damaged"):
        Invitation.parse(pasted)


LINK = INVITATION.link("http://pages.example/play/")


@pytest.mark.parametrize(
    "pasted",
    [
        LINK,
        f"Up for chess? {LINK}. Bring a fee",
        f"[{LINK}]({LINK})",
        f"{LINK[:90]}\n{LINK[90:]}",
        LINK.replace("+https:", "%2Bhttps%3A"),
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
@pytest.mark.parametrize("before", ["", "Play: "])
def test_a_url_after_an_invitation_is_no_part_of_it(before, between):
    assert Invitation.parse(f"{before}{LINE}{between}http://h/tx/{'ab' * 32}") == INVITATION


def test_a_line_break_after_the_chain_keeps_the_game():
    assert Invitation.parse(f"{LINE[:-17]}\n{LINE[-17:]}") == INVITATION


def test_an_invitation_that_the_next_line_might_continue_is_refused():
    with pytest.raises(ManoError, match="unclear where the invitation ends"):
        Invitation.parse(f"{LINE}\nh/tx/{'ab' * 32}")

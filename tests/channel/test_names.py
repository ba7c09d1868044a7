import pytest

from mano.channel.bodies import JoinApp
from mano.channel.names import MOST_CHARACTERS, name_in, parse_name, signed_name, stake_message
from mano.channel.signatures import Signer
from mano.channel.transactions import MAX_MESSAGE_BYTES, Transaction, sign_transaction
from mano.rules.errors import ManoError
from mano.rules.text import printable

NONCE, CHAIN = bytes(8), bytes(32)


SCOTLAND = "🏴" + "".join(chr(0xE0000 + ord(letter)) for letter in "gbsct\x7f")
SHAPED = [
    *("Sam 🧑\u200d🚀", "👩🏽\u200d❤\ufe0f\u200d👨🏿", "🏳\ufe0f\u200d🌈", "🙂\u200d↔\ufe0f"),
    *("🇵🇹", SCOTLAND, "1\ufe0f\u20e3", "#\ufe0f\u20e3", "‼\ufe0f", "\U0001fa77"),
    *("علی\u200cرضا", "ශ්\u200dරී", "അവന്\u200d", "क्\u200cष", "葛\U000e0100"),
]


@pytest.mark.parametrize(
    "name", ["", "night owl", "O'Owl-2", "उल्लू", "بومة", "👍🏽", "🦉" * 24, *SHAPED], ids=ascii
)
def test_a_name_comes_through_a_stake_as_it_was(name):
    message = stake_message(NONCE, parse_name(name))
    assert name_in(message) == name and len(message) <= MAX_MESSAGE_BYTES
    assert printable(name) == name


def test_a_name_has_one_spelling():
    assert parse_name("  hibou\t\n gri\u0301s ") == "hibou grís"


@pytest.mark.parametrize(
    "text",
    [
        *("owl\x1b[2J", "owl\u202ekcab", "o\u200bwl", "\u3164", "owl\ud800", "\u0301owl"),
        *("<b>owl</b>", "`owl`", "=1+1", "-1", "@owl", "owl (ZBC_AAAAAAAA…AAAA)"),
        *("o\u200dwl", "o\u200cwl", "🦉\u200d", "\u200d🦉", "🦉\u200d\u200d🦉", "ب\u200c\u200cب"),
        *(
            "owl\ufe0f",
            "🦉\ufe0f\ufe0f",
            "🦉\U000e0100",
            "o\u034fwl",
            "owl\u2067",
            "ب\u200fب",
            "#1",
        ),
        *(SCOTLAND[:-1], SCOTLAND.replace("🏴", "🦉"), "🏴\U000e0068\U000e0069\U000e007f"),
        "o" * (MOST_CHARACTERS + 1),
    ],
)
def test_what_could_be_more_than_text_is_refused_here_and_ignored_on_the_chain(text):
    with pytest.raises(ManoError) as refused:
        parse_name(text)
    assert refused.value.reason == "bad_name" and str(refused.value).isprintable()
    assert name_in(b"0" * 16 + b" " + text.encode(errors="surrogatepass")) == ""


def test_a_joiner_that_shapes_nothing_is_spelt_out_in_a_terminal():
    shown = printable("o\u200dwl 🧑\u200d🚀\u200d \u202e\n")
    assert shown == "o\\u200dwl 🧑\u200d🚀\\u200d \\u202e\\n"


def test_a_name_counts_only_under_its_players_signature_for_this_chain():
    player, other = Signer(bytes(32)), Signer(b"\1" * 32)
    message = stake_message(NONCE, "owl")
    stake = sign_transaction(player, CHAIN, JoinApp(1), fee=1, timestamp=1, message=message)
    forged = Transaction.decode(stake.encode().replace(b"owl", b"fox"))
    assert signed_name(stake, player.account, CHAIN) == "owl"
    assert signed_name(forged, player.account, CHAIN) == ""
    assert signed_name(stake, other.account, CHAIN) == ""
    assert signed_name(stake, player.account, b"\1" * 32) == ""

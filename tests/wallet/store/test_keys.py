import json
import unicodedata

import pytest
from mnemonic import Mnemonic

from mano.channel.signatures import Signer
from mano.rules.backgammon.game import Backgammon
from mano.rules.battleship.game import Battleship
from mano.rules.errors import IllegalMove, ManoError
from mano.rules.game import Secrets
from mano.wallet.store.keyfile import KeyFile, key_path
from mano.wallet.store.keys import Keys, account_seed, new_words
from mano.wallet.store.recovery import parse_words
from tests.rules.kit import casino

WORDS = "abandon " * 11 + "about"


def test_words_give_the_published_keys_and_addresses(vectors):
    wallets = vectors("zoobc-keys")["wallets"]
    assert wallets
    for wallet in wallets:
        seed = Mnemonic.to_seed(parse_words(wallet["mnemonic"]), wallet["passphrase"])
        for account in wallet["accounts"]:
            derived = account_seed(seed, account["index"])
            signer = Signer(derived)
            assert derived.hex() == account["seed"]
            assert signer.account.key.hex() == account["public_key"]
            assert str(signer.account) == account["address"]


def test_an_apps_secret_follows_from_the_words_the_chain_and_the_app_alone():
    one, again, other = Keys(WORDS), Keys(WORDS), Keys(new_words())
    here, there = b"h" * 32, b"t" * 32
    assert one.secrets(here, -5).openers == again.secrets(here, -5).openers
    games = (one, here, -5), (one, here, 5), (one, there, -5), (other, here, -5)
    assert len({keys.secrets(*game).lasting for keys, *game in games}) == 4
    assert one.secrets(here, 5).fresh != one.secrets(here, 5).fresh


def test_the_secrets_are_those_that_games_in_flight_were_begun_with():
    secrets = Keys(WORDS).secrets(b"h" * 32, -5)
    assert secrets.earlier[:16].hex() == "884de766973688429a4f72c5feeeecaf"
    assert secrets.lasting[:16].hex() == "68da46c4fd22e943103606d0b3a32c27"


@pytest.mark.parametrize("game", [casino("dice"), Backgammon(), Battleship()], ids=lambda g: g.name)
def test_a_commitment_is_opened_on_its_own_chain_alone_or_by_the_secret_of_a_release(game):
    here, there = (Keys(WORDS).secrets(chain, 7) for chain in (b"h" * 32, b"t" * 32))
    released = Secrets(here.earlier, bytes(32))

    def before_a_secret(secrets):
        position = game.opening(0)
        while not game.discloses(position):
            position = game.play(position, game.bot_move(position, secrets))
        return position

    for begun_with in here, released:
        game.play(position := before_a_secret(begun_with), game.bot_move(position, here))
    with pytest.raises(IllegalMove, match="this wallet's secret"):
        game.bot_move(before_a_secret(here), there)


def test_a_passphrase_opens_its_file_however_its_accents_are_composed(tmp_path):
    KeyFile.seal(WORDS, unicodedata.normalize("NFC", "clé"), cost=4).save(tmp_path)
    assert KeyFile.load(tmp_path).words(unicodedata.normalize("NFD", "clé")) == WORDS


@pytest.mark.parametrize(
    "change, reason",
    [
        ({"address": str(Signer(bytes(32)).account)}, "wrong_passphrase"),
        ({"format": "mano-key/2"}, "newer_format"),
        ({"scrypt_log2_n": 40}, "malformed"),
    ],
)
def test_an_edited_key_file_does_not_open(tmp_path, change, reason):
    KeyFile.seal(WORDS, "secret", cost=4).save(tmp_path)
    path = key_path(tmp_path)
    path.write_text(json.dumps({**json.loads(path.read_text()), **change}))
    with pytest.raises(ManoError) as refusal:
        KeyFile.load(tmp_path).words("secret")
    assert refusal.value.reason == reason

"""Real Ed25519 keys, which sign nothing twice, and whose own signatures need no verifying."""

from contextlib import ExitStack, contextmanager
from unittest import mock

from mano.channel import agreements, replay, signatures, transactions, validators
from mano.channel.signatures import Signer

_made = {}


class Key(Signer):
    def sign(self, digest):
        place = self.account.key, digest
        if place not in _made:
            _made[place] = super().sign(digest)
        return _made[place]


HONEST, CHEAT, PRODUCER = (Key(bytes([number]) * 32) for number in (1, 2, 3))


@contextmanager
def cached_signatures():
    """While this is entered, only what no `Key` has signed goes to libsodium."""
    _made.clear()
    with ExitStack() as stack:
        for module in agreements, replay, transactions, validators:
            stack.enter_context(mock.patch.object(module, "verify", verify))
        yield


def verify(account, digest, signature):
    made = _made.get((account.key, digest))
    return made == signature or signatures.verify(account, digest, signature)

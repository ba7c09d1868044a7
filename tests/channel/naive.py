"""The state's tree as the protocol's page defines it, with nothing shared or kept."""

from hashlib import sha256

KEYS = [b"key %d" % number for number in range(120)]


def naive_root(values):
    def digest(*parts):
        return sha256(b"".join(parts)).digest()

    def root(leaves, depth):
        if len(leaves) < 2:
            return digest(b"\0", *leaves[0]) if leaves else bytes(32)
        sides = [], []
        for path, value in leaves:
            sides[path[depth // 8] >> (7 - depth % 8) & 1].append((path, value))
        return digest(b"\1", *(root(side, depth + 1) for side in sides))

    return root([(digest(key), digest(value)) for key, value in values.items()], 0)


def some_changes(chance, model):
    """A few or many, and mostly writes or mostly removals. They are made in the model too."""
    removing, keys = (
        chance.choice((0.1, 0.5, 0.98)),
        chance.sample(KEYS, chance.choice((1, 3, 20, 110))),
    )
    changes = {
        key: None if chance.random() < removing else chance.choice((b"a", b"b", b"c"))
        for key in keys
    }
    model.update(changes)
    for key in [key for key, value in changes.items() if value is None]:
        del model[key]
    return changes

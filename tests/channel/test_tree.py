from hashlib import sha256
from random import Random

import pytest
from msgspec.structs import replace

from mano.channel.tree import EMPTY, Tree, path_of
from tests.channel.naive import KEYS, naive_root, some_changes


@pytest.mark.parametrize("seed", range(8))
def test_any_run_of_changes_gives_the_models_root_values_and_proofs(seed):
    chance, tree, model = Random(seed), Tree(), {}
    for _ in range(40):
        before, root_before = tree, naive_root(model)
        tree = tree.updated(some_changes(chance, model), [])
        assert (before.root.hash, tree.root.hash) == (root_before, naive_root(model))
        for key in chance.sample(KEYS, 10):
            proof = tree.prove(key)
            assert tree.get(key) == proof.value == model.get(key)
            assert proof.leads_to(tree.root.hash)
    assert tree.updated(dict.fromkeys(model), []).root.hash == EMPTY


def test_no_proof_can_be_turned_into_a_false_one():
    model = {key: b"of " + key for key in KEYS[:30]}
    tree = Tree().updated(model, [])
    true = [tree.prove(key) for key in KEYS]
    leaves = [(path_of(key), sha256(value).digest()) for key, value in model.items()]
    assert {proof.other_leaf is None for proof in true[30:]} == {True, False}
    for key in KEYS[20:40]:
        siblings = tree.prove(key).siblings
        routes = *(siblings[:depth] for depth in range(len(siblings) + 1)), (*siblings, EMPTY)
        lies = [replace(proof, key=key) for proof in true] + [
            replace(true[0], key=key, value=value, siblings=route, other_leaf=other)
            for route in routes
            for value, other in [(b"", None), (None, None), *((None, one) for one in leaves)]
        ]
        assert {lie.value for lie in lies if lie.leads_to(tree.root.hash)} == {model.get(key)}

"""What a wallet and a tower have alike: a process with a clock of its own, and nodes."""

from mano.channel.versions import PROOFS
from tests.simulation.nodeclient import NodeClient, Truth


class Program:
    HONEST_NODE = "http://node"

    def __init__(self, node, *, timed=True):
        """A node in four has no feed. Nor has one whose date a program could not keep up with."""
        self._node, self.process = node, None
        self._has_feed = bool(node.app.id % 4) and (timed or node.genesis.protocol >= PROOFS)
        self.nodes, self.named = {}, []
        self.add_node(self.HONEST_NODE)
        self._looked = 0, 0

    def add_node(self, url, node=None):
        voice = Truth(node or self._node, self._submit)
        self.nodes[url] = NodeClient(url, voice, has_feed=self._has_feed)
        self.named.append(url)
        return self.nodes[url]

    def _begin(self, process):
        self.process, self._looked = process, (self._node.now, 0)

    def _announce(self, seconds):
        """If any time passes, it is at least what the chain's has. It hears of the block first."""
        for client in self.nodes.values():
            client.announce()
        if seconds:
            (date, time), process = self._looked, self.process
            process.skip(max(seconds, self._node.now - date - (process.time() - time)))
            self._looked = self._node.now, process.time()

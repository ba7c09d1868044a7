"""A node that keeps no tree, as a baseline. It can serve only a chain from before version 3."""

from mano.node.chain.roots import StateTree
from mano.node.cli import main

if __name__ == "__main__":
    StateTree.after = lambda self, changes, before: self
    main()

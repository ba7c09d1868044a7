"""A cheat who runs the producer, or is rich: it hurries a whole window by, or fills it."""

from mano.channel.versions import PROOFS


class Siege:
    def __init__(self, clock, node, programs, seconds):
        self._clock, self._node, self._programs, self._seconds = clock, node, programs, seconds
        self._seen = None

    def look(self):
        """It strikes as a deadline starts to run, or as an answer is about to get in."""
        app, clock = self._node.app, self._clock
        if app is not self._seen and (app.claim or app.deadline_height) and clock.chance(0.5):
            clock.after(clock.random.choice((0, 0, 19, 39)), self._strike)
        self._seen = app

    def _strike(self):
        node, hurried = self._node, self._clock.chance(0.5)
        if node.chain.blocks[-1].protocol >= PROOFS and not node.app.ended:
            self._clock.note("window hurried" if hurried else "window filled")
            node.stuff(node.app.window + 10, hurried=hurried)
            for program in self._programs:
                program.look(self._seconds)

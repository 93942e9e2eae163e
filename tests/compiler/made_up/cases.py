"""One input of a made-up task, in a world of its own, and what doing the task there comes to."""

from copy import deepcopy
from datetime import date, timedelta
from random import Random

from tests.compiler.made_up.worlds import World, comparable

from freeze.trace import Call


class Finished(BaseException):
    """Carries the answer."""


class Unclear(Exception):
    """The task does not say what to do here: there is no row to pick, or there is a tie."""


class Case:
    def __init__(self, program, seed):
        self.program, self._seed = program, seed
        ideal = self.world()
        self.inputs, self.meant = program.draw(Random(f"{seed} inputs"), ideal)
        try:
            exec(program.code, self.namespace(ideal, []) | self.known())
        except Finished as finished:
            self.changes, self.answer = ideal.changes, finished.args[0]

    def world(self):
        return World(self.program.layout, Random(self._seed))

    def namespace(self, world, calls):
        """What an agent's code starts with. Each call of a tool is added to `calls`."""
        tools = {name: _recording(tool, calls) for name, tool in world.tools.items()}
        return tools | self.inputs | {"final_answer": _finish, "print": lambda *_: None}

    def known(self):
        """What only the reference solution has."""
        picks = {"min": _strict(min), "max": _strict(max)}
        return self.meant | picks | {"date": date, "timedelta": timedelta}

    def outcome(self, world, finished, answer=None):
        if finished:
            same = world.changes == self.changes and comparable(answer) == comparable(self.answer)
            return "right" if same else "wrong"
        return "wrong" if world.changes - self.changes else "deferred"


def cases(program, seed):
    """Endless cases in which the task is clear."""
    rng = Random(seed)
    while True:
        try:
            yield Case(program, rng.getrandbits(48))
        except Unclear:
            continue


def _finish(answer):
    raise Finished(answer)


def _strict(best):
    def pick(*values, key=None):
        if key is None:
            return best(*values)
        keys = list(map(key, values[0]))
        if not keys or keys.count(best(keys)) > 1:
            raise Unclear
        return values[0][keys.index(best(keys))]

    return pick


def _recording(tool, calls):
    def call(*args, **kwargs):
        arguments = dict(tool.__signature__.bind(*args, **kwargs).arguments)
        try:
            result = tool(**arguments)
        except Exception as error:
            calls.append(Call(tool.__name__, arguments, error=f"{type(error).__name__}: {error}"))
            raise
        calls.append(Call(tool.__name__, arguments, deepcopy(result)))
        return result

    return call

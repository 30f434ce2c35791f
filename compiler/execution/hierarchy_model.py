"""Random valid hierarchies, and the values that their paths should see."""

from dataclasses import dataclass

import numpy as np

TYPE = "tensor<2xi32>"


@dataclass
class Step:
    """A wire after some arithmetic or, with `modules`, an instance."""

    label: str
    modules: list
    choice: int
    in_loop: bool


def name(module):
    return f"@M{module}" if module else "@main"


class Hierarchy:
    def __init__(self, rng, count=5):
        self.rng = rng
        self.modules = [
            [self._step(f"s{at}", range(module + 1, count)) for at in range(rng.randint(2, 4))]
            for module in range(count)
        ]
        self.public = [module == 0 or rng.random() < 0.2 for module in range(count)]
        self.paths = [self._path() for _ in range(rng.randint(4, 12))]

    def _step(self, label, later):
        modules = self.rng.sample(later, min(len(later), self.rng.choice([0, 1, 1, 1, 1, 2])))
        return Step(label, modules, self.rng.randrange(len(modules) or 1), self.rng.random() < 0.3)

    def _path(self):
        """A list of (module, label), where a bare module has no label."""
        module = self.rng.choice([0, self.rng.randrange(len(self.modules))])
        hops = []
        while (step := self.rng.choice(self.modules[module])).modules and self.rng.random() < 0.9:
            hops.append((module, step.label))
            module = self.rng.choice(step.modules)
        return [*hops, (module, self.rng.choice([step.label] * 5 + ["in", "out", None]))]

    def lines(self):
        yield "func.func private @function()"
        for module, steps in enumerate(self.modules):
            yield (
                f"irf.module {'' if self.public[module] else 'private '}{name(module)}"
                f"(%v0: {TYPE} {{irf.sym = #irf.sym<@in>}})"
                f" -> ({TYPE} {{irf.sym = #irf.sym<@out>}}) {{"
            )
            yield from (f"%c{value} = arith.constant {value} : index" for value in range(3))
            for at, step in enumerate(steps):
                source, result = f"%v{at}", f"%v{at + 1}"
                if step.in_loop:
                    yield (
                        f"{result} = scf.for %i = %c0 to %c2 step %c1"
                        f" iter_args(%carried = {source}) -> {TYPE} {{"
                    )
                    yield from self._step_lines(module, step, "%carried", "%next")
                    yield f"scf.yield %next : {TYPE} }}"
                else:
                    yield from self._step_lines(module, step, source, result)
            yield f"irf.output %v{len(steps)} : {TYPE} }}"
        for number, path in enumerate(self.paths):
            elements = (name(module) + (f"::@{label}" if label else "") for module, label in path)
            yield f"irf.path @p{number} [{', '.join(elements)}]"
        yield f'irf.verbatim "note" [{name(len(self.modules) - 1)}::@s0]'

    @staticmethod
    def _step_lines(module, step, source, result):
        if step.modules:
            names = ", ".join(map(name, step.modules))
            callee = f"select %c{step.choice} [{names}]" if len(step.modules) > 1 else names
            signature = f"({TYPE}) -> {TYPE}"
            yield f"{result} = irf.instance sym @{step.label} {callee}({source}) : {signature}"
            return
        yield f"{result}_in = irf.probe {name(module)}::@in : {TYPE}"
        yield f"{result}_sum = arith.addi {source}, {result}_in : {TYPE}"
        yield f"{result}_wire = irf.wire sym @{step.label} {result}_sum : {TYPE}"
        yield f"{result}_probe = irf.probe {name(module)}::@{step.label} : {TYPE}"
        yield f"{result} = arith.addi {result}_probe, {source} : {TYPE}"

    def run(self, x):
        """The result, and the last value of each path that was reached."""
        seen = {}

        def reach(trail, value):
            for number, path in enumerate(self.paths):
                if trail[-len(path) :] == path:
                    seen[f"p{number}"] = value

        def enter(module, trail, first):
            value = first
            reach([*trail, (module, "in")], value)
            for step in self.modules[module]:
                here = [*trail, (module, step.label)]
                for _ in range(2 if step.in_loop else 1):
                    if step.modules:
                        value = enter(step.modules[step.choice], here, value)
                        reach(here, value)
                    else:
                        reach(here, value + first)
                        value = value + first + value
            reach([*trail, (module, "out")], value)
            reach([*trail, (module, None)], value)
            return value

        return enter(0, [], np.asarray(x, np.int32)), seen

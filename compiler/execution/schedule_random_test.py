"""Seeded async programs give NumPy's answer however they are scheduled, and pass the checker."""

import random

import numpy as np
from programs import Program, ProgramTest

KINDS = {
    "copy": "",
    "all_reduce": " combiner max",
    "all_gather": " dimension 0",
    "reduce_scatter": " dimension 0",
    "permute": " shift 1",
}
OPS = {"addi": np.add, "subi": np.subtract, "muli": np.multiply}
SIZE = 5


class Builder:
    """Writes functions of (%x, %y, %c), each beside a list of Python steps that do the same.

    On one replica, a transfer gives its source back. Pairs overlap freely as written, so the input
    often exceeds the limits.
    """

    def __init__(self, seed, extent):
        self.random = random.Random(seed)
        self.type = f"tensor<{extent}xi32>"
        self.prefix = f"s{seed}_"
        self.functions = {}
        self.text = ""
        self.count = 0

    def fresh(self):
        self.count += 1
        return f"%v{self.count}"

    def token(self, kind):
        return f"!irf.token<{kind}, {self.type}>"

    def start(self, lines, steps, source, kind):
        token = self.fresh()
        lines.append(
            f"{token} = irf.start {source}{KINDS[kind]} : {self.type} -> {self.token(kind)}"
        )
        steps.append((token, lambda env: env[source]))
        return token

    def done(self, lines, steps, token, kind):
        result = self.fresh()
        lines.append(f"{result} = irf.done {token} : {self.token(kind)}")
        steps.append((result, lambda env: env[token]))
        return result

    def combine(self, lines, steps, left, right, name):
        result = self.fresh()
        lines.append(f"{result} = arith.{name} {left}, {right} : {self.type}")
        steps.append((result, lambda env: OPS[name](env[left], env[right])))
        return result

    def block(self, values, depth):
        """Returns its lines, a function that runs it, and its result."""
        lines, steps, flying, made = [], [], [], []

        def pick():
            return self.random.choice(values + made)

        for _ in range(self.random.randint(2, 4 + 4 * depth)):
            choice = self.random.random()
            kind = self.random.choice([*KINDS, "permute", "permute"])
            if choice < 0.3:
                flying.append((self.start(lines, steps, pick(), kind), kind))
            elif choice < 0.5 and flying:
                token = flying.pop(self.random.randrange(len(flying)))
                made.append(self.done(lines, steps, *token))
            elif choice < 0.75 or depth == 0:
                name = self.random.choice(list(OPS))
                made.append(self.combine(lines, steps, pick(), pick(), name))
            elif choice < 0.8:
                made.append(self.update(lines, steps, pick(), pick()))
            else:
                nest = self.random.choice(
                    [self.loop, self.loop, self.choice, self.call, self.pipeline]
                )
                made.append(nest(lines, steps, pick(), [*values, *made], depth - 1))
        made += [self.done(lines, steps, *token) for token in flying]
        result = pick()
        for value in made:
            result = self.combine(lines, steps, result, value, "addi")

        def run(env):
            for name, step in steps:
                env[name] = step(env)
            return env[result]

        return "\n".join(lines), run, result

    def update(self, lines, steps, source, target):
        element, result = self.fresh(), self.fresh()
        lines.append(f"{element} = tensor.extract {source}[%c0] : {self.type}")
        lines.append(f"{result} = tensor.insert {element} into {target}[%c1] : {self.type}")
        steps.append(
            (result, lambda env: np.where(np.arange(SIZE) == 1, env[source][0], env[target]))
        )
        return result

    def loop(self, lines, steps, source, values, depth):
        result, carried, counter, more, later = (self.fresh() for _ in range(5))
        body, run, last = self.block([*values, carried], depth)
        if self.random.random() < 0.5:
            lines.append(
                f"{result} = scf.for {counter} = %c0 to %c2 step %c1"
                f" iter_args({carried} = {source})"
                f" -> {self.type} {{\n{body}\nscf.yield {last} : {self.type}\n}}"
            )
        else:
            types = f"index, {self.type}"
            lines.append(
                f"{result}n, {result} = scf.while ({counter} = %c1, {carried} = {source})"
                f" : ({types}) -> ({types}) {{\n{body}\n"
                f"{more} = arith.cmpi ult, {counter}, %c2 : index\n"
                f"scf.condition({more}) {counter}, {last} : {types}\n}} do {{\n"
                f"^bb0({counter}: index, {carried}: {self.type}):\n"
                f"{later} = arith.addi {counter}, %c1 : index\n"
                f"scf.yield {later}, {carried} : {types}\n}}"
            )
        steps.append((result, lambda env: run(env | {carried: run(env | {carried: env[source]})})))
        return result

    def pipeline(self, lines, steps, source, values, depth):
        """A loop that finishes the previous trip's transfer and starts the next."""
        kind = self.random.choice(list(KINDS))
        first = self.start(lines, steps, source, kind)
        result, carried, counter = self.fresh(), self.fresh(), self.fresh()
        inner = []
        received = self.done(inner, [], carried, kind)
        body, run, last = self.block([*values, received], depth)
        inner.append(body)
        sent = self.start(inner, [], last, kind)
        lines.append(
            f"{result} = scf.for {counter} = %c0 to %c2 step %c1 iter_args({carried} = {first})"
            f" -> {self.token(kind)} {{"
        )
        lines += [*inner, f"scf.yield {sent} : {self.token(kind)}\n}}"]
        steps.append((result, lambda env: run(env | {received: run(env | {received: env[first]})})))
        return self.done(lines, steps, result, kind)

    def choice(self, lines, steps, source, values, depth):
        """Each arm finishes a transfer that starts outside."""
        token, result = self.start(lines, steps, source, "permute"), self.fresh()
        texts, runs = [], []
        for _ in range(2):
            inner = []
            received = self.done(inner, [], token, "permute")
            body, run, last = self.block([*values, received], depth)
            texts.append(f"{{\n{inner[0]}\n{body}\nscf.yield {last} : {self.type}\n}}")
            runs.append(lambda env, run=run, received=received: run(env | {received: env[token]}))
        lines.append(f"{result} = scf.if %c -> {self.type} {texts[0]} else {texts[1]}")
        steps.append((result, lambda env: runs[0 if env["%c"] else 1](env)))
        return result

    def call(self, lines, steps, source, values, depth):
        name, result, other = self.function(depth, "private"), self.fresh(), values[-1]
        lines.append(
            f"{result} = func.call @{name}({source}, {other}, %c)"
            f" : ({self.type}, {self.type}, i1) -> {self.type}"
        )
        steps.append((result, lambda env: self.functions[name](env[source], env[other], env["%c"])))
        return result

    def function(self, depth, visibility=""):
        """Most have a transfer in flight from one block to the next."""
        name = self.prefix + self.fresh()[1:]
        lines = [f"%c{number} = arith.constant {number} : index" for number in range(3)]
        first, run_first, middle = self.block(["%x", "%y"], depth)
        lines.append(first)
        received = middle
        if (way := self.random.randrange(4)) > 0:
            token, held = self.start(lines, [], middle, "permute"), self.token("permute")
        if way == 1:
            lines.append("cf.br ^next\n^next:")
            received = self.done(lines, [], token, "permute")
        elif way == 2:
            edge = f"^next({token} : {held})"
            lines.append(f"cf.cond_br %c, {edge}, ^detour\n^detour:\ncf.br {edge}")
            lines.append(f"^next(%passed: {held}):")
            received = self.done(lines, [], "%passed", "permute")
        elif way == 3:
            received = self.fresh()
            lines.append(f"{received} = scf.execute_region -> {self.type} {{")
            inside = self.done(lines, [], token, "permute")
            lines.append(f"scf.yield {inside} : {self.type}\n}}")
        second, run_second, last = self.block(["%x", received], 0)
        self.text += (
            f"func.func {visibility} @{name}(%x: {self.type}, %y: {self.type}, %c: i1)"
            f" -> {self.type} {{\n"
            + "\n".join([*lines, second])
            + f"\nreturn {last} : {self.type}\n}}\n"
        )
        self.functions[name] = lambda x, y, c: run_second(
            {"%x": x, received: run_first({"%x": x, "%y": y, "%c": c})}
        )
        return name


def programs(seeds):
    builders = [Builder(seed, "?" if seed % 2 else SIZE) for seed in seeds]
    entries = [(builder, builder.function(2)) for builder in builders]
    text = "".join(builder.text for builder in builders)
    return text, {name: builder.functions[name] for builder, name in entries}


WIDE = [word for kind in KINDS for word in ("--overlap-limit", f"{kind}=3")]
CHECKED = [
    ["--check-schedule", *flags]
    for flags in (
        [],
        ["--legacy", "scheduler"],
        [*WIDE, "--shared-bandwidth", "permute", "--deabstraction", "off"],
        [*WIDE, "--memory-limit", "200", "--reruns", "2"],
    )
]


class RandomPrograms(ProgramTest):
    def test_answers_do_not_depend_on_the_schedule(self):
        text, functions = programs(range(6))
        x, y = self.rng.integers(-9, 9, (2, SIZE), dtype=np.int32)
        for flags in (["--scheduling", "off"], *CHECKED):
            program = Program(self.folder, text, ["-O0", "--fusion", "off", *flags])
            for name, function in functions.items():
                for c in (False, True):
                    (actual,) = program.call(name, [x, y, c], 1)
                    np.testing.assert_array_equal(actual, function(x, y, c), f"@{name} {flags}")

    def test_every_schedule_passes_the_checker(self):
        text, _ = programs(range(100, 160))
        for flags in CHECKED:
            Program(self.folder, text, ["--stop-after", "schedule", *flags])

    def test_a_valid_input_is_never_made_slower(self):
        roomy = [word for kind in KINDS for word in ("--overlap-limit", f"{kind}=50")]
        for seed in range(200, 220):
            text, _ = programs([seed])
            flags = ["--stop-after", "schedule", "--check-schedule", *roomy, "--scheduling"]
            on, off = (
                Program(self.folder, text, [*flags, word]).counters["schedule.makespan"]
                for word in ("on", "off")
            )
            self.assertLessEqual(on, off, seed)

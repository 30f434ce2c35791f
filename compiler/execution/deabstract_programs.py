"""Random programs over slots and aggregates, each printed as MLIR and evaluated in Python.

A type is a leaf's name, or a keyword and a tuple of field types. A value is the list of its leaves,
and an address is a list of cells and an offset. Each emitted op comes with a step, a function that
does the same to a dictionary of values.
"""

import itertools
from contextlib import contextmanager

import numpy as np

SCALAR, TENSOR = "i32", "tensor<2xi32>"
ARITHMETIC = {"addi": np.add, "subi": np.subtract, "xori": np.bitwise_xor, "muli": np.multiply}


def fields(kind):
    return () if isinstance(kind, str) else kind[1]


def leaves(kind):
    return [kind] if isinstance(kind, str) else [x for f in fields(kind) for x in leaves(f)]


def spell(kind):
    if isinstance(kind, str):
        return kind
    if kind[0] == "tuple":
        return f"tuple<{', '.join(map(spell, kind[1]))}>"
    return f"!irf.struct<{', '.join(f'f{n}: {spell(f)}' for n, f in enumerate(kind[1]))}>"


def slot(kind):
    return f"!irf.slot<{spell(kind)}>"


def offset(kind, position):
    return sum(len(leaves(field)) for field in fields(kind)[:position])


def run(steps, env):
    for step in steps:
        step(env)


class Writer:
    """Single ops. `values` and `addresses` hold the names in scope, with their types."""

    def __init__(self):
        self.lines, self.steps, self.values, self.addresses = [], [], [], []
        self.numbers = itertools.count()

    def fresh(self, sigil="%"):
        return f"{sigil}v{next(self.numbers)}"

    def emit(self, line, step=None):
        self.lines.append(line)
        self.steps += [step] if step else []

    def define(self, text, compute, kind=None):
        name = self.fresh()
        self.emit(f"{name} = {text}", lambda env: env.update({name: compute(env)}))
        self.values += [(name, kind)] if kind else []
        return name

    @contextmanager
    def scope(self, *arguments):
        outer = self.steps, self.values, self.addresses
        self.steps, self.values, self.addresses = [], [*self.values, *arguments], [*self.addresses]
        yield self.steps
        self.steps, self.values, self.addresses = outer

    def constant(self, number):
        return self.define(f"arith.constant {number} : i32", lambda _: [np.int32(number)], SCALAR)

    def binary(self, op, a, b, kind=SCALAR):
        text = f"arith.{op} {a}, {b} : {kind}"
        return self.define(text, lambda env: [ARITHMETIC[op](env[a][0], env[b][0])], kind)

    def less(self, a, b):
        return self.define(f"arith.cmpi slt, {a}, {b} : i32", lambda env: env[a] < env[b])

    def remainder(self, a, divisor):
        text = f"arith.remui {a}, {self.constant(divisor)} : i32"
        return self.define(text, lambda env: [np.int32(int(env[a][0]) % 2**32 % divisor)], SCALAR)

    def declare(self, kind):
        return self.define(f"irf.slot : {slot(kind)}", lambda _: ([None] * len(leaves(kind)), 0))

    def field(self, address, kind, position):
        return self.define(
            f"irf.field {address}[{position}] : {slot(kind)} -> {slot(fields(kind)[position])}",
            lambda env: (env[address][0], env[address][1] + offset(kind, position)),
        )

    def extract(self, value, kind, position):
        part = fields(kind)[position]
        return self.define(
            f"irf.extract {value}[{position}] : {spell(kind)} -> {spell(part)}",
            lambda env: env[value][offset(kind, position) :][: len(leaves(part))],
            part,
        )

    def load(self, address, kind):
        text = f"irf.load {address} : {slot(kind)}"
        return self.define(text, lambda env: read(env[address], kind), kind)

    def store(self, value, address, kind):
        text = f"irf.store {value}, {address} : {slot(kind)}"
        self.emit(text, lambda env: write(env[address], env[value]))


def read(address, kind):
    return address[0][address[1] :][: len(leaves(kind))]


def write(address, value):
    address[0][address[1] : address[1] + len(value)] = value


class Generator(Writer):
    """Functions of `%x: i32` and `%t: tensor<2xi32>`. Every address in scope is initialised."""

    def __init__(self, random, escapes):
        super().__init__()
        self.random, self.escapes = random, escapes
        self.kinds = [SCALAR, TENSOR]
        for _ in range(6):
            small = [kind for kind in self.kinds if len(leaves(kind)) < 5]
            parts = tuple(random.choices(small, k=random.choice((0, 1, 2, 2, 3, 3))))
            self.kinds.append((random.choice(("struct", "tuple")), parts))
        self.callees = []

    def text(self):
        return "\n".join(self.lines) + "\n"

    def value(self, kind):
        known = [name for name, other in self.values if other == kind]
        if known and self.random.random() < 0.5:
            return self.random.choice(known[-4:])
        if fields(kind) or not leaves(kind):
            parts = [self.value(field) for field in fields(kind)]
            text = f"irf.pack ({', '.join(parts)}) : {spell(kind)}"
            return self.define(text, lambda env: [x for part in parts for x in env[part]], kind)
        if kind == TENSOR and self.random.random() < 0.3:
            wrapper = ("tuple", (("struct", (SCALAR,)), SCALAR))
            pair = self.value(wrapper)
            text = f"irf.tensor ({pair}) : ({spell(wrapper)}) -> {TENSOR}"
            return self.define(text, lambda env: [np.array(env[pair])], kind)
        other = self.constant(self.random.randrange(99)) if kind == SCALAR else "%t"
        return self.binary(self.random.choice(list(ARITHMETIC)), known[-1], other, kind)

    def choice(self, count):
        return self.remainder(self.binary("addi", self.value(SCALAR), "%x"), count)

    def condition(self):
        return self.less(self.choice(5), self.constant(3))

    @contextmanager
    def place(self):
        """An address, reached through any mix of markers and fields."""
        address, kind = self.random.choice(self.addresses)
        ends = []
        while self.random.random() < 0.7:
            if fields(kind) and self.random.random() < 0.6:
                position = self.random.randrange(len(fields(kind)))
                address, kind = self.field(address, kind, position), fields(kind)[position]
            else:
                text = f"irf.begin_access {address} : {slot(kind)}"
                address = self.define(text, lambda env, outer=address: env[outer])
                ends.append(f"irf.end_access {address} : {slot(kind)}")
        yield address, kind
        self.lines += reversed(ends)

    def fill(self, address, kind):
        if not fields(kind) or self.random.random() < 0.6:
            return self.store(self.value(kind), address, kind)
        for position, part in enumerate(fields(kind)):
            self.fill(self.field(address, kind, position), part)

    def new_variable(self):
        kind = self.random.choice(self.kinds)
        address = self.declare(kind)
        self.fill(address, kind)
        self.addresses.append((address, kind))

    def update(self):
        with self.place() as (address, kind):
            if self.random.random() < 0.2:
                self.emit(f"irf.destroy {address} : {slot(kind)}")
            self.fill(address, kind)

    def observe(self):
        """Mixes a leaf into `%sum`, so that a wrong value shows however early it is."""
        with self.place() as (address, kind):
            value = self.load(address, kind)
        while fields(kind):
            position = self.random.randrange(len(fields(kind)))
            value, kind = self.extract(value, kind, position), fields(kind)[position]
        if kind == TENSOR:
            text = f"tensor.extract {value}[%one] : {TENSOR}"
            value = self.define(text, lambda env, whole=value: [env[whole][0][1]], SCALAR)
        if leaves(kind):
            scaled = self.binary("muli", self.load("%sum", SCALAR), self.constant(31))
            self.store(self.binary("addi", scaled, value), "%sum", SCALAR)

    def copy(self):
        with self.place() as (source, kind):
            targets = [name for name, other in self.addresses if other == kind]
            target = self.random.choice(targets) if targets else self.declare(kind)
            self.emit(
                f"irf.copy {source} to {target} : {slot(kind)}",
                lambda env: write(env[target], read(env[source], kind)),
            )
        self.addresses.append((target, kind))

    def select(self):
        flag = self.condition()
        if self.escapes and self.random.random() < 0.3:
            a, kind = self.random.choice(self.addresses)
            b = self.random.choice([name for name, other in self.addresses if other == kind])
            text, names = slot(kind), self.addresses
        else:
            kind = self.random.choice(self.kinds)
            a, b, text, names = self.value(kind), self.value(kind), spell(kind), self.values
        text = f"arith.select {flag}, {a}, {b} : {text}"
        names.append((self.define(text, lambda env: env[a if env[flag] else b]), kind))

    def call(self):
        with self.place() as (address, kind):
            if callees := [callee for callee in self.callees if callee[1] == kind]:
                name, _, evaluate = self.random.choice(callees)
                x, value = self.value(SCALAR), self.value(kind)
                self.define(
                    f"func.call {name}({x}, %t, %sum, {address}, {value}) : (i32, {TENSOR}, "
                    f"{slot(SCALAR)}, {slot(kind)}, {spell(kind)}) -> {spell(kind)}",
                    lambda env: evaluate(*(env[n] for n in (x, "%t", "%sum", address, value))),
                    kind,
                )

    def statements(self, depth):
        simple = [self.new_variable, self.copy, self.select, self.call]
        simple += [self.update, self.observe] * 2
        nested = [self.branch, self.switch, self.counted_loop, self.while_loop, self.region]
        for _ in range(self.random.randint(1, 4)):
            if depth > 0 and self.random.random() < 0.4:
                self.random.choice(nested)(depth - 1, self.random.choice(self.kinds))
            else:
                self.random.choice(simple)()

    def body(self, depth, kind, *arguments, end="scf.yield {} : {}"):
        """Returns a function that runs the block, and gives the value that it passes on."""
        with self.scope(*arguments) as steps:
            self.statements(depth)
            result = self.value(kind)
            self.emit(end.format(result, spell(kind)))

        def evaluate(env, *values):
            env.update(zip((name for name, _ in arguments), values, strict=True))
            run(steps, env)
            return env[result]

        return evaluate

    def close(self, name, kind, compute):
        self.emit("}", lambda env: env.update({name: compute(env)}))
        self.values.append((name, kind))

    def branch(self, depth, kind):
        flag, name = self.condition(), self.fresh()
        if self.random.random() < 0.5:
            self.emit(f"scf.if {flag} {{")
            then = self.body(depth, kind, end="")
            return self.emit("}", lambda env: env[flag] and then(env))
        self.emit(f"{name} = scf.if {flag} -> ({spell(kind)}) {{")
        then = self.body(depth, kind)
        self.emit("} else {")
        otherwise = self.body(depth, kind)
        self.close(name, kind, lambda env: (then if env[flag] else otherwise)(env))

    def switch(self, depth, kind):
        which, name, arms = self.choice(3), self.fresh(), []
        self.emit(f"{name}_index = arith.index_cast {which} : i32 to index")
        self.emit(f"{name} = scf.index_switch {name}_index -> {spell(kind)}")
        for case in range(self.random.randrange(3)):
            self.emit(f"case {case} {{")
            arms.append(self.body(depth, kind))
            self.emit("}")
        self.emit("default {")
        arms.append(self.body(depth, kind))
        self.close(name, kind, lambda env: arms[min(env[which][0], len(arms) - 1)](env))

    def counted_loop(self, depth, kind):
        low, high, step = self.constant(0), self.choice(4), self.constant(1)
        first = self.value(kind)
        name, counter, carried = self.fresh(), self.fresh(), self.fresh()
        self.emit(
            f"{name} = scf.for {counter} = {low} to {high} step {step} "
            f"iter_args({carried} = {first}) -> ({spell(kind)}) : i32 {{"
        )
        body = self.body(depth, kind, (counter, SCALAR), (carried, kind))

        def evaluate(env):
            value = env[first]
            for trip in range(env[high][0]):
                value = body(env, [np.int32(trip)], value)
            return value

        self.close(name, kind, evaluate)

    def fuel(self, most):
        address = self.declare(SCALAR)
        self.store(self.choice(most), address, SCALAR)
        return address

    def burn(self, fuel):
        left = self.load(fuel, SCALAR)
        self.store(self.binary("subi", left, self.constant(1)), fuel, SCALAR)
        return self.less(self.constant(0), left)

    def while_loop(self, depth, kind):
        fuel, first = self.fuel(3), self.value(kind)
        name, tested, carried, text = self.fresh(), self.fresh(), self.fresh(), spell(kind)
        self.emit(f"{name} = scf.while ({tested} = {first}) : ({text}) -> ({text}) {{")
        with self.scope() as count_down:
            more = self.burn(fuel)
            test = self.body(depth, kind, (tested, kind), end=f"scf.condition({more}) {{}} : {{}}")
        self.emit(f"}} do {{\n^body({carried}: {text}):")
        body = self.body(depth, kind, (carried, kind))

        def evaluate(env):
            value = env[first]
            while True:
                run(count_down, env)
                value = test(env, value)
                if not env[more]:
                    return value
                value = body(env, value)

        self.close(name, kind, evaluate)

    def region(self, depth, kind):
        name = self.fresh()
        self.emit(f"{name} = scf.execute_region -> ({spell(kind)}) {{")
        self.close(name, kind, self.graph(depth, kind, "scf.yield"))

    def graph(self, depth, kind, exit_op):
        """Blocks that jump at random, which makes irreducible graphs and unreachable blocks."""
        labels = [self.fresh("^") for _ in range(self.random.randint(1, 5))]
        blocks, text = {}, spell(kind)

        def jump(value):
            which = self.choice(3)
            targets = self.random.choices(labels, k=self.random.randint(1, 3))
            *cases, default = (f"{label}({value} : {text})" for label in targets)
            arms = "".join(f", {number}: {case}" for number, case in enumerate(cases))
            self.emit(
                f"cf.switch {which} : i32, [default: {default}{arms}]"
                if cases
                else f"cf.br {default}"
            )
            return lambda env: targets[min(env[which][0], len(cases))]

        with self.scope() as entry:
            fuel, first = self.fuel(6), self.value(kind)
            start = jump(first)
            for label in labels:
                argument = self.fresh()
                self.emit(f"{label}({argument}: {text}):")
                with self.scope((argument, kind)) as steps:
                    self.statements(depth)
                    value, more = self.value(kind), self.burn(fuel)
                    self.emit(f"cf.cond_br {more}, {label}_on, {labels[0]}_exit({value} : {text})")
                    self.emit(f"{label}_on:")
                    blocks[label] = argument, steps, value, more, jump(value)
            last = self.fresh()
            self.emit(f"{labels[0]}_exit({last}: {text}):\n{exit_op} {last} : {text}")

        def evaluate(env):
            run(entry, env)
            label, value = start(env), first
            while True:
                passed = env[value]
                argument, steps, value, more, successor = blocks[label]
                env[argument] = passed
                run(steps, env)
                if not env[more]:
                    return env[value]
                label = successor(env)

        return evaluate

    def add_callee(self):
        name, kind = self.fresh("@"), self.random.choice(self.kinds)
        pinned = " attributes {no_inline}" if self.escapes and self.random.random() < 0.5 else ""
        self.emit(
            f"func.func private {name}(%x: i32, %t: {TENSOR}, %sum: {slot(SCALAR)}, "
            f"%slot: {slot(kind)}, %value: {spell(kind)}) -> {spell(kind)}{pinned} {{"
        )
        self.emit("%one = arith.constant 1 : index")
        with self.scope(("%x", SCALAR), ("%t", TENSOR), ("%value", kind)):
            self.addresses.append(("%slot", kind))
            if self.random.random() < 0.4:
                body = self.graph(0, kind, "return")
            else:
                body = self.body(1, kind, end="return {} : {}")
        self.emit("}")
        names = ("%x", "%t", "%sum", "%slot", "%value")
        self.callees.append((name, kind, lambda *args: body(dict(zip(names, args, strict=True)))))

    def add_public(self, name):
        """Returns a function of `x` and `t` that gives the flattened results."""
        kind = self.random.choice(self.kinds)
        self.emit(f"func.func @{name}(%x: i32, %t: {TENSOR}) -> (i32, {spell(kind)}) {{")
        self.emit("%one = arith.constant 1 : index")
        with self.scope(("%x", SCALAR), ("%t", TENSOR)) as steps:
            self.emit(f"%sum = irf.slot : {slot(SCALAR)}")
            self.store("%x", "%sum", SCALAR)
            for _ in range(3):
                self.new_variable()
            for _ in range(2):
                self.statements(2)
            for _ in range(8):
                self.observe()
            total, value = self.load("%sum", SCALAR), self.value(kind)
            self.emit(f"return {total}, {value} : i32, {spell(kind)}\n}}")

        def evaluate(x, t):
            env = {"%x": [x], "%t": [t], "%sum": ([None], 0)}
            run(steps, env)
            return env[total] + env[value]

        return evaluate

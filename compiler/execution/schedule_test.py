"""The orders that the scheduler chooses, and its flags."""

import json
import re

from programs import Program, ProgramTest, tool

V = "tensor<16xi8>"
KINDS = ("copy", "all_reduce", "all_gather", "permute")


def kernel(name, source, result):
    maps = "affine_map<(i) -> (0)>, " * 2 + "affine_map<(i) -> (i)>"
    return f"""irf.kernel @{name} {{
^bb0(%a: {source}, %b: {source}, %out: {result}):
  linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}
      ins(%a, %b : {source}, {source}) outs(%out : {result}) {{
  ^bb0(%x: i8, %y: i8, %z: i8):
    linalg.yield %x : i8
  }} -> {result}
}}
"""


PRELUDE = "".join(f"!{kind} = !irf.token<{kind}, {V}>\n" for kind in KINDS)
PRELUDE += kernel("heavy", V, V) + kernel("add", V, V)


def start(name, source="a", kind="permute"):
    dimension = " dimension 0" if kind == "all_gather" else ""
    return f'%{name}s = irf.start %{source}{dimension} : {V} -> !{kind} loc("{name}s")\n'


def done(name, kind="permute"):
    return f'%{name} = irf.done %{name}s : !{kind} loc("{name}d")\n'


def transfer(name, source="a", kind="permute"):
    return start(name, source, kind) + done(name, kind)


def compute(name, left="a", right="a", kernel="heavy", into=None):
    empty = "" if into else f"%{name}e = tensor.empty() : {V}\n"
    return (
        f"{empty}%{name} = irf.dispatch @{kernel} ins(%{left}, %{right} : {V}, {V}) "
        f'outs(%{into or name + "e"} : {V}) loc("{name}")\n'
    )


def add(name, left, right):
    return compute(name, left, right, "add")


def loop(name, source, body, result, condition=""):
    """An scf.while, whose body reads %NAMEx."""
    return (
        f"%{name} = scf.while (%{name}w = %{source}) : ({V}) -> {V} {{\n{condition}"
        f"scf.condition(%c) %{name}w : {V}\n}} do {{\n^bb0(%{name}x: {V}):\n{body}"
        f'scf.yield %{result} : {V}\n}} loc("{name}")\n'
    )


def function(body, *results, name="main"):
    types = ", ".join([V] * len(results))
    values = ", ".join("%" + result for result in results)
    visibility = "" if name == "main" else "private"
    return (
        f"func.func {visibility} @{name}(%a: {V}, %c: i1) -> ({types}) {{\n"
        f"{body}return {values} : {types}\n}}\n"
    )


def call(name, callee, source="a"):
    return f'%{name} = func.call @{callee}(%{source}, %c) : ({V}, i1) -> {V} loc("{name}")\n'


class Scheduled(ProgramTest):
    def schedule(self, text, options="", heavy=5, **latencies):
        """Unless stated, a transfer takes as long as heavy compute, and an add almost nothing."""
        latencies = {name: 5 for name in re.findall(r'loc\("(\w+s)"\)', text)} | latencies
        profile = {"costs": {"heavy": heavy, "add": 0.001}, "latencies": latencies}
        (self.folder / "profile.json").write_text(json.dumps(profile))
        (self.folder / "case.mlir").write_text(PRELUDE + text)
        process = tool(
            "irfarm-opt",
            self.folder / "case.mlir",
            f"--schedule=check metrics profile={self.folder}/profile.json {options}",
            "--mlir-print-debuginfo",
            "--mlir-print-local-scope",
        )
        self.assertEqual(process.returncode, 0, process.stderr)
        lines = [line for line in process.stdout.splitlines() if "irf.release" not in line]
        self.output = process.stdout
        self.order = re.findall(
            r'loc\("(\w+)"\)$', "\n".join(x for x in lines if "irf.share" not in x), re.M
        )
        self.warnings, brace, report = process.stderr.partition("{")
        counters = json.loads(brace + report)["counters"]
        self.counters = {c["name"].removeprefix("schedule."): c["value"] for c in counters}
        return self.counters["makespan"]

    def runs_in_order(self, names):
        places = [self.order.index(name) for name in names.split()]
        return places == sorted(places)

    def expect(self, *chains):
        for chain in chains:
            self.assertTrue(self.runs_in_order(chain), f"{chain} in {self.order}")

    def expect_apart(self, name, other):
        self.assertFalse(self.runs_in_order(f"{name}s {other} {name}d"), self.order)


class Scenarios(Scheduled):
    """The outcomes of XLA's own tests."""

    def test_compute_covers_a_gather(self):
        body = transfer("T", kind="all_gather") + compute("C") + add("sum", "T", "C")
        self.schedule(function(body, "sum"))
        self.assertEqual(self.order, ["Ts", "C", "Td", "sum"])
        self.assertEqual(self.counters["exposed_latency"], 0)

    def test_each_gather_covers_one_compute(self):
        body = transfer("T0", kind="all_gather") + transfer("T1", kind="all_gather")
        self.schedule(function(body + compute("C0") + compute("C1"), "T0", "T1", "C0", "C1"))
        self.assertEqual([name[0] + name[2:] for name in self.order], ["Ts", "C", "Td"] * 2)

    def test_two_stages(self):
        body = transfer("T0") + transfer("T1") + transfer("T2", "T0") + transfer("T3", "T1")
        body += compute("C0") + add("sum", "T0", "T1") + compute("C1", "C0", "sum")
        self.schedule(function(body, "T2", "T3", "C1"), "overlap-limit=permute=5")
        self.expect("T0s C0 T0d", "T1s C0 T1d", "T2s C1 T2d", "T3s C1 T3d")

    def test_the_longer_transfer_starts_first(self):
        text = function(transfer("T0") + transfer("T1") + compute("C"), "T0", "T1", "C")
        self.schedule(text, "overlap-limit=permute=2", heavy=1, T0s=4, T1s=8)
        self.expect("T1s T0s C T1d")

    def test_a_covered_transfer_is_released_promptly(self):
        body = transfer("T1") + compute("C0", "T1") + compute("C1", "T1")
        body += transfer("T2") + transfer("T3", "T2")
        self.schedule(function(body, "C0", "C1", "T3"), heavy=1, T1s=2, T2s=0.5, T3s=0.5)
        self.expect("T2s C0 T2d T3s C1 T3d")

    def test_a_loop_demands_its_peak_and_not_its_sum(self):
        inner = transfer("P0", "Wx") + transfer("P1", "P0")
        text = function(loop("W", "a", inner, "P1") + transfer("T"), "W", "T")
        self.schedule(text)
        self.expect_apart("T", "W")
        self.schedule(text, "overlap-limit=permute=2")
        self.expect("Ts W Td")
        self.schedule(text, "overlap-limit=permute=2 legacy=scheduler")
        self.expect_apart("T", "W")

    def test_nested_loops(self):
        inner = loop("I", "Wx", transfer("P0", "Ix"), "P0") + transfer("P1", "I")
        self.schedule(function(loop("W", "a", inner, "P1") + transfer("T"), "W", "T"))
        self.expect("W Ts")

    def test_limits_are_per_kind(self):
        inner = transfer("G", "Wx", "all_gather") + transfer("P", "G")
        text = function(loop("W", "a", inner, "P") + transfer("T", kind="all_gather"), "W", "T")
        self.schedule(text, "overlap-limit=permute=5")
        self.expect("W Ts")
        self.schedule(text, "overlap-limit=permute=5,all_gather=2")
        self.expect("Ts W Td")

    def test_a_loop_lists_its_resources(self):
        inner = transfer("P", "Wx") + compute("C", "Wx") + add("next", "P", "C")
        body = transfer("T1") + start("T2") + loop("W", "T1", inner, "next") + done("T2")
        text = function(body + add("sum", "W", "T2"), "sum")
        self.schedule(text, T1s=262.144, T2s=65.536)
        self.expect("T2d W")
        self.schedule(text, "legacy=scheduler", T1s=262.144, T2s=65.536)
        self.expect("W T2d")

    def test_a_rerun_meets_the_memory_limit(self):
        wide, narrow = "tensor<86xi8>", "tensor<2xi8>"
        text = kernel("broadcast", V, wide) + kernel("slice", wide, narrow)
        text += f"""func.func private @callee(%a: {V}) -> ({V}, {narrow}) {{
  {transfer("T")}
  %0 = tensor.empty() : {wide}
  %1 = irf.dispatch @broadcast ins(%a, %a : {V}, {V}) outs(%0 : {wide})
  %2 = tensor.empty() : {narrow}
  %3 = irf.dispatch @slice ins(%1, %1 : {wide}, {wide}) outs(%2 : {narrow}) loc("slice")
  return %T, %3 : {V}, {narrow}
}}
"""
        self.schedule(text)
        self.expect("Ts slice Td")
        self.assertEqual(self.counters["peak_bytes"], 120)
        self.schedule(text, "memory-limit=110 reruns=1")
        self.expect("slice Ts")
        self.assertEqual(self.counters["peak_bytes"], 104)
        self.schedule(text, "memory-limit=1 reruns=64")
        self.assertLess(self.counters["peak_bytes"], 120)
        peak = self.counters["peak_bytes"]
        self.assertIn(f"peak of {peak} bytes is over the memory limit of 1", self.warnings)

        # Now the callee fits alone, and only a lower limit makes room for what its caller holds.
        text += f"""func.func @main(%a: {V}, %held: {V}) -> ({V}, {V}) {{
  %0, %1 = call @callee(%a) : ({V}) -> ({V}, {narrow})
  return %0, %held : {V}, {V}
}}"""
        self.schedule(text, "memory-limit=125")
        self.assertEqual(self.counters["peak_bytes"], 134)
        self.schedule(text, "memory-limit=125 reruns=1")
        self.expect("slice Ts")
        self.assertEqual(self.counters["peak_bytes"], 120)

    def test_sharing_slows_transfers(self):
        text = function(transfer("T1") + transfer("T2") + transfer("T3"), "T1", "T2", "T3")
        times = {"T1s": 1, "T2s": 2, "T3s": 3}
        self.assertEqual(self.schedule(text, "overlap-limit=permute=3", **times) // 100, 30)
        options = "overlap-limit=permute=3 shared-bandwidth=permute"
        self.assertEqual(self.schedule(text, options, **times) // 100, 60)

    def test_a_pair_is_split_by_a_loop(self):
        carried = (
            "%Ls = scf.while (%w = %Rs) : (!permute) -> !permute {\n"
            "scf.condition(%c) %w : !permute\n} do {\n^bb0(%Ps: !permute):\n"
            + done("P")
            + compute("C")
            + start("N", "P")
            + 'scf.yield %Ns : !permute\n} loc("W")\n'
        )
        body = start("R") + transfer("T") + carried + done("L")
        self.schedule(function(body, "L", "T"))
        self.expect("Rs W Ld", "C Pd")
        self.assertTrue(self.runs_in_order("Td Rs") or self.runs_in_order("Ld Ts"), self.order)


class ControlFlow(Scheduled):
    def test_resources_are_found_wherever_they_are(self):
        callee = function(transfer("Q"), "Q", name="callee")
        choice = (
            f"%K = scf.if %c -> {V} {{\nscf.yield %a : {V}\n}} else {{\n"
            f"{transfer('P')}scf.yield %P : {V}\n}}\n"
        )
        for inside in (
            loop("W", "a", "", "Wx", condition=transfer("P")),
            loop("W", "a", call("K", "callee"), "K"),
            loop("W", "a", choice, "K"),
            call("W", "callee"),
        ):
            text = callee + function(inside + transfer("T"), "W", "T")
            self.schedule(text)
            self.expect_apart("T", "W")
            self.schedule(text, "overlap-limit=permute=2")
            self.expect("Ts W Td")

    def test_a_loop_costs_its_body_times_its_trips(self):
        def counted(trips):
            bounds = f"%0 = arith.constant 0 : index\n%n = arith.constant {trips} : index\n"
            head = "%2 = arith.constant 2 : index\nscf.for %i = %0 to %n step %2 {\n"
            return function(bounds + head + transfer("T") + "}\n", "a")

        self.assertEqual(self.schedule(counted(5)), 3 * 5002)
        self.assertEqual(self.counters["exposed_latency"], 3 * 5000)
        self.assertEqual(self.schedule(counted(-1)), 0)
        self.assertEqual(self.schedule(counted(2**63 - 1)), 2**61)

    def test_nothing_of_its_kinds_crosses_a_recursive_call(self):
        body = start("T") + start("U", kind="copy") + call("K", "self") + done("T")
        text = function(body + done("U", "copy"), "T", name="self")
        text += function(call("M", "self") + transfer("O"), "M", "O")
        self.schedule(text, "overlap-limit=permute=2")
        self.expect_apart("T", "K")
        self.expect_apart("U", "K")
        self.expect("Os M Od")

    def test_a_token_holds_its_slot_through_other_blocks(self):
        middle = transfer("P0") + transfer("P1") + compute("C")
        body = start("T") + f"cf.br ^middle\n^middle:\n{middle}cf.br ^end\n^end:\n" + done("T")
        two = self.schedule(function(body, "T", "P0", "P1", "C"), "overlap-limit=permute=2")
        self.assertEqual(self.counters["exposed_latency"], 10000)
        three = self.schedule(function(body, "T", "P0", "P1", "C"), "overlap-limit=permute=3")
        self.assertLess(three, two)

    def test_a_body_leaves_the_slots_that_its_parent_needs(self):
        for pairs in (
            transfer("P0") + transfer("P1"),
            start("P0") + start("P1") + done("P0") + done("P1"),
        ):
            middle = loop("W", "a", pairs + add("sum", "P0", "P1"), "sum")
            body = start("T") + f"cf.br ^middle\n^middle:\n{middle}cf.br ^end\n^end:\n" + done("T")
            self.schedule(function(body, "T", "W"), "overlap-limit=permute=2")
            self.assertTrue(self.runs_in_order("P0d P1s") or self.runs_in_order("P1d P0s"))

    def test_a_recursive_callee_leaves_the_slot_that_its_caller_needs(self):
        again = f"scf.if %c {{\n{call('K', 'self', 'sum')}}}\n"
        for pairs in (
            transfer("P0") + transfer("P1"),
            start("P0") + start("P1") + done("P0") + done("P1"),
        ):
            callee = function(pairs + add("sum", "P0", "P1") + again, "sum", name="self")
            body = start("T") + f"cf.br ^middle\n^middle:\n{call('M', 'self')}cf.br ^end\n^end:\n"
            self.schedule(callee + function(body + done("T"), "T", "M"), "overlap-limit=permute=2")
            self.assertTrue(self.runs_in_order("P0d P1s") or self.runs_in_order("P1d P0s"))

        body = transfer("P0") + transfer("P1") + add("sum", "P0", "P1") + again
        text = function(body, "sum", name="self")
        text += function(start("T") + call("M", "self") + done("T") + compute("C"), "T", "M", "C")
        options = "overlap-limit=permute=2"
        written = self.schedule(text, options + " scheduling=false", Ts=50)
        self.assertLess(self.schedule(text, options, Ts=50), written)
        self.expect("Ts M Td")

    def test_a_conflict_costs_other_loops_nothing(self):
        def pairs(name):
            body = transfer(name + "0") + transfer(name + "1") + add("sum", name + "0", name + "1")
            return loop(name, "a", body, "sum")

        def overlaps(name):
            return self.runs_in_order(f"{name}0s {name}1d") and self.runs_in_order(
                f"{name}1s {name}0d"
            )

        body = start("T") + f"cf.br ^middle\n^middle:\n{pairs('P')}cf.br ^end\n^end:\n" + done("T")
        text = function(body, "P", name="tight") + function(pairs("Q"), "Q", name="free")
        text += function(call("K", "tight") + call("L", "free", "K") + pairs("R"), "L", "R")
        self.schedule(text, "overlap-limit=permute=2")
        self.assertEqual([overlaps(name) for name in "PQR"], [False, True, True])

    def test_the_input_order_is_kept_if_only_it_fits_in_memory(self):
        body = "%z = arith.constant 0 : index\n"
        for name in ("P", "Q"):
            body += transfer(name) + f"%{name}e = tensor.extract %{name}[%z] : {V}\n"
        body += f"%e = arith.addi %Pe, %Qe : i8\n%next = tensor.insert %e into %Wx[%z] : {V}\n"
        text = function(compute("C") + loop("W", "C", body, "next"), "W", "a")
        self.schedule(text, "scheduling=false")
        limit = self.counters["peak_bytes"]
        self.schedule(text, "overlap-limit=permute=2")
        self.assertGreater(self.counters["peak_bytes"], limit)
        self.schedule(text, f"overlap-limit=permute=2 memory-limit={limit}")
        self.assertEqual(self.counters["peak_bytes"], limit)
        self.assertNotIn("memory limit", self.warnings)

    def test_unreachable_blocks_count_for_nothing(self):
        dead = "^dead:\n%twice = irf.done %Ts : !permute\ncf.cond_br %c, ^end, ^dead\n"
        self.schedule(function(start("T") + f"cf.br ^end\n{dead}^end:\n" + done("T"), "T"))
        self.assertEqual(self.output.count("irf.done"), 1)

    def test_starts_pass_checks_and_compute_does_not(self):
        body = compute("C0") + 'cf.assert %c, "c" loc("check")\n' + compute("C1") + transfer("T")
        self.schedule(function(body + transfer("U", "C1"), "C0", "T", "U"))
        self.expect("Ts C1 Td Us C0 Ud", "check C1")

    def test_an_update_stays_below_the_readers_of_its_tensor(self):
        body = compute("x") + compute("read", "x") + compute("update", into="x")
        self.schedule(function(body + transfer("T", "update"), "read", "T"))
        self.expect("read update")
        self.assertNotIn("irf.share", self.output)

    def test_a_token_passes_through_a_call(self):
        text = f"func.func private @relay(%Ps: !permute) -> !permute {{\n{done('P')}"
        text += start("N", "P") + "return %Ns : !permute\n}\n"
        relay = '%Ls = call @relay(%Rs) : (!permute) -> !permute loc("K")\n'
        body = start("R") + transfer("T") + relay + compute("C", "T") + done("L")
        self.schedule(text + function(body, "L", "C"))
        self.expect("Td Rs K C Ld")

    def test_a_wide_block_is_not_run_breadth_first(self):
        body = add("s0", "a", "a")
        for n in range(1, 2001):
            body += transfer(f"T{n}") + compute(f"C{n}", f"T{n}") + transfer(f"U{n}", f"C{n}")
            body += add(f"s{n}", f"s{n - 1}", f"U{n}")
        text = function(body, "s2000")
        serial = self.schedule(text, "scheduling=false")
        self.assertLess(self.schedule(text), 0.7 * serial)
        self.assertLess(self.counters["peak_bytes"], 200 * 16)
        self.assertLess(self.schedule(text, "memory-limit=128 reruns=4"), 0.8 * serial)
        self.assertLessEqual(self.counters["peak_bytes"], 128)

    def test_without_scheduling_it_only_estimates(self):
        text = function(transfer("T") + compute("C"), "T", "C")
        self.assertEqual(self.schedule(text, "scheduling=false"), 10002)
        self.assertEqual(self.order, ["Ts", "Td", "C"])
        self.assertEqual(self.schedule(text), 5002)


class Flags(ProgramTest):
    TEXT = """\
func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %t = irf.start %a : tensor<?xf32> -> !irf.token<copy, tensor<?xf32>>
  %r = irf.done %t : !irf.token<copy, tensor<?xf32>>
  %x = arith.addf %r, %b : tensor<?xf32>
  %y = arith.mulf %a, %b : tensor<?xf32>
  return %x, %y : tensor<?xf32>, tensor<?xf32>
}"""

    def counters(self, *flags, profile=None):
        if profile is not None:
            (self.folder / "times.json").write_text(json.dumps(profile))
            flags += ("--profile", self.folder / "times.json")
        flags += ("--stop-after", "schedule", "--check-schedule")
        counters = Program(self.folder, self.TEXT, flags).counters
        return counters["schedule.makespan"], counters["schedule.exposed_latency"]

    def test_dynamic_shapes_overlap(self):
        self.assertEqual(self.counters("--scheduling", "off"), (4050, 2032))
        self.assertEqual(self.counters(), (3042, 1024))

    def test_the_profile_falls_back(self):
        name = "program.mlir:2:8"
        costs = {"kernel_0": 1, "kernel_1": 2}
        self.assertEqual(self.counters(profile={}), self.counters())
        self.assertEqual(self.counters(profile={"costs": costs}), (3034, 32))
        costs[name] = 7
        self.assertEqual(self.counters(profile={"costs": costs}), (8002, 5000))
        profile = {"costs": costs, "latencies": {name: 2.5}}
        self.assertEqual(self.counters(profile=profile), (3502, 500))

    def refused(self, status, message, *flags):
        (self.folder / "in.mlir").write_text(self.TEXT)
        process = tool(
            "irfarm-compile", self.folder / "in.mlir", "--stop-after", "schedule", *flags
        )
        self.assertEqual(process.returncode, status, process.stderr)
        self.assertIn(message, process.stderr)

    def test_a_profile_that_matches_nothing_is_reported(self):
        (self.folder / "in.mlir").write_text(self.TEXT)
        for profile, warns in (
            ({"latencies": {"typo": 1}, "costs": {"kernel_99": 1}}, True),
            ({"latencies": {"typo": 1}, "costs": {"kernel_0": 1}}, False),
            ({"latencies": {"in.mlir:2:8": 1}}, False),
            ({}, False),
        ):
            (self.folder / "times.json").write_text(json.dumps(profile))
            flags = ("--stop-after", "schedule", "--profile", self.folder / "times.json")
            process = tool("irfarm-compile", self.folder / "in.mlir", *flags)
            self.assertEqual(process.returncode, 0, process.stderr)
            self.assertEqual("warning: no name in the profile" in process.stderr, warns, profile)

    def test_bad_profiles(self):
        for text, message in (
            ("{", "bad.json: [1:1"),
            ("[]", "it is not a JSON object"),
            ("[" * 100000, "it nests deeper than 16"),
            ('{"cost": {}}', "unknown key 'cost'; use costs or latencies"),
            ('{"costs": 1}', "'costs' is not an object"),
            ('{"costs": {"k": -1}}', "'k' in costs is -1, and must be from 0 to 1e12"),
            ('{"latencies": {"k": "1"}}', "'k' in latencies is \"1\""),
        ):
            (self.folder / "bad.json").write_text(text)
            self.refused(1, message, "--profile", self.folder / "bad.json")
        self.refused(2, "does not exist", "--profile", self.folder / "absent.json")

    def test_bad_flags(self):
        self.refused(2, "not of the form RESOURCE=N", "--overlap-limit", "permute")
        self.refused(2, "unknown resource 'send'; use one of copy,", "--overlap-limit", "send=1")
        self.refused(2, "is '0', and must be from 1 to", "--overlap-limit", "copy=0")
        self.refused(2, "unknown resource 'all'", "--shared-bandwidth", "all")
        self.refused(2, "--memory-limit", "--memory-limit", "0")
        self.refused(2, "--reruns", "--reruns", "65", "--memory-limit", "1")
        self.refused(2, "--reruns requires --memory-limit", "--reruns", "1")
        for option, message in (
            ("reruns=1", "reruns requires memory-limit"),
            (f"memory-limit={2**64 - 1}", f"is {2**64 - 1}, and the most is {2**60}"),
        ):
            process = tool("irfarm-opt", self.folder / "in.mlir", f"--schedule={option}")
            self.assertEqual(process.returncode, 1, process.stderr)
            self.assertIn(message, process.stderr)

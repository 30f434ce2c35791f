"""Replicas and their collectives, the graph's counters, the profile and the trace."""

import functools
import json

import numpy as np
from programs import Program, ProgramTest, tool

TYPES = {"i1": np.bool_, "f16": np.float16, "f32": np.float32, "f64": np.float64}
TYPES |= {f"i{bits}": np.dtype(f"int{bits}").type for bits in (8, 16, 32, 64)}
COMBINERS = {"add": np.add, "mul": np.multiply, "min": np.minimum, "max": np.maximum}
SHIFTS = (1, -1, 0, 7)
TRANSFERS = [("all_reduce", f"combiner {name}") for name in COMBINERS]
TRANSFERS += [("all_gather", f"dimension {axis}") for axis in (0, 1)]
TRANSFERS += [("reduce_scatter", "dimension 0"), ("reduce_scatter", "combiner max dimension 1")]
TRANSFERS += [("permute", f"shift {shift}") for shift in SHIFTS] + [("copy", "")]


def transfer(name, source, kind, attributes, tensor):
    token = f"!irf.token<{kind}, {tensor}>"
    return (
        f'%{name}s = irf.start %{source} {attributes} : {tensor} -> {token} loc("{name}")\n'
        f"%{name} = irf.done %{name}s : {token}\n"
    )


def every_transfer(element):
    tensor = f"tensor<?x?x{element}>"
    body = "".join(transfer(f"r{n}", "a", *each, tensor) for n, each in enumerate(TRANSFERS))
    types = ", ".join([tensor] * len(TRANSFERS))
    values = ", ".join(f"%r{n}" for n in range(len(TRANSFERS)))
    return (
        f"func.func @{element}(%a: {tensor}) -> ({types}) {{\n{body}return {values} : {types}}}\n"
    )


def expected_results(parts, replica):
    count = len(parts)
    with np.errstate(all="ignore"):
        totals = {name: functools.reduce(step, parts) for name, step in COMBINERS.items()}
    return [
        *totals.values(),
        *(np.concatenate(parts, axis) for axis in (0, 1)),
        np.split(totals["add"], count, 0)[replica],
        np.split(totals["max"], count, 1)[replica],
        *(parts[(replica - shift) % count] for shift in SHIFTS),
        parts[replica],
    ]


V = "tensor<?xi32>"
OTHERS = f"""
func.func @rounds(%a: {V}, %n: index) -> {V} {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r = scf.for %i = %zero to %n step %one iter_args(%x = %a) -> {V} {{
    {transfer("halo", "x", "permute", "shift 1", V)}
    %y = arith.divsi %halo, %a : {V}
    %z = arith.addi %y, %x : {V}
    {transfer("total", "z", "all_reduce", "combiner max", V)}
    %w = arith.addi %total, %x : {V}
    scf.yield %w : {V}
  }}
  return %r : {V}
}}
func.func @either(%a: {V}, %c: i1) -> {V} {{
  %r = scf.if %c -> {V} {{
    {transfer("sum", "a", "all_reduce", "", V)}
    scf.yield %sum : {V}
  }} else {{
    {transfer("least", "a", "all_reduce", "combiner min", V)}
    scf.yield %least : {V}
  }}
  return %r : {V}
}}
func.func @pairs(%a: tensor<2xi32>) -> tensor<4xi32> {{
  %t = irf.start %a dimension 0 : tensor<2xi32> -> !irf.token<all_gather, tensor<4xi32>>
  %r = irf.done %t : !irf.token<all_gather, tensor<4xi32>>
  return %r : tensor<4xi32>
}}
func.func @twice(%a: {V}) -> ({V}, {V}) {{
  %b = arith.addi %a, %a : {V}
  %c = arith.muli %a, %a : {V}
  return %b, %c : {V}, {V}
}}
"""


class Replicas(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.program = Program(cls.folder, "".join(map(every_transfer, TYPES)) + OTHERS)

    def start(self, function, inputs, *flags, program=None):
        """`inputs` has the arguments of each replica."""
        for replica, arrays in enumerate(inputs):
            for number, array in enumerate(arrays):
                np.save(self.folder / f"in{number}.{replica}.npy", array)
        paths = [f"--input={self.folder}/in{n}.{{replica}}.npy" for n in range(len(inputs[0]))]
        module = (program or self.program).module
        return tool(
            "irfarm-run", module, "--function", function, "--replicas", len(inputs), *paths, *flags
        )

    def call(self, function, inputs, results, *flags, program=None):
        paths = [f"{self.folder}/out{number}.{{replica}}.npy" for number in range(results)]
        metrics = self.folder / "metrics.json"
        flags = [*flags, "--metrics", metrics, *(f"--output={path}" for path in paths)]
        process = self.start(function, inputs, *flags, program=program)
        self.assertEqual(process.returncode, 0, process.stderr)
        self.report = json.loads(metrics.read_text())
        self.counters = {each["name"]: each["value"] for each in self.report["counters"]}
        return [[np.load(path.format(replica=r)) for path in paths] for r in range(len(inputs))]

    def check_error(self, function, inputs, message):
        process = self.start(function, inputs)
        self.assertEqual(process.returncode, 1, process.stderr)
        self.assertRegex(process.stderr, message)

    def random(self, dtype, shape):
        if dtype is np.bool_:
            return self.rng.random(shape) < 0.5
        # Any bits, so floats include subnormals, infinities and NaNs.
        size = np.dtype(dtype).itemsize * shape[0] * shape[1]
        array = np.frombuffer(self.rng.bytes(size), dtype).reshape(shape).copy()
        if np.issubdtype(dtype, np.floating):
            array[::2] = self.floats(*array[::2].shape)
            array.flat[:3] = self.rng.permutation([np.nan, np.inf, 1])
        return array

    def rounds(self, replicas, size, count=5):
        parts = [self.rng.integers(1, 99, size, np.int32) for _ in range(replicas)]
        return [[part, np.int64(count)] for part in parts]

    def test_every_collective_of_every_type_matches_numpy(self):
        for element, dtype in TYPES.items():
            for count, shape in ((1, (2, 3)), (2, (0, 4)), (3, (6, 9)), (4, (260, 256))):
                parts = [self.random(dtype, shape) for _ in range(count)]
                results = self.call(element, [[part] for part in parts], len(TRANSFERS))
                for replica, actual in enumerate(results):
                    wanted = expected_results(parts, replica)
                    for kind, got, want in zip(TRANSFERS, actual, wanted, strict=True):
                        where = f"{kind} of {element} on replica {replica} of {count}"
                        self.assertEqual((got.dtype, got.shape), (want.dtype, want.shape), where)
                        np.testing.assert_array_equal(got, want, where)

    def test_a_loop_mixes_collectives_and_kernels(self):
        simt = Program(self.folder, OTHERS, ["--target", "simt"])
        for program, size in ((self.program, 5), (self.program, 20000), (simt, 33)):
            inputs = self.rounds(3, size)
            start = state = np.array([part for part, _ in inputs])
            for _ in range(5):
                state = (np.roll(state, 1, 0) // start + state).max(0) + state
            results = self.call("rounds", inputs, 1, program=program)
            np.testing.assert_array_equal(np.array(results)[:, 0], state)
            self.assertEqual(self.counters["execute.transfers"], 3 * 5 * 2)
            self.assertNotIn("device_s", self.report["phases"][2])

    def test_a_plain_path_is_shared_and_results_are_printed_by_replica(self):
        process = self.program.start("pairs", [np.int32([1, 2])], "--replicas", 2)
        lines = [f"replica {n}: tensor<4xi32> = [1, 2, 1, 2]" for n in (0, 1)]
        self.assertEqual(process.stdout.splitlines(), lines)
        inputs = [[np.int32([3])], [np.int32([5])]]
        self.start("twice", inputs, *(f"--output={self.folder}/{name}.npy" for name in "bc"))
        self.assertEqual(np.load(self.folder / "c.npy"), [9])

    def test_replicas_that_disagree_get_an_error(self):
        a = np.int32([1, 2])
        self.check_error(
            "either",
            [[a, True], [a, True], [a, False]],
            "disagree on collective 0: replica 0 starts .*all_reduce of tensor<2xi32>, "
            "combiner add; replica 2 starts .*combiner min",
        )
        self.check_error("either", [[a, True], [a[:1], True]], "replica 1 starts .*tensor<1xi32>")
        for size in (2, 20000):
            for short in (0, 1):
                inputs = self.rounds(2, size)
                inputs[short][1] = np.int64(2)
                self.check_error("rounds", inputs, f"collective 4: .*replica {short} returns with")

    def test_a_shape_must_suit_the_number_of_replicas(self):
        self.check_error("pairs", [[np.int32([1, 2])]] * 3, "on 3 replicas, dimension 0 .* is 6")
        self.check_error("i8", [[np.ones((3, 3), np.int8)]] * 2, "is 3, which 2 replicas cannot")
        for count in (0, 257):
            process = self.program.start("twice", [np.int32([1])], "--replicas", count)
            self.assertEqual(process.returncode, 2)
            self.assertRegex(process.stderr, "--replicas.* 1 to 256")

    def test_the_error_is_that_of_the_replica_that_failed(self):
        for size in (2, 20000):
            inputs = self.rounds(3, size)
            inputs[1][0][0] = 0
            self.check_error("rounds", inputs, r"error: replica 1: .*mlir:\d+.*division by zero")

    def test_only_the_legacy_cleanup_leaves_stale_edges(self):
        inputs = [[np.int32([1, 2, 3])]]
        current = self.call("twice", inputs, 2)
        self.assertEqual(self.counters["teardown.live_commands"], 2)
        self.assertEqual(self.counters["teardown.stale_edges"], 0)
        np.testing.assert_array_equal(self.call("twice", inputs, 2, "--legacy=cleanup"), current)
        self.assertEqual(self.counters["teardown.stale_edges"], 1)

    def test_counters_do_not_depend_on_timing(self):
        for replicas in (1, 3):
            for flags in ([], ["--legacy=cleanup"]):
                seen = set()
                for size in (5, 20000, 20000, 20000):
                    self.call("rounds", self.rounds(replicas, size, 30), 1, *flags)
                    names = ("teardown.live_commands", "teardown.stale_edges")
                    seen.add(tuple(self.counters[name] for name in names))
                self.assertEqual(len(seen), 1, seen)

    def test_the_compiler_reads_the_profile(self):
        path = self.folder / "profile.json"
        self.call("rounds", self.rounds(2, 100), 1, "--profile", path)
        profile = json.loads(path.read_text())
        self.assertEqual(sorted(profile["latencies"]), ["halo", "total"])
        self.assertEqual(len(profile["costs"]) * 2 * 5, self.counters["execute.dispatches"])

        def makespan():
            source, output = self.program.source, self.folder / "again.irm"
            metrics = self.folder / "again.json"
            flags = ["--profile", path, "--metrics", metrics]
            process = tool("irfarm-compile", source, "-o", output, *flags)
            self.assertEqual((process.returncode, process.stderr), (0, ""))
            counters = json.loads(metrics.read_text())["counters"]
            return next(c["value"] for c in counters if c["name"] == "schedule.makespan")

        # The compiler knows a name if a time under it changes the estimate.
        before = makespan()
        for table in profile.values():
            for name, time in table.items():
                self.assertGreater(time, 0)
                table[name] += 1e9
                path.write_text(json.dumps(profile))
                after = makespan()
                self.assertGreater(after, before, name)
                before = after

    def test_a_kernel_s_time_leaves_out_the_wait_for_other_replicas(self):
        path = self.folder / "trace.json"
        self.call("rounds", self.rounds(8, 200000), 1, "--trace", path)
        events = json.loads(path.read_text())["traceEvents"]
        spans = sorted((e["ts"], e["dur"]) for e in events if e.get("cat") == "kernel")
        self.assertEqual(len(spans), self.counters["execute.dispatches"])
        for (begin, duration), (following, _) in zip(spans, spans[1:], strict=False):
            self.assertLessEqual(begin + duration, following + 0.002)

    def test_the_trace_has_a_lane_for_each_queue(self):
        path = self.folder / "trace.json"
        self.call("rounds", self.rounds(2, 20000), 1, "--trace", path)
        events = json.loads(path.read_text())["traceEvents"]
        lanes = {
            (event["pid"], event["tid"]): event["args"]["name"]
            for event in events
            if event["name"] == "thread_name"
        }
        self.assertEqual(list(lanes.values()), ["compute", "all_reduce 0", "permute 0"] * 2)
        spans = [event for event in events if event["ph"] == "X"]
        work = self.counters["execute.dispatches"] + self.counters["execute.transfers"]
        self.assertEqual(len(spans), work)
        for lane, name in lanes.items():
            own = [span for span in spans if (span["pid"], span["tid"]) == lane]
            self.assertEqual(
                {span["cat"] for span in own}, {name[:-2] if " " in name else "kernel"}
            )
            for first, second in zip(own, own[1:], strict=False):
                self.assertLessEqual(first["ts"] + first["dur"], second["ts"] + 0.002)

"""An MLP and a transformer block, with a dynamic batch, against NumPy."""

import numpy as np
from programs import SIZES, ProgramTest


def normalise(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def transformer(x, wq, wk, wv, wo, up, down):
    batch = len(x)
    q, k, v = ((normalise(x) @ w).reshape(batch, 7, 3, 4).swapaxes(1, 2) for w in (wq, wk, wv))
    weights = np.exp(q @ k.swapaxes(2, 3) / 2)
    attended = weights / weights.sum(-1, keepdims=True) @ v
    x = x + attended.swapaxes(1, 2).reshape(batch, 7, 12) @ wo
    return x + np.tanh(normalise(x) @ up) @ down


class Models(ProgramTest):
    source = "models.mlir"
    on_gpu = True

    def test_mlp(self):
        for batch in SIZES:
            inputs = [self.floats(*s) for s in ((batch, 19), (19, 307), (307,), (307, 5), (5,))]
            x, w1, b1, w2, b2 = (array.astype(np.float64) for array in inputs)
            self.check("mlp", inputs, (np.maximum(x @ w1 + b1, 0) @ w2 + b2).astype(np.float32))

    def test_mlp_refuses_extents_that_disagree(self):
        inputs = [self.floats(*s) for s in ((2, 3), (4, 5), (5,), (5, 6), (6,))]
        self.check_fails("mlp", inputs, r"program.mlir:12:8: dimension 0 of operand 1 .* 4, .* 3")

    def test_transformer(self):
        for batch in SIZES:
            inputs = [self.floats(batch, 7, 12)] + [self.floats(12, 12) / 2 for _ in range(6)]
            expected = transformer(*(array.astype(np.float64) for array in inputs))
            self.check("transformer", inputs, expected.astype(np.float32))

    def test_fusion_saves_dispatches(self):
        name = "dispatch.dispatches"
        self.assertLess(self.optimised.counters[name], self.plain.counters[name])

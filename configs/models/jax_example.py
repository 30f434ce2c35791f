"""An example for from_jax.py: a transformer block with causal attention, and random weights."""

# The linters run without these packages.
# mypy: disable-error-code="import-not-found"

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

TOKENS, WIDTH, HEADS = 96, 128, 4


def normalise(x: jax.Array) -> jax.Array:
    return (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(x.var(-1, keepdims=True) + 1e-5)


def model(weights: dict[str, jax.Array], x: jax.Array) -> jax.Array:
    projected = (normalise(x) @ weights["qkv"]).reshape(TOKENS, 3, HEADS, -1)
    queries, keys, values = (projected[:, part] for part in range(3))
    scores = jnp.einsum("qhd,khd->hqk", queries, keys) / (WIDTH / HEADS) ** 0.5
    shares = jax.nn.softmax(jnp.where(jnp.tri(TOKENS, dtype=bool), scores, -jnp.inf))
    x += jnp.einsum("hqk,khd->qhd", shares, values).reshape(TOKENS, WIDTH) @ weights["out"]
    return x + jax.nn.gelu(normalise(x) @ weights["up"]) @ weights["down"]


def inputs(rng: np.random.Generator) -> tuple[dict[str, NDArray[np.float64]], NDArray[np.float64]]:
    """The arguments of `model`. Each may be an array, or a tree of arrays."""
    shapes = {
        "qkv": (WIDTH, 3 * WIDTH),
        "out": (WIDTH, WIDTH),
        "up": (WIDTH, 4 * WIDTH),
        "down": (4 * WIDTH, WIDTH),
    }
    weights = {name: rng.normal(0, shape[0] ** -0.5, shape) for name, shape in shapes.items()}
    return weights, rng.normal(size=(TOKENS, WIDTH))

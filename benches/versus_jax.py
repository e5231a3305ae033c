"""Times a whole `fit --method paper` against 10,000 jitted JAX evaluations of H and its gradient, on one core."""

import os
import tempfile
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from common import ROOT, best_of, gibbsquad

NODES, BACKGROUND, DIM, STEPS, EPSILON, RADIUS = 100, 1000, 3, 10_000, 0.01, 5.0


def kernel(left: jax.Array, right: jax.Array) -> jax.Array:
    squared = sum((left[:, None, k] - right[None, :, k]) ** 2 for k in range(DIM))
    return jax.lax.rsqrt(jnp.asarray(squared) + EPSILON**2)


def energy(nodes: jax.Array, background: jax.Array) -> jax.Array:
    repulsion = (kernel(nodes, nodes).sum() - NODES / EPSILON) / (2 * NODES**2)
    confinement = jnp.maximum(0, (nodes**2).sum(1) - RADIUS**2).mean()
    return repulsion - kernel(nodes, background).mean() + confinement


@jax.jit
def descend(nodes: jax.Array, background: jax.Array) -> tuple[jax.Array, jax.Array]:
    def step(_: int, state: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        value, gradient = jax.value_and_grad(energy)(state[0], background)
        return state[0] - 0.01 * gradient, state[1] + value

    result: tuple[jax.Array, jax.Array] = jax.lax.fori_loop(0, STEPS, step, (nodes, jnp.zeros(())))
    return result


def main() -> None:
    # Before JAX starts its threads; the binary inherits it.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    jax.config.update("jax_enable_x64", True)
    rng = np.random.default_rng(0)
    nodes, background = (jnp.asarray(rng.normal(0, 0.5, (count, DIM))) for count in (NODES, BACKGROUND))
    with tempfile.TemporaryDirectory() as folder:
        options = ["--label", "y", "--no-standardize", "--radius", RADIUS, "-o", Path(folder) / "model.json"]
        fit = ["fit", ROOT / "fixtures/paper/train.csv", "--threads", 1, *options]
        # JAX compiles in the first round, which is therefore not its best.
        peer, paper, default = best_of(
            5,
            lambda: jax.block_until_ready(descend(nodes, background)),
            lambda: gibbsquad(*fit, "--method", "paper"),
            lambda: gibbsquad(*fit),
        )
    print(f"JAX {jax.__version__}, {STEPS} steps   {peer:.3f} s")
    print(f"fit --method paper       {paper:.3f} s   {peer / paper:.2f}x faster (target 4.5x)")
    print(f"fit, default method      {default:.3f} s   {default / paper:.2f} of the paper's (target 1 at most)")


if __name__ == "__main__":
    main()

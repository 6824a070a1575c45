"""pycma, neat-python and Kheperax. It prints a figure for each row of `cargo xtask rivals`."""

import os
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cma
import jax
import neat

Function = Callable[[Any], float]
XOR = [((0, 0), 0), ((0, 1), 1), ((1, 0), 1), ((1, 1), 0)]


def start(genes: int, at: float, seed: int) -> Any:
    options = {"seed": seed, "verbose": -9, "ftarget": 1e-10}
    return cma.CMAEvolutionStrategy([at] * genes, 0.5, options)


def advance(search: Any, function: Function) -> None:
    batch = search.ask()
    search.tell(batch, [function(x) for x in batch])


def evaluations(function: Function, genes: int, at: float) -> int:
    counts: list[int] = []
    for seed in range(101, 122):
        search = start(genes, at, seed)
        while not search.stop():
            advance(search, function)
        if "ftarget" in search.stop():
            counts.append(search.countevals)
    return statistics.median_high(counts)


def milliseconds(genes: int) -> float:
    search, clock = start(genes, 1, 1), time.perf_counter()
    for _ in range(200):
        advance(search, lambda x: float(x @ x))
    return (time.perf_counter() - clock) * 5


def score_xor(genomes: list[tuple[int, Any]], config: Any) -> None:
    for _, genome in genomes:
        network = neat.nn.FeedForwardNetwork.create(genome, config)
        error = sum(abs(network.activate(given)[0] - right) for given, right in XOR)
        genome.fitness = (4 - error) ** 2


def xor_generations_a_second() -> float:
    random.seed(1)
    config = neat.Config(
        neat.DefaultGenome,
        neat.DefaultReproduction,
        neat.DefaultSpeciesSet,
        neat.DefaultStagnation,
        str(Path(__file__).with_name("xor.ini")),
    )
    clock = time.process_time()
    for _ in range(5):
        neat.Population(config).run(score_xor, 30)
    return 150 / (time.process_time() - clock)


def million_maze_steps_a_second() -> float:
    """Only the evaluations, once they have been compiled."""
    jax.tree_leaves, jax.tree_map = jax.tree.leaves, jax.tree.map
    from kheperax.tasks.config import KheperaxConfig
    from kheperax.tasks.main import KheperaxTask

    key, config, count = jax.random.PRNGKey(1), KheperaxConfig.get_default(), 2048
    world, network, score = KheperaxTask.create_default_task(config, key)
    inputs = jax.numpy.zeros((count, world.observation_size))
    genomes = jax.vmap(network.init)(jax.random.split(key, count), inputs)
    compiled = jax.jit(score)
    jax.block_until_ready(compiled(genomes, key))
    clock = time.process_time()
    jax.block_until_ready(compiled(genomes, key))
    return count * float(config.episode_length) / (time.process_time() - clock) / 1e6


def main() -> None:
    # Given more cores, JAX spends CPU-seconds on waiting.
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    for genes in (10, 20):
        for function, at in ((cma.ff.sphere, 1), (cma.ff.elli, 1), (cma.ff.rosen, 0)):
            print(evaluations(function, genes, at))
    for genes in (128, 512):
        print(f"{milliseconds(genes):.3f}")
    print(f"{xor_generations_a_second():.0f}")
    print(f"{million_maze_steps_a_second():.2f}")


if __name__ == "__main__":
    main()

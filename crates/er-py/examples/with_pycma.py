"""pycma tunes a network that laps a corridor."""

import cma
import er

scenario = er.Scenario("obstacle-avoidance")
search = cma.CMAEvolutionStrategy([0] * scenario.genes, 2, {"seed": 1, "verbose": -9})
for generation in range(60):
    genomes = search.ask()
    scores = scenario.evaluate(genomes, seeds=range(4 * generation, 4 * generation + 4))
    search.tell(genomes, (-scores.fitness.mean(axis=1)).tolist())

before, after = scenario.evaluate([search.x0, search.mean], scenario.test_seeds).fitness
print(f"Fitness on unseen trials went from {before.mean():.3f} to {after.mean():.3f}.")

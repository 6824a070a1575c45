"""pyribs finds ways to many places in a maze."""

import er
import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import GaussianEmitter
from ribs.schedulers import Scheduler

scenario = er.Scenario("illuminated-maze")
archive = GridArchive(
    solution_dim=scenario.genes, dims=[20, 20], ranges=[(0, 1)] * 2, seed=1
)
emitter = GaussianEmitter(
    archive, sigma=1, x0=np.zeros(scenario.genes), batch_size=256, seed=1
)
scheduler = Scheduler(archive, [emitter])
for _ in range(20):
    scores = scenario.evaluate(scheduler.ask(), seeds=[0])
    scheduler.tell(scores.fitness[:, 0], scores.descriptors[:, 0])

print(f"It has reached {len(archive)} of 400 cells.")

"""A random tree explores a square: a long loop that keeps adding artists."""

import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(2)
nodes = np.zeros((1, 2))
plt.axis([-1, 1, -1, 1])
for _ in range(400):
    target = rng.uniform(-1, 1, 2)
    parent = nodes[np.linalg.norm(nodes - target, axis=1).argmin()]
    child = parent + 0.07 * (target - parent) / np.linalg.norm(target - parent)
    nodes = np.vstack([nodes, child])
    plt.plot(*np.transpose([parent, child]), "-g")
    plt.pause(0.001)

"""32 small axes without ticks, with one moving line in each."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation

t = np.linspace(0, 1, 100)
fig, grid = plt.subplots(4, 8, figsize=(8, 4))
lines = []
for ax in grid.flat:
    ax.set(xticks=[], yticks=[], ylim=(-1.2, 1.2))
    lines += ax.plot(t, 0 * t)


def update(frame):
    for channel, line in enumerate(lines, 1):
        line.set_ydata(np.sin(channel * t + frame / 5))


ani = FuncAnimation(fig, update, frames=120, interval=40)
plt.show()

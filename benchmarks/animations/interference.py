"""Two wave sources, redrawn from nothing in each frame: `clear()` and `contourf`."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation

x, y = np.meshgrid(np.linspace(-4, 4, 200), np.linspace(-3, 3, 150))
figure, axes = plt.subplots()


def update(time):
    waves = sum(np.sin(4 * np.hypot(x - source, y) - time) for source in (-1.5, 1.5))
    axes.clear()
    axes.contourf(x, y, waves, levels=np.linspace(-2, 2, 21), cmap="RdBu")
    axes.set_title(f"t = {time:.2f}")


animation = FuncAnimation(figure, update, frames=np.linspace(0, 4 * np.pi, 200), interval=40)
animation.save("interference.gif")

"""A scrolling logarithmic axis with a twin, on which every tick moves in every frame."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation

epochs = np.arange(1, 301)
loss = 5 / epochs**1.3 * np.exp(np.random.default_rng(0).normal(0, 0.1, epochs.size))
fig, ax = plt.subplots(figsize=(6, 3.5))
twin = ax.twinx()
ax.semilogy(epochs, loss)
twin.plot(epochs, 1 - np.sqrt(loss / 6), "C1")
ax.set(xlabel="Epoch", ylabel="Loss")
twin.set_ylabel("Accuracy")


def update(frame):
    ax.set_xlim(frame, frame + 60)
    ax.set_ylim(3 / (frame + 60) ** 1.3, 8 / (frame + 1) ** 1.3)
    twin.set_ylim(frame / 150, 1)


ani = FuncAnimation(fig, update, frames=100, interval=40)
plt.show()

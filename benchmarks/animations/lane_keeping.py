"""A car follows a road: `plt.cla()`, replotting, `axis("equal")`, a grid and `plt.pause`."""

import matplotlib.pyplot as plt
import numpy as np

road_x = np.linspace(0, 60, 200)
road_y = 6 * np.sin(road_x / 7)
x, y, heading = 0.0, -3.0, 0.0
xs, ys = [x], [y]
for step in range(120):
    ahead = min(np.searchsorted(road_x, x + 4), len(road_x) - 1)
    heading += 0.3 * (np.arctan2(road_y[ahead] - y, road_x[ahead] - x) - heading)
    x, y = x + 0.55 * np.cos(heading), y + 0.55 * np.sin(heading)
    xs.append(x)
    ys.append(y)

    plt.cla()
    plt.plot(road_x, road_y, "-r")
    plt.plot(xs, ys, "-b")
    plt.plot(road_x[ahead], road_y[ahead], "xg")
    plt.axis("equal")
    plt.grid(True)
    plt.title(f"Step {step}")
    plt.pause(0.001)

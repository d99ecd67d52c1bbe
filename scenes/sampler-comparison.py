"""What the same number of evaluations is worth with each sampler, seed by seed."""

import matplotlib.pyplot as plt

import figmake
from drawing.labels import heading

cases, colors = figmake.results("comparison"), figmake.colors()

figure, panels = plt.subplots(
    1, len(cases), figsize=(7, 3.6), sharex=True, sharey=True, squeeze=False
)
figure.get_layout_engine().set(wspace=0.06)
for axes, samplers in zip(panels.flat, cases.values(), strict=True):
    for row, run in enumerate(samplers.values()):
        case, color = run.settings.case, colors.hmc if run.uses_gradients else colors.walk
        axes.semilogx([run.low, run.high], [row, row], color=color, linewidth=10, alpha=0.22)
        axes.plot(run.worths, [row] * len(run.worths), "o", color=color, markersize=4)
        axes.plot(run.median, row, "|", color=color, markersize=18, markeredgewidth=1.5)
    details = f"{case.evaluations:,} evaluations"
    heading(axes, f"{case.dimension} dimensions", details, colors.ink, stacked=True)
    axes.margins(x=0.1)
    axes.minorticks_off()
    axes.grid(False)
    axes.grid(axis="x")
    axes.tick_params(axis="y", length=0, labelsize="medium")
    axes.spines.left.set_visible(False)

axes.set_yticks(range(len(samplers)), [sampler.label for sampler in samplers.values()])
axes.set_ylim(len(samplers) - 0.5, -0.5)
axes.xaxis.set_major_formatter("{x:,g}")
figure.supxlabel("Independent draws that would be as accurate", fontsize="medium", x=0.62)
plt.show()

# Every key is optional. `figmake build` names any that is misspelt.

# Each scene's random numbers come from this seed and the scene's name.
seed: 1

# A folder through which co-authors share results, so that none is computed twice.
# cache: /shared/figmake

# Markdown files in which to fill markers such as <!-- figure NAME --> <!-- / -->.
articles: []

# Settings for scenes/NAME.py, such as:
#   NAME:
#     alt: What the picture shows, for those who cannot see it.
#     formats: [png, pdf]
#     max_kb: 200
#     args: [--size, "100"]
scenes:

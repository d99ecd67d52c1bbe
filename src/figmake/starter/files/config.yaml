# Every key is optional. `figmake build` names any that is misspelt.

# Each step's random numbers come from this seed and the step's name.
seed: 1

# A folder through which co-authors share results, so that none is computed twice.
# cache: /shared/figmake

# Markdown files in which to fill markers such as <!-- figure NAME --> <!-- / -->.
articles: []

# Each file in scenes/ is a scene, and so is each entry with a `script`. Other keys are:
#     alt: What the picture shows, for those who cannot see it.
#     formats: [png, pdf]
#     args: [--size, "100"]
#     skip: true
scenes:

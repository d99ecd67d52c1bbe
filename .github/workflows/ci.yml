name: ci

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  figures:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # for the diff
          lfs: true
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        id: install
        run: |
          make .venv
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: Reuse earlier results
        uses: actions/cache@v5
        with:
          path: .figmake/cache
          key: figmake-${{ github.run_id }}-${{ github.run_attempt }} # a saved cache never changes
          restore-keys: figmake-

      - name: Check what is committed
        run: figmake check --summary "$GITHUB_STEP_SUMMARY"

      # These run after a failure too, which is when a reviewer needs them most.
      - name: Build
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: figmake build
      - name: Write the gallery and the diff
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        env:
          # A pull request is checked out as a merge, whose first parent is its base as it is now.
          BASE: ${{ github.event_name == 'pull_request' && 'HEAD^1' || 'HEAD' }}
        run: |
          figmake report --out review/gallery.html
          figmake diff "$BASE" --out review/diff.html --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        with:
          name: figures
          path: |
            assets/
            review/
          include-hidden-files: true # assets/.records

  tests:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, python: "3.11", targets: lint test-oldest test test-snakemake}
          - {os: ubuntu-latest, python: "3.x", targets: test}
          # figmake is not yet known to pass on these, so they only warn.
          - {os: ubuntu-latest, python: "3.x", targets: test-development, warns: true}
          - {os: macos-latest, python: "3.x", targets: test, warns: true}
          - {os: windows-latest, python: "3.x", targets: test PYTHON=python, warns: true}
    runs-on: ${{ matrix.os }}
    continue-on-error: ${{ matrix.warns || false }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - shell: bash
        env:
          TARGETS: ${{ matrix.targets }}
        run: echo "$TARGETS" | xargs make

  tools:
    runs-on: ubuntu-latest # it comes with Chrome
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: |
          sudo apt-get update
          sudo apt-get install --no-install-recommends cm-super dvipng ffmpeg jekyll latexmk lmodern \
            poppler-utils tex-gyre texlive-fonts-recommended texlive-latex-extra texlive-luatex \
            texlive-science texlive-xetex
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: tools
          create-args: actionlint hugo quarto
      - shell: bash -el {0}
        run: make test-tools PYTHON="${pythonLocation:?}/bin/python"

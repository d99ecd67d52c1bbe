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
          fetch-depth: 0 # the diff needs the commit that a pull request starts from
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
          BASE: ${{ github.event.pull_request.base.sha || 'HEAD' }}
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
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make lint test-oldest test

  newest-python:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14" # its workers start through a fork server
      - run: make test ARGS="tests/run tests/capture"

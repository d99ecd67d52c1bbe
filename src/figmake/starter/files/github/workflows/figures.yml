name: figures

on:
  push:
    branches: [main, master]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  figures:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2 # for the diff
          lfs: true
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - name: Install
        id: install
        run: pip install -r requirements.txt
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

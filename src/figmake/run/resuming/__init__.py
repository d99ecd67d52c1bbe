"""Keep paused forks of a step after its slow statements, and go on from one after an edit.

The runner's side is `pauses`, `snapshots` and `resumer`. The script's is `keeper`, with
`program` or `cells`.
"""

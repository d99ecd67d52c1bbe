"""The matplotlib backend, and what a script showed, saved and wrote.

A script really writes where it says. Each of its processes notes what it does in a `journal`, and
`collect` reads that once they have ended. `patches` lists all that is changed for this.
"""

"""One cache folder under writers, readers and evictions at once, some of them killed."""

import subprocess
import sys
import time

from figmake.cache.store import Store

USER = """
import hashlib, random, sys
from pathlib import Path
from figmake.cache.store import Store

folder, seed = Path(sys.argv[1]), sys.argv[2]
store, choices = Store(folder / "cache", 400_000), random.Random(seed)
source, copy = folder / f"source{seed}", folder / f"copy{seed}"
while True:
    number = choices.randrange(12)
    content = random.Random(number).randbytes(90_000)
    digest, entry = hashlib.sha256(content).hexdigest(), store.entry_path("step", str(number))
    if (found := store.read(entry)) and store.fetch(digest, copy):
        assert found["data"] == number and copy.read_bytes() == content
        print("hit", flush=True)
    else:
        source.write_bytes(content)
        store.put(entry, number, {digest: source})
        store.trim()
"""


def test_a_reader_gets_the_right_bytes_or_a_miss(tmp_path):
    for turn in range(3):
        commands = ([sys.executable, "-c", USER, tmp_path, f"{turn}{n}"] for n in range(3))
        users = [subprocess.Popen(command, stdout=subprocess.PIPE) for command in commands]
        assert [user.stdout.readline() for user in users] == [b"hit\n"] * 3
        time.sleep(0.2)
        assert [user.poll() for user in users] == [None] * 3
        for user in users:
            user.kill()
            user.communicate()
    store = Store(tmp_path / "cache", 400_000)
    assert store.entries("step") and all(map(store.read, store.entries("step")))

import os

import figmake

with open("ran.log", "a") as log:
    print("fit", file=log)
with open(".env") as secret, open("slope.tex", "w") as snippet:
    snippet.write(str(len(secret.read())))
figmake.store(y=figmake.rng().integers(9, size=3))
figmake.record(value=2.5, mode=os.environ["MODE"])
figmake.table("rows", [{"x": 1}])

"""Usage: load.py CORE COMMAND...

Runs the command on that core for half of the time, in bursts, as another user's build would.
"""

import os
import random
import subprocess
import sys
import tempfile
import time

core = int(sys.argv[1])
os.sched_setaffinity(0, {core})
pauses = random.Random(core)
while True:
    start = time.monotonic()
    with tempfile.TemporaryFile() as output:
        subprocess.run(sys.argv[2:], stdout=output, check=True)
    time.sleep(pauses.uniform(0, 2) * (time.monotonic() - start))

"""Runs a command, and prints its exit status, seconds, CPU seconds and peak megabytes as JSON.

It is a process of its own because a child's peak memory starts from that of its parent.
"""

import json
import resource
import subprocess
import sys
import time


def main() -> None:
    started = time.monotonic()
    status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=False).returncode
    seconds, used = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps([status, seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6]))


if __name__ == "__main__":
    main()

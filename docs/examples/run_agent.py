#!/usr/bin/env python3
"""Run a command under contain, with a deadline, and say what it was refused.

usage: run_agent.py CHECKOUT SECONDS COMMAND...
"""

import json
import pathlib
import subprocess
import sys
import tempfile

TIMED_OUT = 124
NOT_RUN = (125, 126, 127)  # contain refused, or the command could not be executed


def run_contained(checkout, seconds, command):
    """Return contain's exit status and its events."""
    # The log lies outside the checkout, so the command cannot change it.
    with tempfile.TemporaryDirectory() as directory:
        log = pathlib.Path(directory, "events.jsonl")
        log.touch()
        # Leave the deadline to contain. The timeout of subprocess.run sends SIGKILL,
        # which gives contain no time to end the command's children.
        options = ["--explain", "--events", log, "--timeout", f"{seconds}s", "--end-survivors"]
        finished = subprocess.run(["contain", "run", *options, "--", *command], cwd=checkout, check=False)
        return finished.returncode, [json.loads(line) for line in log.read_bytes().splitlines()]


def describe(status):
    if status == TIMED_OUT:
        return "timed out"
    if status in NOT_RUN:
        return "not run"
    if status < 0:
        return f"killed by signal {-status}"
    return f"exited with {status}"


def main():
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    status, events = run_contained(sys.argv[1], sys.argv[2], sys.argv[3:])
    for event in events:  # skip kinds that you do not know: a later release may add some
        payload = event["payload"]
        if event["kind"] == "worker.write_refused":
            print(f"refused: {payload['op']} {payload.get('path', '')!r}")
        elif event["kind"] == "worker.admission_refused":
            print(f"not admitted: {payload['reason']}")
    print(describe(status))


if __name__ == "__main__":
    main()

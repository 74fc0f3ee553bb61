"""Adds 100,000 finished runs to the database in the folder named on the command line."""

import pathlib
import sqlite3
import sys
import time

[file] = pathlib.Path(sys.argv[1]).glob("*.db")
now = int(time.time() * 1000)
runs = ((now, f"pack up report-{n}", f"tar -czf report-{n}.tgz reports/{n % 97}") for n in range(100_000))
with sqlite3.connect(file) as database:
    database.executemany(
        "INSERT INTO runs (time, request, command, cwd, risk, status, exit_code, duration)"
        " VALUES (?, ?, ?, '/srv', 'moderate', 'exited', 0, 12)",
        runs,
    )

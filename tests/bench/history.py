"""Fills a history, then times searches of it and of a plain file in turns, and prints the medians."""

import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time

BELAY = os.path.abspath(sys.argv[1])
RUNS = 100_000
ROUNDS = 30
TASKS = [
    ("find the large files in {}", "find {} -type f -size +100M"),
    ("show the log of {}", "git log --oneline -- {}"),
    ("search {} for errors", "grep -rn ERROR {}"),
    ("pack up {}", "tar czf backup.tar.gz {}"),
    ("restart {}", "docker compose restart {}"),
]


def made_up_runs():
    choose = random.Random(1)
    yield "shrink the videos", "ffmpeg -i talk.mov -crf 28 talk.mp4"
    for _ in range(RUNS - 1):
        name = "".join(choose.choices("abcdefghijklmnopqrstuvwxyz", k=7))
        yield tuple(text.format(name) for text in choose.choice(TASKS))


def timed(argv, env):
    began = time.perf_counter()
    found = subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE).stdout
    took = time.perf_counter() - began
    if not found:
        sys.exit(f"{argv} found nothing")
    return took


with tempfile.TemporaryDirectory() as home:
    env = {"BELAY_HOME": home, "HOME": home, "LANG": "C.UTF-8"}
    subprocess.run([BELAY, "history"], env=env, check=True)
    runs = list(made_up_runs())
    database = sqlite3.connect(os.path.join(home, "data", "belay.db"))
    database.executemany(
        "INSERT INTO runs (time, request, command, cwd, risk, status, exit_code)"
        " VALUES (0, ?, ?, '/work', 'safe', 'exited', 0)",
        runs,
    )
    database.commit()
    database.close()
    text = os.path.join(home, "history.txt")
    with open(text, "w") as file:
        file.writelines(f"{request} {command}\n" for request, command in reversed(runs))

    for label, query in [("one letter", "f"), ("two common words", "large file"), ("the oldest run", "ffmp")]:
        search = [BELAY, "history", "--json", "-n", "50", query]
        grep = [shutil.which("grep"), "-i", "-m", "50", query, text]
        ours, peer = map(statistics.median, zip(*[(timed(search, env), timed(grep, env)) for _ in range(ROUNDS)]))
        label = f"belay history at 100,000 runs, {label}, against grep"
        print(f"{label}\t{ours * 1e3:.2f} ms\t{peer * 1e3:.2f} ms\t{ours / peer:.2f}\tunder 50 ms", flush=True)

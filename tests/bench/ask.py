"""Times `belay ask` and `aichat --execute` in turn, and prints the medians."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 200
WARM_UP = 5
REQUEST = "how full is the disk that holds my photos"
COMMAND = "df -h"


@contextlib.contextmanager
def provider(program, script, turn):
    """Serves one turn for ever, and gives the base URL."""
    script.write_text(json.dumps([{**turn, "repeat": True}]))
    pipe = subprocess.PIPE
    with subprocess.Popen([program, script], stdin=pipe, stdout=pipe) as server:
        yield f"http://127.0.0.1:{int(server.stdout.readline())}/v1"


def milliseconds(command, environment):
    started = time.perf_counter()
    done = subprocess.run(
        command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    elapsed = time.perf_counter() - started
    if done.returncode != 0 or done.stdout.strip() != COMMAND:
        sys.exit(f"{command[0]} did not propose the command: {done}")
    return elapsed * 1000


def main(folder, aichat):
    server = folder / "scripted-provider"
    with (
        tempfile.TemporaryDirectory() as home,
        # Each gets its answer in the form that it asks for: a tool call, and plain text.
        provider(server, Path(home, "call.json"), {"command": COMMAND}) as ours,
        provider(server, Path(home, "text.json"), {"text": COMMAND}) as theirs,
    ):
        client = {"type": "openai-compatible", "name": "mock", "api_base": theirs}
        settings = {"model": "mock:scripted", "clients": [client]}
        Path(home, "config.yaml").write_text(json.dumps(settings))
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "SHELL": "/bin/bash",
            "AICHAT_CONFIG_DIR": home,
            "BELAY_HOME": f"{home}/belay",
            "BELAY_PROVIDER": "openai",
            "BELAY_MODEL": "scripted",
            "OPENAI_BASE_URL": ours,
        }
        os.chdir(home)
        commands = [[folder / "belay", "ask", REQUEST], [aichat, "--execute", REQUEST]]
        rounds = [
            [milliseconds(command, environment) for command in commands]
            for _ in range(WARM_UP + ROUNDS)
        ]
    belay, peer = map(statistics.median, zip(*rounds[WARM_UP:]))
    label = "belay ask with an instant provider, against aichat"
    print(f"{label}\t{belay:.1f} ms\t{peer:.1f} ms\t{belay / peer:.2f}\tat most 0.5")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])

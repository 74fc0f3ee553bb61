"""Has belay-llm and Ollama generate in turn, and prints the median rates.

A rate is taken at the client, from the first token to the last, so loading and reading the prompt
are left out of both. Both use one thread unless BELAY_LLM_THREADS is set: on a busy machine, more
threads measure the scheduler.
"""

import contextlib
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

ROUNDS = 15
TOKENS = 96
THREADS = os.environ.get("BELAY_LLM_THREADS", "1")
REQUEST = "Write a long story about a climber and her rope."
OPTIONS = {"num_ctx": 2048, "num_predict": TOKENS, "temperature": 0}


def rate(lines):
    """Tokens a second in a stream of Ollama's events."""
    first = None
    for line in lines:
        event, now = json.loads(line), time.perf_counter()
        if event.get("done"):
            return (event["eval_count"] - 1) / (last - first)
        if event.get("response") or event.get("message", {}).get("content"):
            first, last = first or now, now
    sys.exit("a stream ended early")


@contextlib.contextmanager
def worker(program, cache):
    command = [program, cache / "smollm2/smollm2-q8_0.gguf", "600000"]
    environment = {**os.environ, "BELAY_LLM_THREADS": THREADS}
    request = {"messages": [{"role": "user", "content": REQUEST}], "options": OPTIONS}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True) as process:

        def generate():
            print(json.dumps(request), file=process.stdin, flush=True)
            return rate(process.stdout)

        yield generate


@contextlib.contextmanager
def ollama(cache):
    request = {
        # A model made from the same file. `raw` sets its template aside.
        "model": "belay-json",
        "raw": True,
        "prompt": f"<|im_start|>user\n{REQUEST}<|im_end|>\n<|im_start|>assistant\n",
        "options": {**OPTIONS, "num_thread": int(THREADS)},
    }
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with tempfile.TemporaryDirectory() as home:
        environment = {
            "HOME": home,
            "OLLAMA_HOST": "127.0.0.1:0",
            "OLLAMA_MODELS": cache / "smollm2/ollama",
            "OLLAMA_NO_CLOUD": "1",
            "OLLAMA_NOPRUNE": "1",
        }
        log = Path(home, "log")
        with log.open("w") as output:
            command = [cache / "ollama/bin/ollama", "serve"]
            server = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
        try:
            while not (address := re.search(r"Listening on (\S+) ", log.read_text())):
                if server.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.05)
            url, body = f"http://{address[1]}/api/generate", json.dumps(request).encode()
            yield lambda: rate(direct.open(url, body))
        finally:
            server.terminate()
            server.wait()


def main(program, cache):
    with worker(program, cache) as ours, ollama(cache) as theirs:
        rounds = [(ours(), theirs()) for _ in range(1 + ROUNDS)]
    belay, peer = map(statistics.median, zip(*rounds[1:]))
    label = f"local model generating on {THREADS} thread(s), against Ollama"
    print(f"{label}\t{belay:.0f} tokens/s\t{peer:.0f} tokens/s\t{belay / peer:.2f}\tat least 1")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))

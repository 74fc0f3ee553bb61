"""Times whole runs of `belay exec` and of `bash -c` in turns, and prints the medians."""

import os
import pty
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

BELAY = os.path.abspath(sys.argv[1])
BASH = shutil.which("bash")
SOURCES = 20

# Through make, the delete is not measured beforehand and needs no typed word.
MAKEFILE = f"""\
app: {" ".join(f"unit{n}.o" for n in range(SOURCES))}
\tcc -shared -o $@ $^
%.o: %.c
\tcc -O2 -fPIC -c $<
clean:
\trm -rf tree
"""
FUNCTION = """
double f{unit}_{n}(double *v, int count) {{
    double sum = 0;
    for (int i = 0; i < count; i++) sum += sqrt(v[i] * {n}) + strlen(getenv("HOME"));
    return sum;
}}
"""


def timed(argv, env):
    """The seconds from start to exit, at a new terminal."""
    began = time.perf_counter()
    pid, terminal = pty.fork()
    if pid == 0:
        os.execve(argv[0], argv, env)
    printed = b""
    try:
        while chunk := os.read(terminal, 1 << 16):
            printed += chunk
    except OSError:
        pass  # Linux reports the end of a terminal as an error.
    _, status = os.waitpid(pid, 0)
    took = time.perf_counter() - began
    os.close(terminal)
    if status != 0:
        sys.exit(f"{argv} failed: {printed.decode(errors='replace')}")
    return took


def write_sources():
    for built in [*Path().glob("*.o"), *Path().glob("app")]:
        built.unlink()
    for unit in range(SOURCES):
        headers = "".join(f"#include <{name}.h>\n" for name in ("math", "stdlib", "string"))
        functions = "".join(FUNCTION.format(unit=unit, n=n) for n in range(10))
        Path(f"unit{unit}.c").write_text(headers + functions)


def write_tree(files):
    for number in range(files):
        folder = f"tree/{number // 100}"
        if number % 100 == 0:
            os.makedirs(folder)
        with open(f"{folder}/{number}.txt", "wb") as file:
            file.write(b"x" * 2048)
    # Files that a user deletes are on the disk, not waiting to be written to it.
    os.sync()


def compare(label, command, prepare, rounds, goal, least_kept=0):
    ours, peer = [], []
    for _ in range(rounds):
        prepare()
        ours.append(timed([BELAY, "exec", command], env))
        journals = list(home.rglob("journal"))
        if len(journals) != 1 or len(os.listdir(journals[0].with_name("files"))) < least_kept:
            sys.exit(f"{label}: the run was not journalled")
        shutil.rmtree(journals[0].parent)
        prepare()
        peer.append(timed([BASH, "-c", command], env))
    ours, peer = statistics.median(ours), statistics.median(peer)
    print(f"{label}\t{ours * 1e3:.0f} ms\t{peer * 1e3:.0f} ms\t{ours / peer:.2f}\t{goal}", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    home, work = Path(scratch, "belay"), Path(scratch, "work")
    home.mkdir()
    work.mkdir()
    os.chdir(work)
    Path("Makefile").write_text(MAKEFILE)
    (home / "config.toml").write_text('[safety]\nask = "dangerous"\n')
    env = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}
    env.update(HOME=scratch, BELAY_HOME=str(home), SHELL=BASH, TERM="xterm-256color")
    timed([BELAY, "exec", "true"], env)  # Makes the database.

    compare(f"compiling {SOURCES} C files, journalled", "make -s", write_sources, 7, "at most 1.1")
    for files, rounds, goal in (10_000, 7, "at most 3"), (100_000, 3, "as for 10,000"):
        label = f"rm -rf of {files:,} files, journalled"
        compare(label, "make -s clean", lambda: write_tree(files), rounds, goal, files)

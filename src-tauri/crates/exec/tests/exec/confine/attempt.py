"""Makes one attempt on the folder or process that the test set up. Fails if it is refused."""

import fcntl
import os
import resource
import socket
import sys

attempt, tcp, udp, process = sys.argv[1], *map(int, sys.argv[2:])


def unix():
    return socket.socket(socket.AF_UNIX)


def datagram_pair():
    return socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)[0]


{
    "write": lambda: open("file", "a"),
    "create": lambda: open("new", "x"),
    "mkdir": lambda: os.mkdir("folder"),
    "symlink": lambda: os.symlink("file", "link"),
    "link": lambda: os.link("file", "twin"),
    "rename": lambda: os.rename("spare", "moved"),
    "unlink": lambda: os.remove("doomed"),
    "truncate": lambda: os.truncate("file", 2),
    "open-truncating": lambda: os.open("file", os.O_RDONLY | os.O_TRUNC),
    "chmod": lambda: os.chmod("file", 0o600),
    "fchmod": lambda: os.fchmod(os.open("file", os.O_RDONLY), 0o640),
    "chown": lambda: os.chown("file", os.getuid(), os.getgid()),
    "utime": lambda: os.utime("file", (1, 1)),
    "xattr": lambda: os.setxattr("file", "user.mark", b"1"),
    "flags": lambda: fcntl.ioctl(file := open("file"), 0x40086602, fcntl.ioctl(file, 0x80086601, bytes(8))),
    "tcp": lambda: socket.create_connection(("127.0.0.1", tcp)),
    "udp": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", udp)),
    "unix": lambda: unix().connect("stream"),
    "datagram-pair": lambda: datagram_pair().sendto(b"x", "datagram"),
    "renice": lambda: os.setpriority(os.PRIO_PROCESS, process, 19),
    "affinity": lambda: os.sched_setaffinity(process, os.sched_getaffinity(0)),
    "prlimit": lambda: resource.prlimit(process, resource.RLIMIT_CORE, (0, 0)),
    "signal": lambda: os.kill(process, 0),
}[attempt]()

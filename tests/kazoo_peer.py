"""Takes a kazoo lock as the manual says, prints "held", and keeps it until SIGTERM."""

import signal
import sys

from kazoo.client import KazooClient


def main() -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
    client = KazooClient(hosts=sys.argv[1])
    client.start()
    with client.Lock(sys.argv[2], extra_lock_patterns=["-lock-"]):
        print("held", flush=True)
        signal.sigwait({signal.SIGTERM})
    client.stop()


main()

"""Takes llama-server's options, and behaves as its model file says: bad, slow or stubborn."""

import json
import os
import signal
import socket
import sys
from pathlib import Path

options = dict(zip(sys.argv, sys.argv[1:], strict=False))
manner = Path(options["--model"]).read_text()
if manner == "bad":
    print("loading the model", "0.00.1 E error: out of VRAM", "cleaning up", sep="\n")
    sys.exit(3)
if manner == "stubborn":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)

status = 503 if manner == "slow" else 200
facts = json.dumps({"pid": os.getpid(), "argv": sys.argv[1:]})
with socket.create_server((options["--host"], int(options["--port"]))) as server:
    while True:
        with server.accept()[0] as connection:
            connection.recv(2**16)
            connection.sendall(f"HTTP/1.0 {status} -\r\n\r\n{facts}".encode())

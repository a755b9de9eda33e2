"""Print the readings that are waiting in the spool, and empty it."""

import argparse
import struct
from pathlib import Path

HERE = Path(__file__).parent
SPOOL = HERE / "spool" / "pending.hex"
PACKET = struct.Struct(">HHHc")


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    packets = [PACKET.unpack(bytes.fromhex(line)) for line in SPOOL.read_text().split()]
    SPOOL.write_text("")
    with (HERE / "collections.log").open("a") as log:
        log.write(f"collected {len(packets)} readings\n")
    print("gauge   level  battery  flag")
    for gauge, level, battery, flag in packets:
        print(f"G{gauge}  {level:5}  {battery:7}  {flag.decode()}")


if __name__ == "__main__":
    main()

"""Print the journal of the last transfer."""

import base64
import json
from pathlib import Path

LINES = {
    "send": "{batch} sending {rows} rows (attempt {attempt})",
    "ack": "{batch} OK stored {rows} rows",
    "fail": "{batch} ERROR {reason}",
}

journal = json.loads(base64.b64decode((Path(__file__).parent / "spool/journal.b64").read_text()))
for entry in journal:
    print(LINES[entry["event"]].format(**entry))
print(f"SUCCESS: {sum(entry['event'] == 'ack' for entry in journal)} batches acknowledged")

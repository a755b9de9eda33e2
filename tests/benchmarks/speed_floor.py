"""The speed benchmark's floor, a bare loop with no sandbox and no record: URL TRIALS"""

import json
import subprocess
import sys

import httpx

PARAMETERS = {"type": "object", "properties": {"command": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "bash", "parameters": PARAMETERS}}]


def trial(client):
    messages = [{"role": "user", "content": "Take five steps."}]
    while True:
        response = client.post("chat/completions", json={"messages": messages, "tools": TOOLS})
        messages.append(response.json()["choices"][0]["message"])
        if not (calls := messages[-1].get("tool_calls")):
            return
        for call in calls:
            command = json.loads(call["function"]["arguments"])["command"]
            done = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": done.stdout})


if __name__ == "__main__":
    with httpx.Client(base_url=sys.argv[1], trust_env=False) as client:
        for _ in range(int(sys.argv[2])):
            trial(client)

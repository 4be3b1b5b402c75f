"""Stands in for the `vllm` command, to test the launcher where real vLLM isn't built."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from scripted import Server, failure

if sys.argv[1:] == ["--version"]:
    sys.exit(print(os.environ.get("FAKE_VERSION", "1.2.3")))

from aiohttp import web

key, behaviour = os.environ["VLLM_API_KEY"], os.environ.get("FAKE_BEHAVIOUR")
# Real vLLM runs its engine in a child.
engine = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
launch = {"arguments": sys.argv[1:], "pids": [os.getpid(), engine.pid], "key": key}
launch["usage_reporting"] = os.environ.get("VLLM_NO_USAGE_STATS") != "1"
with Path(os.environ["FAKE_LAUNCHES"]).open("a") as launches:
    launches.write(json.dumps(launch) + "\n")
print(f"INFO 01-01 00:00:00 [main.py:1] starting with the key {key}")
if behaviour == "die at start":
    sys.exit("torch.OutOfMemoryError: CUDA out of memory")


def answer(asked):
    if asked.http.headers["Authorization"] != f"Bearer {key}":
        return failure(401)
    if behaviour == "die while asked" and len(server.asked) > 2:
        print("RuntimeError: the engine fell over")
        os._exit(9)
    if behaviour == "hang":
        Path(os.environ["FAKE_LAUNCHES"]).with_name("asked").touch()
        time.sleep(600)
    return "{5}"


async def version(_):
    return web.json_response({"version": os.environ.get("FAKE_VERSION", "1.2.3")})


server = Server(int(sys.argv[sys.argv.index("--port") + 1]))
server.script, server.routes["/version"] = answer, version
server.models = [{"id": "under-test", "max_model_len": 2048}]
time.sleep(600)

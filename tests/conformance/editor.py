"""Asks the language server for an edit, and applies it as an editor does."""

import json
import re
import subprocess
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

from case import Json, environment

BOM = "\ufeff".encode()

CAPABILITIES = {
    "general": {"positionEncodings": ["utf-8"]},
    "workspace": {"workspaceEdit": {"resourceOperations": ["create", "rename"]}},
    "textDocument": {"codeAction": {"codeActionLiteralSupport": {}}},
}


def request(binary: Path, case: Json, root: Path, method: str, params: Json) -> Any:
    """The result of one request to a fresh server in the case's working directory; None if it refuses."""
    cwd = root / case["cwd"]
    command = [str(binary.resolve()), "--stdio"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=cwd, env=environment(case, root), stdin=pipe, stdout=pipe) as server:
        assert server.stdin and server.stdout
        try:
            start = {"rootUri": cwd.as_uri(), "capabilities": CAPABILITIES}
            send(server.stdin, {"id": 1, "method": "initialize", "params": start})
            answer(server.stdout)
            send(server.stdin, {"method": "initialized", "params": {}})
            send(server.stdin, {"id": 2, "method": method, "params": params})
            return answer(server.stdout).get("result")
        finally:
            server.kill()


def send(stream: IO[bytes], message: Json) -> None:
    body = json.dumps({"jsonrpc": "2.0"} | message).encode()
    stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    stream.flush()


def answer(stream: IO[bytes]) -> Json:
    while True:
        length = int(stream.readline().split(b":")[1])
        while stream.readline().strip():
            pass
        message: Json = json.loads(stream.read(length))
        if "method" not in message:
            return message


def position(path: Path, text: str) -> Json | None:
    """Where the file first has this text."""
    for number, line in enumerate(path.read_bytes().removeprefix(BOM).splitlines()):
        if text.encode() in line:
            return {"line": number, "character": line.index(text.encode())}
    return None


def apply(edit: Json) -> None:
    for uri, edits in edit.get("changes", {}).items():
        rewrite(path_of(uri), edits)
    for change in edit.get("documentChanges", []):
        match change.get("kind"):
            case "create":
                path_of(change["uri"]).parent.mkdir(parents=True, exist_ok=True)
                path_of(change["uri"]).touch(exist_ok=False)
            case "rename":
                move(path_of(change["oldUri"]), path_of(change["newUri"]))
            case _:
                rewrite(path_of(change["textDocument"]["uri"]), change["edits"])


def path_of(uri: str) -> Path:
    return Path(unquote(uri.removeprefix("file://")))


def move(old: Path, new: Path) -> None:
    new.parent.mkdir(parents=True, exist_ok=True)
    old.rename(new)


def rewrite(path: Path, edits: list[Json]) -> None:
    """An editor keeps a byte order mark, and does not count it."""
    data = path.read_bytes()
    starts = [len(BOM) if data.startswith(BOM) else 0, *(end.end() for end in re.finditer(rb"\r\n|\r|\n", data))]

    def offset(place: Json) -> int:
        return int(starts[place["line"]] + place["character"])

    for edit in reversed(sorted(edits, key=lambda it: offset(it["range"]["start"]))):
        data = data[: offset(edit["range"]["start"])] + edit["newText"].encode() + data[offset(edit["range"]["end"]) :]
    path.write_bytes(data)

"""Timing of commands and of language servers."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Run:
    seconds: float
    output: str


def run(command: list[str], cwd: Path, keep: bool = False, stdin: str = "") -> Run:
    """Output goes to /dev/null unless it is kept, so that no tool pays for a pipe."""
    start = time.perf_counter()
    sink = subprocess.PIPE if keep else subprocess.DEVNULL
    source = subprocess.PIPE if stdin else subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=cwd, stdin=source, stdout=sink, stderr=subprocess.STDOUT, text=True)
    if process.stdin:
        process.stdin.write(stdin)
        process.stdin.close()
    output = process.stdout.read() if process.stdout else ""
    assert process.wait() in (0, 1, 2), f"{command} ended with {process.returncode}"
    return Run(time.perf_counter() - start, output)


class Server:
    """A language server with one document open. `first` is the time from its start to its first diagnostics."""

    def __init__(self, command: list[str], root: Path, name: str, text: str, capabilities: Json | None = None) -> None:
        start = time.perf_counter()
        self.process = subprocess.Popen(
            command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.root, self.uri, self.sent = root, (root / name).as_uri(), 0
        folders = [{"uri": root.as_uri(), "name": "tree"}]
        self.request(
            "initialize", {"capabilities": capabilities or {}, "rootUri": root.as_uri(), "workspaceFolders": folders}
        )
        self.send({"method": "initialized", "params": {}})
        self.open(name, text)
        self.diagnostics = self.next_diagnostics()
        self.first = time.perf_counter() - start

    def open(self, name: str, text: str) -> None:
        document = {"uri": (self.root / name).as_uri(), "languageId": "markdown", "version": 0, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})

    def send(self, message: Json) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self, is_wanted: Callable[[Json], bool]) -> Json:
        assert self.process.stdout
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            while self.process.stdout.readline().strip():
                pass
            message: Json = json.loads(self.process.stdout.read(length))
            if "method" in message and "id" in message:
                self.send({"id": message["id"], "result": None})
            elif is_wanted(message):
                return message

    def request(self, method: str, params: Json) -> tuple[float, Any]:
        self.sent += 1
        start = time.perf_counter()
        self.send({"id": self.sent, "method": method, "params": params})
        result = self.receive(lambda message: message.get("id") == self.sent)["result"]
        return time.perf_counter() - start, result

    def next_diagnostics(self) -> list[Json]:
        def is_current(message: Json) -> bool:
            params = message.get("params", {})
            is_ours = params.get("uri") == self.uri and "diagnostics" in params
            return is_ours and params.get("version") in (None, 0 if self.sent == 1 else self.sent)

        return list(self.receive(is_current)["params"]["diagnostics"])

    def edit(self, text: str) -> float:
        self.sent += 1
        params = {"textDocument": {"uri": self.uri, "version": self.sent}, "contentChanges": [{"text": text}]}
        start = time.perf_counter()
        self.send({"method": "textDocument/didChange", "params": params})
        self.diagnostics = self.next_diagnostics()
        return time.perf_counter() - start

    def cpu_seconds(self) -> float:
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9

    def settle(self) -> None:
        before = -1.0
        while before != (now := self.cpu_seconds()):
            before = now
            time.sleep(0.3)

    def kilobytes(self, field: str) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0])

    def peak_megabytes(self) -> float:
        return self.kilobytes("VmHWM") / 1024

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

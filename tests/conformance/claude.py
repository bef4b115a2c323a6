"""Runs a release of Claude Code in isolation, and reads what it loaded from what it sends.

It is a copy from npm, in an empty network namespace, with a scratch home, a placeholder key and a stand-in API on
loopback. It needs no account. We learn from its behaviour only.
"""

import json
import os
import platform
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from case import HERE, Json, arguments, environment, laid_out, slug

INSIDE_NAMESPACE = "CLAUDE_MD_LSP_ISOLATED_BINARY"
TOOLS = Path(os.environ.get("CLAUDE_MD_LSP_TOOLS", Path.home() / ".cache/claude-md-lsp-tools"))


def pinned_release() -> str:
    found = re.search(r'OBSERVED_ON: &str = "(.+?)"', (HERE / "../../src/release.rs").read_text())
    assert found
    return found[1]


def install(release: str) -> Path:
    package = "@anthropic-ai/claude-code-linux-" + ("arm64" if platform.machine() == "aarch64" else "x64")
    prefix = TOOLS / f"claude-code-{release}"
    folder = prefix / "node_modules" / package
    if not folder.exists() or not release[0].isdigit():
        command = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(prefix), f"{package}@{release}"]
        subprocess.run(command, check=True)
    print("Claude Code", json.loads((folder / "package.json").read_text())["version"], flush=True)
    return folder / "claude"


def isolate(release: str) -> str:
    """Install the release, and start this program again in an empty network namespace. Returns the binary."""
    if INSIDE_NAMESPACE not in os.environ:
        os.environ[INSIDE_NAMESPACE] = str(install(release))
        os.execvp("unshare", ["unshare", "--net", "--map-root-user", sys.executable, *sys.argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    return os.environ[INSIDE_NAMESPACE]


def disarm(root: Path) -> None:
    """Take the hooks out of every settings file: a release would run them."""
    for path in root.rglob("settings*.json"):
        if path.is_file() and b'"hooks"' in path.read_bytes():
            settings = json.loads(path.read_bytes())
            path.write_text(json.dumps({key: value for key, value in settings.items() if key != "hooks"}))


def reply(block: Json, delta: Json, stop_reason: str) -> bytes:
    """One streamed assistant message that holds a single content block."""
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    events: list[Json] = [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()


def converse(claude: str, case: Json, root: Path, calls: list[tuple[str, Json]]) -> list[Json]:
    """Run one conversation in which the stand-in makes these tool calls; return the requests that it got."""
    requests: list[Json] = []
    cwd = root / case.get("cwd", "repo")
    disarm(root)
    if case.get("approved"):
        approval = {"hasClaudeMdExternalIncludesApproved": True, "hasTrustDialogAccepted": True}
        projects = {str(it): approval for it in (cwd, *(root / name for name in case.get("git", ["repo"])))}
        folder = Path(environment(case, root).get("CLAUDE_CONFIG_DIR", root / "home"))
        folder.mkdir(exist_ok=True)
        (folder / ".claude.json").write_text(json.dumps({"projects": projects}))

    class Api(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if body.get("tools") and "count_tokens" not in self.path:
                requests.append(body)
            if 0 < len(requests) <= len(calls):
                name, given = calls[len(requests) - 1]
                block = {"type": "tool_use", "id": f"toolu_{len(requests)}", "name": name, "input": {}}
                data = reply(block, {"type": "input_json_delta", "partial_json": json.dumps(given)}, "tool_use")
            else:
                data = reply({"type": "text", "text": ""}, {"type": "text_delta", "text": "ok"}, "end_turn")
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_: Any, **__: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        env = environment(case, root) | {
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}",
            "ANTHROPIC_API_KEY": "placeholder",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        tools = ",".join(sorted({"Read", *(name for name, _ in calls), *(["Skill"] if "skills" in case else [])}))
        command = [claude, "-p", "hi", "--no-session-persistence", "--tools", tools, "--allowedTools", tools]
        command += arguments(case, root)
        done = subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
        server.shutdown()
    if len(requests) <= len(calls):
        raise RuntimeError(f"the conversation ended early: {(done.stdout + done.stderr).decode()[-400:]}")
    return requests


def texts(node: Any) -> list[str]:
    """Every piece of text in a request's messages, in order."""
    if isinstance(node, str):
        return [node]
    if isinstance(node, list):
        return [text for item in node for text in texts(item)]
    return texts(node.get("content") or node.get("text") or [])


def loaded(request: Json, root: Path) -> list[tuple[str, str]]:
    """The instruction files in a request, as (path under root, text), in order."""
    heading = re.compile(rf"Contents of {re.escape(str(root))}/(.+?)(?: \((?:user|project)[^\n]*\))?:\n\n")
    found = []
    for text in texts(request["messages"]):
        parts = heading.split(text)
        for path, rest in zip(parts[1::2], parts[2::2], strict=True):
            body = rest.split("</system-reminder>")[0].strip()
            found.append((path.replace(slug(root), "{ROOT_SLUG}"), body.replace(str(root), "{ROOT}")))
    return found


def observe_in(claude: str, case: Json, root: Path, read: str | None, observed: Json) -> Json:
    """Add what one conversation shows to `observed`."""
    arrange = list if case.get("ordered") else sorted
    requests = converse(claude, case, root, [("Read", {"file_path": str(root / read)})] if read else [])
    launch, everything = loaded(requests[0], root), loaded(requests[-1], root)
    observed["launch"] = arrange(path for path, _ in launch)
    if read:
        observed.setdefault("on_read", {})[read] = arrange(path for path, _ in everything[len(launch) :])
    if read and "skills" in case:
        said = "\n".join(texts(requests[-1]["messages"]))
        offered = [skill for skill in case["skills"] if f"- {Path(skill).parent.name}:" in said]
        observed.setdefault("skills", {})[read] = offered
    for path, body in everything:
        if path in case.get("keep_text", []):
            observed.setdefault("text", {})[path] = body
    return observed


def observe(claude: str, case: Json) -> Json:
    """What loads at launch, and what more loads when each file in "read" is read."""
    observed: Json = {}
    for read in case.get("read") or [None]:
        with laid_out(case) as root:
            observe_in(claude, case, root, read, observed)
    return observed

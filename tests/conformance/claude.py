"""Runs a release of Claude Code in isolation, and keeps the requests that it sends.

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

from case import HERE, Json, arguments, environment, expand

INSIDE_NAMESPACE = "CLAUDE_MD_LSP_ISOLATED_BINARY"
TOOLS = Path(os.environ.get("CLAUDE_MD_LSP_TOOLS", Path.home() / ".cache/claude-md-lsp-tools"))
# What is built in, and so the room that is left in the listing of skills, depends on the tools.
USUAL_TOOLS = ["Read", "Write", "Edit", "Bash", "Grep", "Glob", "Skill", "Agent"]
MODEL_WITH_200K = "claude-sonnet-4-5"


def pinned_release() -> str:
    found = re.search(r'OBSERVED_ON: &str = "(.+?)"', (HERE / "../../src/release/mod.rs").read_text())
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
    return (folder / "claude").resolve()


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


def prepare(case: Json, root: Path) -> None:
    if case.get("run_hooks"):
        (root / "ran").mkdir(exist_ok=True)
    else:
        disarm(root)
    if case.get("approved"):
        cwd = root / case.get("cwd", "repo")
        approval = {"hasClaudeMdExternalIncludesApproved": True, "hasTrustDialogAccepted": True}
        projects = {str(it): approval for it in (cwd, *(root / name for name in case.get("git", ["repo"])))}
        folder = Path(environment(case, root).get("CLAUDE_CONFIG_DIR", root / "home"))
        folder.mkdir(exist_ok=True)
        (folder / ".claude.json").write_text(json.dumps({"projects": projects}))


def tools(case: Json, calls: list[tuple[str, Json]]) -> str:
    """Only a case that asks about more than instruction files gets more than it calls."""
    needed = USUAL_TOOLS if case.get("offers") or "actions" in case else ["Read", *["Skill"] * ("skills" in case)]
    return ",".join(dict.fromkeys([*needed, *(name for name, _ in calls)]))


def manage_plugins(claude: str, case: Json, root: Path, words: list[str]) -> None:
    """`claude plugin WORDS`, in the case's scratch home."""
    env = environment(case, root) | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    command = [claude, "plugin", *words]
    subprocess.run(command, cwd=root, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)


def converse(
    claude: str, case: Json, root: Path, calls: list[tuple[str, Json]], typed: str | None = None
) -> list[Json]:
    """Run one conversation in which the stand-in makes these tool calls; return the requests that it got."""
    requests: list[Json] = []
    prepare(case, root)

    class Api(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if body.get("tools") and "count_tokens" not in self.path:
                requests.append(body)
            if 0 < len(requests) <= len(calls):
                name, given = calls[len(requests) - 1]
                block = {"type": "tool_use", "id": f"toolu_{len(requests)}", "name": name, "input": {}}
                delta = {"type": "input_json_delta", "partial_json": expand(json.dumps(given), root)}
                data = reply(block, delta, "tool_use")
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
        if case.get("window") == "200k":
            env["ANTHROPIC_MODEL"] = MODEL_WITH_200K
        allowed = tools(case, calls)
        command = [claude, "-p", typed or "hi", "--no-session-persistence"]
        command += ["--tools", allowed, "--allowedTools", allowed, *arguments(case, root)]
        cwd = root / case.get("cwd", "repo")
        done = subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
        server.shutdown()
    may_send_nothing = typed is not None and done.returncode == 0  # such as a /name that cannot be invoked
    if len(requests) <= len(calls) and not may_send_nothing:
        raise RuntimeError(f"the conversation ended early: {(done.stdout + done.stderr).decode()[-400:]}")
    return requests

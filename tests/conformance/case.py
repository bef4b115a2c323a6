"""The case format: reading, writing and laying out. README.md describes it."""

import gzip
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]
HERE = Path(__file__).resolve().parent


def read_case(path: Path) -> Json:
    data = path.read_bytes()
    return dict(json.loads(gzip.decompress(data) if path.suffix == ".gz" else data))


def write_case(path: Path, case: Json) -> None:
    path.write_bytes((json.dumps(case, indent=1, ensure_ascii=False) + "\n").encode())


def slug(root: Path) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", str(root))


def expand(text: str, root: Path) -> str:
    return text.replace("{ROOT}", str(root)).replace("{ROOT_SLUG}", slug(root))


def real_path(path: str, root: Path) -> str:
    """From `root`, with links resolved."""
    return os.path.relpath(os.path.realpath(root / expand(path, root)), root)


@contextmanager
def laid_out(case: Json) -> Iterator[Path]:
    """A scratch folder with the case's files, links and git repositories."""
    with tempfile.TemporaryDirectory(prefix="case") as scratch:
        root = Path(scratch).resolve()
        for folder in ("home", "repo", case.get("cwd", "repo"), *case.get("folders", [])):
            (root / folder).mkdir(parents=True, exist_ok=True)
        for name, content in case["files"].items():
            path = root / expand(name, root)
            if not path.resolve().is_relative_to(root):
                raise ValueError(f"{name} is outside the case's folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            spec: Json = {"text": content} if isinstance(content, str) else content
            text = expand(spec["text"], root) * spec.get("repeat", 1)
            path.write_bytes(text.encode(spec.get("encoding", "utf-8")))
            if spec.get("executable"):
                path.chmod(0o755)
        for name, target in case.get("symlinks", {}).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).symlink_to(expand(target, root))
        for folder in case.get("git", ["repo"]):
            subprocess.run(["git", "init", "-q", "--template=", str(root / folder)], check=True)
        yield root


def environment(case: Json, root: Path) -> dict[str, str]:
    """A scratch home and the case's own variables; nothing is inherited."""
    own = {name: expand(value, root) for name, value in case.get("env", {}).items()}
    return {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(root / "home")} | own


def arguments(case: Json, root: Path) -> list[str]:
    return [expand(argument, root) for argument in case.get("args", [])]

#!/usr/bin/env python3
"""Packs the npm packages: the main one, which holds only a launcher, and one for each binary that is given.

npm/pack.py FOLDER [PLATFORM=BINARY]...
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import tomllib
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
CRATE = tomllib.loads((REPOSITORY / "Cargo.toml").read_text(encoding="utf-8"))["package"]
NAME: str = CRATE["name"]
# As Node names them. The release's binaries for Linux are static, so one serves every C library.
PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"]


def pack(manifest: dict[str, object], files: dict[str, Path], destination: Path) -> None:
    shared = {key: CRATE[key] for key in ["version", "description", "license"]}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "package.json").write_text(json.dumps(shared | manifest, indent=2))
        for name, source in (files | {"LICENSE": REPOSITORY / "LICENSE"}).items():
            shutil.copyfile(source, folder / name)
            (folder / name).chmod(0o755 if name.startswith(NAME) else 0o644)
        command = [shutil.which("npm") or "npm", "pack", "--silent", "--pack-destination", str(destination)]
        subprocess.run(command, cwd=folder, check=True)


def pack_binary(platform: str, binary: Path, destination: Path) -> None:
    system, processor = platform.split("-")
    manifest: dict[str, object] = {"name": f"{NAME}-{platform}", "os": [system], "cpu": [processor]}
    pack(manifest, {NAME + (".exe" if system == "win32" else ""): binary}, destination)


def pack_launcher(destination: Path) -> None:
    manifest: dict[str, object] = {
        "name": NAME,
        "keywords": CRATE["keywords"],
        "bin": {NAME: f"{NAME}.mjs"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"{NAME}-{platform}": CRATE["version"] for platform in PLATFORMS},
    }
    files = {f"{NAME}.mjs": REPOSITORY / "npm/launcher.mjs", "README.md": REPOSITORY / "README.md"}
    pack(manifest, files, destination)


def platform_and_binary(argument: str) -> tuple[str, Path]:
    platform, _, binary = argument.partition("=")
    if platform not in PLATFORMS or not Path(binary).is_file():
        raise argparse.ArgumentTypeError(f"write PLATFORM=BINARY, with a file and one of {', '.join(PLATFORMS)}")
    return platform, Path(binary)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("binaries", nargs="*", type=platform_and_binary)
    arguments = parser.parse_args()
    destination = arguments.folder.resolve()
    destination.mkdir(parents=True, exist_ok=True)
    pack_launcher(destination)
    for platform, binary in arguments.binaries:
        pack_binary(platform, binary, destination)


if __name__ == "__main__":
    main()

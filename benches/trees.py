"""The trees that are measured. Each is built once and kept."""

import shutil
import subprocess
from pathlib import Path

FAULT = "docs/planted-fault.md"
ROOT_FILE = f"# Shop\n\nA large project.\n\n@docs/style.md\n@{FAULT}\n\n## Notes\n\nBe brief.\n"
FOLDERS = ["api", "core", "db", "hooks", "jobs", "models", "routes", "tests", "ui", "utils"]
EXTENSIONS = ["ts", "tsx", "py", "go", "json"]
PACKAGE_FILES = 200


def prose(name: str, lines: int) -> str:
    rules = (f"- In {name}, keep step {n} small, and test `run_{n}` before you commit it.\n" for n in range(lines))
    return f"# {name}\n\n" + "".join(rules)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def package_path(number: int) -> str:
    return f"packages/group{number // 50}/pkg{number}"


def package(folder: Path, number: int) -> None:
    """200 files: a CLAUDE.md, its two imports, and source files in ten folders."""
    write(folder / "CLAUDE.md", prose(f"package {number}", 10) + "\n@docs/design.md\n@docs/testing.md\n")
    for name in ("design", "testing"):
        write(folder / f"docs/{name}.md", prose(f"{name} {number}", 10))
    for name in FOLDERS:
        (folder / "src" / name).mkdir(parents=True)
    for n in range(PACKAGE_FILES - 3):
        (folder / f"src/{FOLDERS[n % 10]}/module_{n}.{EXTENSIONS[n // 10 % 5]}").touch()


def rule(number: int, packages: int) -> str:
    """Three patterns: a prefixed one, one at any depth, and one that matches nothing."""
    unmatched = ["**/*.dart", f"**/legacy{number}/**", f"services/old{number}/**/*.rb"][number % 3]
    patterns = [
        f"{package_path(number * 7 % packages)}/src/**/*.ts",
        f"**/{FOLDERS[number % 10]}/*.{EXTENSIONS[number // 10 % 5]}",
        unmatched,
    ]
    return "---\npaths:\n" + "".join(f'  - "{it}"\n' for it in patterns) + "---\n" + prose(f"rule {number}", 5)


def skill(folder: Path, number: int) -> None:
    """A description, 40 lines of steps, and a link to a file beside it."""
    description = f"Releases service {number}. Use it when a change to that service is merged and must go out."
    frontmatter = f"---\nname: {folder.name}\ndescription: {description}\nallowed-tools: Read, Grep\n---\n"
    write(folder / "SKILL.md", frontmatter + prose(f"skill {number}", 40) + "\nSee [the notes](references/notes.md).\n")
    write(folder / "references/notes.md", prose(f"notes {number}", 10))


def branch(home: Path, files: int, rules: int, skills: int = 0) -> Path:
    """A committed tree, then a commit that deletes a package and an import, and an edit that is not committed."""
    root = tree(home / "committed", files, rules, skills)
    if (root / ".git/refs/tags/ready").exists():
        return root
    git = ["git", "-C", str(root), "-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "gc.auto=0"]
    steps = ["add -A", "commit -qm base", f"rm -qr docs/style.md {package_path(0)}", "commit -qm work", "gc -q"]
    for step in steps:
        subprocess.run([*git, *step.split()], check=True)
    write(root / "CLAUDE.md", ROOT_FILE + "\nOne more line.\n")
    subprocess.run([*git, "tag", "ready"], check=True)
    return root


def tree(home: Path, files: int, rules: int, skills: int = 0) -> Path:
    root = home / (f"files-{files}-rules-{rules}" + (f"-skills-{skills}" if skills else ""))
    if (root / ".git").exists():
        return root
    shutil.rmtree(root, ignore_errors=True)
    packages = files // PACKAGE_FILES
    for number in range(packages):
        package(root / package_path(number), number)
    for number in range(packages // 10):
        package(root / f"node_modules/dependency{number}", number)
    for number in range(rules):
        write(root / f".claude/rules/rule{number}.md", rule(number, packages))
    for number in range(skills):
        skill(root / f".claude/skills/skill{number}", number)
    write(root / "CLAUDE.md", ROOT_FILE)
    write(root / "docs/style.md", prose("style", 10))
    write(root / ".gitignore", "node_modules/\n")
    # agnix refuses a project of more than 10,000 instruction files unless it is told otherwise.
    write(root / ".agnix.toml", "max_files_to_validate = 10000000\n")
    subprocess.run(["git", "init", "-q", str(root)], check=True)
    return root

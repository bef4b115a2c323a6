"""Random instruction files, rules and settings, along the way to one source file."""

import json
import posixpath
from itertools import count
from random import Random

from case import Json
from gen_markdown import document
from gen_rules import frontmatter

FOLDERS = ["src", "api", "pkg", "[id]", "(shop)", "my app", "문서", "Web", "v1.2", ".config"]
SOURCES = ["users.ts", "App.test.tsx", "main.py", "Makefile", "é.go", ".eslintrc.json"]
TYPES = ["md"] * 24 + ["txt", "json", "MD", "mdx", "yaml", "prisma"]
ENTRIES = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/AGENTS.md"]


class Builder:
    def __init__(self, seed: int) -> None:
        self.rng = rng = Random(seed)
        self.files: dict[str, str] = {}
        self.links: dict[str, str] = {}
        self.numbers = count(1)
        self.root = rng.choice(["repo", "home/repo"])
        self.docs = f"{self.root}/docs"
        self.levels = [self.root]
        for name in rng.sample(FOLDERS, rng.randint(1, 3)):
            self.levels.append(f"{self.levels[-1]}/{name}")
        self.read = f"{self.levels[-1]}/{rng.choice(SOURCES)}"
        self.cwd = rng.choice([self.root] * 4 + self.levels[1:])
        self.shared = [f"{rng.choice([*self.levels, self.docs, 'outside', 'home'])}/s{n}.md" for n in range(7)]

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def save(self, path: str, text: str) -> None:
        """As people save files: some with CRLF, a byte order mark or no final newline."""
        text = text.rstrip("\n") if self.chance(0.1) else text
        text = text.replace("\n", "\r\n") if self.chance(0.15) else text
        self.files[path] = "\ufeff" * self.chance(0.05) + text

    def spell(self, holder: str, target: str) -> str:
        relative = posixpath.relpath(target, posixpath.dirname(holder))
        forms = [relative] * 6 + [f"./{relative}"] * 2 + [f"{{ROOT}}/{target}"]
        forms += ["~" + target.removeprefix("home")] * 4 * target.startswith("home/")
        return self.rng.choice(forms).replace(" ", "\\ ")

    def leaf(self, holder: str) -> str:
        """An import of a new file that nothing else imports."""
        number = next(self.numbers)
        folder = posixpath.dirname(holder).split("/.claude")[0]
        name = f"{self.rng.choice(['', '', 'docs/'])}t{number}.{self.rng.choice(TYPES)}"
        target = posixpath.join(folder, name)
        self.files[target] = f"Text {number}\n"
        return self.spell(holder, target)

    def imports(self, holder: str, targets: list[str]) -> str:
        return f"Text {next(self.numbers)}\n\n" + "".join(f"@{self.spell(holder, it)}\n" for it in targets)

    def entry(self, path: str) -> None:
        kind = self.rng.random()
        if kind < 0.12:
            self.links[path] = posixpath.relpath(
                self.rng.choice([*self.shared, f"{self.root}/gone"]), posixpath.dirname(path)
            )
        elif kind < 0.2:
            self.save(path, self.rng.choice(["", "<!-- note -->\n", "Same text\n", "Same text\n"]))
        else:
            head = frontmatter(self.rng, "src/a.ts") * self.chance(0.08)
            own = document(self.rng, lambda: self.leaf(path))
            targets = self.rng.sample(self.shared, self.rng.randint(0, 2))
            targets += [f"{self.rng.choice(self.levels)}/{self.rng.choice(ENTRIES)}"] * self.chance(0.3)
            self.save(path, head + own + "\n" + self.imports(path, targets))

    def rules(self, folder: str, base: str, number: int) -> None:
        """Rules import only files of their own, since Claude Code takes them in the undefined order of the disk."""
        relative = self.read.removeprefix(base + "/")
        for _ in range(number):
            path = f"{folder}/{self.rng.choice(['', '', 'team/'])}r{next(self.numbers)}.md"
            if self.chance(0.08):
                target = f"{self.rng.choice([self.docs, 'outside', self.cwd])}/{posixpath.basename(path)}"
                self.links[path], path = posixpath.relpath(target, posixpath.dirname(path)), target
            text = frontmatter(self.rng, relative) * self.chance(0.9) + f"Rule {next(self.numbers)}\n"
            if self.chance(0.15):
                imported = f"{self.rng.choice([self.docs, self.cwd, 'outside'])}/i{next(self.numbers)}.md"
                self.save(imported, frontmatter(self.rng, relative) * self.chance(0.5) + f"Text of {imported}\n")
                text += self.imports(path, [imported])
            self.save(path, text)

    def exclude(self) -> str:
        path = self.rng.choice([*self.files, *self.links])
        folder, name = posixpath.split(path)
        last = posixpath.basename(folder)
        forms = [f"**/{name}", f"**/{last}/{name}", f"{{ROOT}}/{path}", path, name, f"**/{last}/*.md", f"**/{last}/**"]
        return self.rng.choice([*forms, f"**/{{{name},x.md}}", f"**/{name[:2]}*", f"**/{name.upper()}", f"~/{name}"])

    def settings(self, path: str) -> None:
        settings: Json = {"claudeMdExcludes": [self.exclude() for _ in range(self.rng.randint(1, 3))]}
        if path.startswith("home/.claude/") and self.chance(0.5):
            choice = self.rng.choice(["claude-md-and-agents-md", "claude-md-and-agents-md", "claude-md"])
            settings["pluginConfigs"] = {"cc-plugin-agents-md@builtin": {"options": {"instructionFiles": choice}}}
        text = json.dumps(settings, ensure_ascii=False)
        self.files[path] = text[:-1] + ",}" if self.chance(0.1) else text

// An invented monorepo of 1,200 files, for the pictures in the docs.
const TOPICS = "account address basket catalog checkout coupon invoice order payment price refund review".split(" ");
const PARTS = "create delete events export list model search service update validate".split(" ");
const FOLDERS = {
  "apps/api/src": ["ts", "test.ts"],
  "apps/web/src": ["tsx", "test.tsx", "css"],
  "apps/admin/src": ["tsx", "test.tsx"],
  "packages/db/queries": ["sql"],
  "packages/core/src": ["ts", "test.ts"],
};
const SKILLS = "deploy migrate release review rollback seed triage translate upgrade".split(" ");

/** A section of so many lines, none of which another section has. */
function section(title, lines) {
  const line = (number) =>
    `- ${title}: keep the ${PARTS[number % 10]} step of each ${TOPICS[number % 12]} small, and cover case ${number} with a test.\n`;
  return `\n## ${title}\n\n${Array.from({ length: lines }, (_, number) => line(number)).join("")}`;
}

const scoped = (patterns, text) => `---\npaths:\n${patterns.map((it) => `  - "${it}"\n`).join("")}---\n${text}`;

/** Each file's path and text. */
export function shop() {
  const sections = { Layout: 24, Commands: 18, "Error handling": 46, Payments: 58, Releasing: 27 };
  const handlers = "\n# Handlers\n\n- Validate every input before it reaches a service.\n";
  const files = {
    "CLAUDE.md": `# Shop\n\n@docs/style.md\n${Object.entries(sections).reduce((all, it) => all + section(...it), "")}`,
    "docs/style.md": section("Style", 64),
    "apps/api/CLAUDE.md": section("API", 38),
    "apps/web/CLAUDE.md": section("Web", 41),
    ".claude/rules/handlers.md": scoped(
      ["apps/api/src/**/*.ts", "packages/core/src/{order,payment}/**", "apps/api/routes/**"],
      handlers + section("Errors", 32),
    ),
    ".claude/rules/queries.md": scoped(["**/*.sql"], section("Queries", 29)),
    ".claude/rules/tests.md": scoped(["**/*.test.{ts,tsx}"], section("Tests", 35)),
  };
  for (const name of SKILLS) {
    const description = `Use when the user asks to ${name} any part of the shop, in staging or in production.`;
    files[`.claude/skills/${name}/SKILL.md`] = `---\ndescription: ${description}\n---\n${section(name, 20)}`;
  }
  for (const [folder, endings] of Object.entries(FOLDERS)) {
    for (const name of TOPICS.flatMap((topic) => PARTS.map((part) => `${topic}/${part}`))) {
      endings.forEach((ending) => (files[`${folder}/${name}.${ending}`] = ""));
    }
  }
  return Object.entries(files);
}

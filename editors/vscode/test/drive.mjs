// Drives VS Code in a browser. editors/test/vscode.sh starts it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { chromium } from "playwright-core";
import { shop } from "./shop.mjs";

const { WS, SHOTS, CHROMIUM, HOME, SERVER, TMP } = process.env;
const args = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"];
const browser = await chromium.launch({ executablePath: CHROMIUM, args });
const page = await browser.newPage({ viewport: { width: 1200, height: 720 }, deviceScaleFactor: 1.5 });
page.setDefaultTimeout(60_000);

const see = (css, hasText) => page.locator(css, { hasText }).first().waitFor();
const gone = (css, hasText) => page.locator(css, { hasText }).first().waitFor({ state: "detached" });
const row = (hasText) => page.locator(".monaco-list-row", { hasText }).first();
const keys = async (...names) => {
  for (const name of names) await page.keyboard.press(name);
};
async function quick(text, row) {
  // An editor that is still opening takes the focus, which closes the palette.
  for (let tries = 1; ; tries++) {
    try {
      await keys("F1");
      await page.locator(".quick-input-box input").fill(text, { timeout: 3000 });
      const focused = page.locator(".quick-input-list .monaco-list-row.focused", { hasText: row });
      await focused.first().waitFor({ timeout: 5000 });
      return await keys("Enter");
    } catch (error) {
      if (tries === 12) throw error;
    }
  }
}
const command = (name) => quick(`>${name}`, name);
const goTo = (line, column) => quick(`:${line}:${column}`, `line ${line}`);
async function open(name, root = WS) {
  await quick(`${root}/${name}`, name.split("/").at(-1));
  await see(".tab.active", name.split("/").at(-1));
}
function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
function commitAll(folder) {
  for (const words of ["init -q", "add -A", "-c user.name=a -c user.email=a@b.c commit -qm first"]) {
    execFileSync("git", words.split(" "), { cwd: folder });
  }
}
async function openFolder(folder) {
  await page.goto(`http://127.0.0.1:8123/?folder=${encodeURIComponent(folder)}`);
  await see(".statusbar-item", "Restricted Mode");
}
// Right after a move of the cursor, VS Code can cancel this in favour of its own request for the light bulb.
async function pick(title) {
  const offer = page.locator(".action-widget .monaco-list-row", { hasText: title }).first();
  for (let tries = 0; tries < 10 && !(await offer.isVisible()); tries++) {
    await keys("Escape", "Control+.");
    await offer.waitFor({ timeout: 5000 }).catch(() => undefined);
  }
  for (let tries = 0; tries < 20 && !(await offer.getAttribute("class")).includes("focused"); tries++) {
    await keys("ArrowDown");
  }
  await keys("Enter");
}
async function saved(path, pattern) {
  const holds = () => existsSync(path) && pattern.test(readFileSync(path, "utf8"));
  for (let tries = 0; tries < 200 && !holds(); tries++) await page.waitForTimeout(100);
  assert.match(readFileSync(path, "utf8"), pattern);
}
async function step(name, body) {
  await body();
  console.log(`ok ${name}`);
}

try {
  await page.goto(`http://127.0.0.1:8123/?folder=${encodeURIComponent(WS)}`);
  await step("a diagnostic before any file is open, in Restricted Mode", async () => {
    await see(".statusbar-item", "Restricted Mode");
    await command("View: Focus Problems");
    await see(".markers-panel .monaco-list-row", "in letter case");
    await command("View: Toggle Panel Visibility");
  });
  await step("the hover in a rule", async () => {
    await open(".claude/rules/api.md");
    await see(".codelens-decoration", "Loads when Claude reads a matching file");
    await see(".view-line", /4\sfiles/);
    await goTo(3, 8);
    await command("Show or Focus Hover");
    await see(".monaco-hover", "for the top one only");
    await keys("Escape");
  });
  await step("the context view", async () => {
    await open("src/api/users.ts");
    await page.locator(".statusbar-item", { hasText: "3 instruction files" }).click();
    await see(".monaco-list-row", "matches src/**");
    await page
      .locator(".monaco-list-row", { hasText: /^At launch/ })
      .locator("+ .monaco-list-row")
      .click();
    await see(".tab.active", "CLAUDE.md");
  });
  await step("definition", async () => {
    await open("CLAUDE.md");
    await goTo(3, 8);
    await keys("F12");
    await see(".view-line", /Keep\shandlers\ssmall/);
  });
  await step("a fix", async () => {
    await open("CLAUDE.md");
    await goTo(5, 4);
    await pick("@docs/setup.md");
    await see(".view-line", "@docs/setup.md");
    await see(".view-line", /1\sline/);
    await gone(".squiggly-error");
  });
  await step("completion", async () => {
    await keys("Control+End");
    await page.keyboard.type("@docs/dep", { delay: 60 });
    await see(".suggest-widget .focused", "deploy.md");
    await keys("Tab");
    await see(".view-line", "@docs/deploy.md");
  });
  await step("rename", async () => {
    await goTo(3, 8);
    await keys("F2");
    await page.locator(".rename-input").fill("docs/handbook.md");
    await keys("Enter");
    await see(".view-line", "@docs/handbook.md");
    // The text changes before the file moves.
    for (let tries = 0; tries < 100 && existsSync(`${WS}/docs/guide.md`); tries++) await page.waitForTimeout(100);
    assert.ok(!existsSync(`${WS}/docs/guide.md`));
    assert.match(readFileSync(`${WS}/docs/handbook.md`, "utf8"), /Keep handlers small/);
  });
  await step("a skill's lens, its row in the panel, and a rename", async () => {
    await open(".claude/skills/release/SKILL.md");
    await see(".codelens-decoration", /Skill\s\/release:\soffered\sat\slaunch/);
    await page.locator(".statusbar-item", { hasText: "1 skill" }).click();
    await see(".monaco-list-row", /Offered at launch.*1 skill, 1 command/);
    await open(".claude/commands/ship.md");
    await goTo(1, 7);
    await keys("F2");
    await page.locator(".rename-input").fill("publish");
    await keys("Enter");
    await see(".view-line", "/publish");
    await see(".monaco-list-row", /\/publish.*skill/);
    assert.ok(existsSync(`${WS}/.claude/skills/publish/SKILL.md`));
  });
  await step("a rename from inside a skill is undone", async () => {
    await open(".claude/skills/publish/SKILL.md");
    await goTo(2, 9);
    await keys("F2");
    await page.locator(".rename-input").fill("launch");
    await keys("Enter");
    await saved(`${WS}/.claude/skills/launch/SKILL.md`, /name: launch/);
    await see(".codelens-decoration", /Skill\s\/launch/);
    await keys("Control+z");
    await see(".view-line", /name:\spublish/);
    await see(".codelens-decoration", /Skill\s\/publish/);
    assert.ok(existsSync(`${WS}/.claude/skills/publish/SKILL.md`) && !existsSync(`${WS}/.claude/skills/launch`));
    await open(".claude/commands/ship.md");
    await see(".view-line", "/publish");
  });
  await step("what Claude gets follows an unsaved edit", async () => {
    await open("CLAUDE.md");
    await command("claude-md-lsp: Show What Claude Gets");
    await see(".view-line", /==>\sCLAUDE\.md\s\(launch\)/);
    await keys("Control+Home");
    await page.keyboard.insertText("Quokka ");
    await page.locator(".editor-group-container:not(.active) .view-line", { hasText: "Quokka" }).waitFor();
    await command("View: Close Editors in Other Groups");
  });
  await step("restart and the log", async () => {
    await command("claude-md-lsp: Restart Server");
    await command("claude-md-lsp: Show Log");
    // The view holds only the last lines of the log.
    await see(".view-line", "Restarted");
  });
  await step("it starts for a project that has only a skill", async () => {
    const skill = `${WS}-skills/.claude/skills/lint`;
    mkdirSync(skill, { recursive: true });
    writeFileSync(`${skill}/SKILL.md`, "---\ndescription: Lints.\nallowed_tools: Read\n---\n");
    await openFolder(`${WS}-skills`);
    await command("View: Focus Problems");
    await see(".markers-panel .monaco-list-row", "does not read");
  });
  const mono = `${WS}-mono`;
  await step("one package of a repository, with the instructions above it", async () => {
    const queries = "Keep each query small, and name its columns.\n".repeat(20);
    write(`${mono}/CLAUDE.md`, `# Shop\n\n## Style\n\nBe brief.\n\n## Database\n\n${queries}`);
    write(`${mono}/.claude/rules/sql.md`, '---\npaths: "*.sql"\n---\nNo stars.\n');
    write(`${mono}/api/main.ts`, "");
    write(`${mono}/api/schema.sql`, "");
    commitAll(mono);
    await openFolder(`${mono}/api`);
    await open("api/main.ts", mono);
    await page.locator(".statusbar-item", { hasText: "1 instruction file" }).click();
    await see(".monaco-list-row", /At launch.*when started in api\//);
    await row(/^CLAUDE\.md.*lines/).click();
    await see(".codelens-decoration", /when\sstarted\sin\sapi\//);
    await see(".statusbar-item", /1 instruction file.*when started in api\//);
    await see(".monaco-list-row", /At launch.*when started in api\//);
    await open("api/main.ts", mono);
    await command("View: Toggle Maximized Panel");
  });
  await step("the worst case, the changes and the sections", async () => {
    await see(".monaco-list-row", /Worst case.*2 files.*api\/schema\.sql/);
    await see(".monaco-list-row", /Changed since HEAD.*nothing/);
    write(`${mono}/.claude/rules/sql.md`, "No stars.\n");
    await see(".monaco-list-row", /Changed since HEAD.*1 file, \+\d+ tokens at launch/);
    const report = execFileSync(SERVER, ["context", "--since", "HEAD"], { cwd: mono, encoding: "utf8" });
    const [, tokens, message] = report.match(/\+(\d+) +\.claude\/rules\/sql\.md +(.*)/);
    await see(".monaco-list-row", `.claude/rules/sql.md+${tokens} tokens at launch, ${message.replaceAll("`", "")}`);
    await row("Heaviest sections").click();
    // A group that comes before it must not close it.
    write(`${mono}/api/.claude/commands/seed.md`, "Seeds.\n");
    await see(".monaco-list-row", "Offered at launch");
    await row(/Database.*CLAUDE\.md:7/).click();
    await see(".statusbar-item", "Ln 7, Col 1");
  });
  await step("a prompt for the scope of a section counts files as they are typed", async () => {
    await command("View: Focus Active Editor Group");
    await pick("that I choose");
    await page.locator(".quick-input-box input").fill("*.sq");
    await see(".quick-input-message", "matches no file");
    await page.locator(".quick-input-box input").fill("*.sql");
    await see(".quick-input-message", /1 of 5 files; ~\d+ fewer tokens at launch/);
    await keys("Enter");
    await saved(`${mono}/.claude/rules/database.md`, /"\*\.sql"[^]*Keep each query small/);
    await saved(`${mono}/CLAUDE.md`, /Be brief\.\s*$/);
  });
  await step("a prompt for the scope of a rule", async () => {
    await open(".claude/rules/sql.md", mono);
    await pick("Give this rule a scope");
    await page.locator(".quick-input-box input").fill("api/**");
    await see(".quick-input-message", "3 of 6 files");
    await keys("Enter");
    await see(".view-line", '"api/**"');
  });
  await step("a linked workspace, a personal file and a missing one", async () => {
    write(`${HOME}/.claude/CLAUDE.md`, "Answer in English.\n");
    write(`${WS}-real/CLAUDE.md`, "Be brief.\n\n@docs/absent.md\n");
    write(`${WS}-real/main.ts`, "");
    symlinkSync(`${WS}-real`, `${WS}-link`);
    await openFolder(`${WS}-link`);
    await open("CLAUDE.md", `${WS}-link`);
    await open("main.ts", `${WS}-link`);
    await page.locator(".statusbar-item", { hasText: "2 instruction files" }).click();
    await see(".monaco-list-row", /^~\/\.claude\/CLAUDE\.md/);
    await row(/^docs\/absent\.md/).click();
    await row(/^CLAUDE\.md/).click();
    await see(".tab.active", "CLAUDE.md");
    assert.equal(await page.locator(".tab", { hasText: /CLAUDE\.md|absent/ }).count(), 1);
    rmSync(`${HOME}/.claude/CLAUDE.md`);
  });
  await step("a project of real size, for the pictures in the docs", async () => {
    const root = `${TMP}/shop`;
    shop().forEach(([path, text]) => write(`${root}/${path}`, text));
    commitAll(root);
    await openFolder(root);
    await open(".claude/rules/handlers.md", root);
    await see(".view-line", /240\sfiles/);
    await see(".codelens-decoration", "280 files");
    await goTo(4, 12);
    await command("Show or Focus Hover");
    await see(".monaco-hover", "40 files");
    await page.screenshot({ path: `${SHOTS}/vscode-hover.png`, clip: { x: 0, y: 0, width: 1200, height: 440 } });
    await keys("Escape");
    await open("apps/api/src/order/create.ts", root);
    await page.locator(".statusbar-item", { hasText: "4 instruction files, 9 skills" }).click();
    // A panel that is not open yet would show a terminal.
    await see(".monaco-list-row", /^At launch/);
    await command("View: Toggle Maximized Panel");
    await row("Heaviest sections").click();
    await see(".monaco-list-row", "Changed since HEAD");
    await page.mouse.move(0, 0);
    await page.screenshot({ path: `${SHOTS}/vscode-context.png` });
  });
  const bare = `${WS}-bare`;
  await step("the first CLAUDE.md, made outside the editor", async () => {
    write(`${bare}/main.ts`, "");
    await openFolder(bare);
    await open("main.ts", bare);
    // The extension has this command once it is active.
    await command("claude-md-lsp: Show Log");
    await page.waitForTimeout(3000);
    const status = page.locator(".statusbar-item", { hasText: "instruction file" });
    assert.equal(await page.locator(".view-line", { hasText: "Starting" }).count(), 0);
    write(`${bare}/CLAUDE.md`, "Be brief.\n");
    await see(".view-line", "Starting");
    await open("main.ts", bare);
    await status.waitFor();
  });
  await step("a rule with no text yet has its counts", async () => {
    write(`${bare}/.claude/rules/new.md`, '---\npaths: "*.ts"\n---\n');
    await open(".claude/rules/new.md", bare);
    await command("View: Toggle Panel Visibility");
    await see(".view-line", /1\sfile/);
  });
  await step("serverPath says what is wrong with it, and takes ~", async () => {
    const choose = (path) =>
      write(`${TMP}/data/Machine/settings.json`, JSON.stringify({ "claudeMdLsp.serverPath": path }));
    choose("~");
    await openFolder(bare);
    await see(".notification-list-item", "is a folder, not the program");
    await command("claude-md-lsp: Show Instructions for This File");
    await see(".welcome-view-content .monaco-button", "Restart Server");
    symlinkSync(SERVER, `${HOME}/server`);
    choose("~/server");
    await openFolder(bare);
    await command("claude-md-lsp: Show Log");
    await see(".view-line", /Starting.*home\/server/);
  });
} finally {
  await page.screenshot({ path: `${SHOTS}/vscode-last.png` });
  await browser.close();
}

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import * as vscode from "vscode";
import { choosePaths } from "./choosePaths";
import { ContextView } from "./contextView";
import { CHOOSE_PATHS, type PathsQuestion, Server } from "./server";
import { textView } from "./textView";

const INSTRUCTION_FILE = /(^|\/)(claude(\.local)?\.md|agents\.md)$|\/\.claude(-plugin)?\//i;
const NAMES = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "claude.md", "Claude.md", ".claude", ".claude-plugin"];
const ANYWHERE = `**/{${NAMES.join(",")},.claude/**,.claude-plugin/*}`;

let server: Server | undefined;

export async function activate(extension: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("claude-md-lsp", { log: true });
  const own = (server = new Server(extension, log));
  const startFor = (document: vscode.TextDocument) => INSTRUCTION_FILE.test(document.uri.path) && own.start();
  const startIfNeeded = async () => (hasInstructionsAbove() || (await hasInstructionFiles())) && own.start();
  const watcher = vscode.workspace.createFileSystemWatcher(ANYWHERE, false, true, true);
  extension.subscriptions.push(
    log,
    watcher,
    watcher.onDidCreate((uri) => uri.path.includes("/node_modules/") || own.start()),
    // Nothing watches the folders above the workspace.
    vscode.window.onDidChangeWindowState((state) => state.focused && hasInstructionsAbove() && own.start()),
    vscode.workspace.onDidChangeWorkspaceFolders(startIfNeeded),
    new ContextView(own),
    textView(own),
    vscode.commands.registerCommand(CHOOSE_PATHS, (question: PathsQuestion) => choosePaths(own, question)),
    vscode.commands.registerCommand("claudeMdLsp.restart", () => own.restart()),
    vscode.commands.registerCommand("claudeMdLsp.showLog", () => log.show()),
    vscode.commands.registerCommand("claudeMdLsp.showContext", async () => {
      await own.start();
      await vscode.commands.executeCommand("claudeMdLsp.context.focus");
    }),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("claudeMdLsp") && own.restart()),
  );
  // Every window activates the extension, but only instruction files start the server.
  await Promise.all(vscode.workspace.textDocuments.map(startFor));
  await startIfNeeded();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}

async function hasInstructionFiles(): Promise<boolean> {
  return (await vscode.workspace.findFiles(ANYWHERE, "**/node_modules/**", 1)).length > 0;
}

/** Claude Code reads every folder above the one that it starts in. The home folder always has a `.claude`. */
function hasInstructionsAbove(): boolean {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    for (let folder = uri.fsPath; folder !== dirname(folder); folder = dirname(folder)) {
      const isHome = relative(folder, homedir()) === "";
      if (NAMES.some((name) => !(isHome && name === ".claude") && existsSync(join(folder, name)))) {
        return true;
      }
    }
  }
  return false;
}

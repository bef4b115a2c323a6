import * as vscode from "vscode";
import { ContextView } from "./contextView";
import { Server } from "./server";

const INSTRUCTION_FILE = /(^|\/)(claude(\.local)?\.md|agents\.md)$|\/\.claude\//i;

let server: Server | undefined;

export async function activate(extension: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("claude-md-lsp", { log: true });
  const own = (server = new Server(extension, log));
  const startFor = (document: vscode.TextDocument) => INSTRUCTION_FILE.test(document.uri.path) && own.start();
  extension.subscriptions.push(
    log,
    new ContextView(own),
    vscode.commands.registerCommand("claudeMdLsp.restart", () => own.restart()),
    vscode.commands.registerCommand("claudeMdLsp.showLog", () => log.show()),
    vscode.commands.registerCommand("claudeMdLsp.showContext", async () => {
      await own.start();
      await vscode.commands.executeCommand("claudeMdLsp.context.focus");
    }),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("claudeMdLsp") && own.restart()),
  );
  // Any Markdown file activates the extension, but only instruction files start the server.
  await Promise.all(vscode.workspace.textDocuments.map(startFor));
  if (await hasInstructionFiles()) {
    await own.start();
  }
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}

async function hasInstructionFiles(): Promise<boolean> {
  const names = "CLAUDE.md,CLAUDE.local.md,AGENTS.md,claude.md,Claude.md,.claude/**";
  return (await vscode.workspace.findFiles(`**/{${names}}`, "**/node_modules/**", 1)).length > 0;
}

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server";

const SCHEME = "claude-md-lsp";

/** What Claude gets for one file, as a read-only document that follows unsaved edits. */
export function textView(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const provider: vscode.TextDocumentContentProvider = {
    onDidChange: changed.event,
    provideTextDocumentContent: async (uri) => (await server.text(vscode.Uri.file(uri.query))) ?? "",
  };
  const refresh = () => {
    for (const { uri } of vscode.workspace.textDocuments.filter((it) => it.uri.scheme === SCHEME)) {
      changed.fire(uri);
    }
  };
  return vscode.Disposable.from(
    changed,
    server.onDidChange(refresh),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, provider),
    vscode.commands.registerCommand("claudeMdLsp.showText", () => show(server)),
  );
}

async function show(server: Server): Promise<void> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const file = active?.scheme === "file" ? active : vscode.workspace.workspaceFolders?.[0]?.uri;
  if (!file) {
    await vscode.window.showWarningMessage("Open a file or a folder first.");
    return;
  }
  await server.start();
  const path = `/What Claude gets for ${basename(file.fsPath)}.md`;
  const uri = vscode.Uri.from({ scheme: SCHEME, path, query: file.fsPath });
  await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
}

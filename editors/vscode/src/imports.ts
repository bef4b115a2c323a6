import * as vscode from "vscode";
import type { DocumentSelector, LanguageClient } from "vscode-languageclient/node";

/**
 * Sends the text of the open files that the server names as imports, such as a `package.json`.
 * They are not in the document selector, so they get none of our features, and other files cost nothing.
 */
export class Imports implements vscode.Disposable {
  private wanted = new Set<string>();
  private readonly sent = new Set<string>();
  private readonly listeners: vscode.Disposable[];

  constructor(
    private readonly client: LanguageClient,
    private readonly alreadySent: DocumentSelector,
  ) {
    this.listeners = [
      client.onNotification("claude-md-lsp/didChangeImports", ({ uris }: { uris: string[] }) => this.follow(uris)),
      client.onDidChangeState(() => {
        // A server that starts again knows none of them.
        this.wanted.clear();
        this.sent.clear();
      }),
      vscode.workspace.onDidOpenTextDocument((document) => this.open(document)),
      vscode.workspace.onDidChangeTextDocument((event) => this.change(event)),
      vscode.workspace.onDidCloseTextDocument((document) => this.close(document.uri.toString())),
    ];
  }

  dispose(): void {
    for (const listener of this.listeners) {
      listener.dispose();
    }
  }

  private follow(uris: string[]): void {
    // The server escapes a URI in its own way.
    this.wanted = new Set(uris.map((uri) => vscode.Uri.parse(uri).toString()));
    for (const uri of this.sent) {
      if (!this.wanted.has(uri)) {
        this.close(uri);
      }
    }
    vscode.workspace.textDocuments.forEach((document) => this.open(document));
  }

  private open(document: vscode.TextDocument): void {
    const uri = document.uri.toString();
    if (!this.wanted.has(uri) || this.sent.has(uri)) {
      return;
    }
    const selector = this.client.protocol2CodeConverter.asDocumentSelector(this.alreadySent);
    if (vscode.languages.match(selector, document) > 0) {
      return;
    }
    this.sent.add(uri);
    const { languageId, version } = document;
    this.notify("didOpen", { textDocument: { uri, languageId, version, text: document.getText() } });
  }

  private change({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const uri = document.uri.toString();
    if (this.sent.has(uri) && contentChanges.length > 0) {
      const textDocument = { uri, version: document.version };
      this.notify("didChange", { textDocument, contentChanges: [{ text: document.getText() }] });
    }
  }

  private close(uri: string): void {
    if (this.sent.delete(uri)) {
      this.notify("didClose", { textDocument: { uri } });
    }
  }

  private notify(method: string, params: object): void {
    this.client.sendNotification(`textDocument/${method}`, params).catch((error: unknown) => {
      this.client.warn(String(error), undefined, false);
    });
  }
}

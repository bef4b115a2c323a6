import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import * as vscode from "vscode";
import { type DocumentSelector, LanguageClient } from "vscode-languageclient/node";
import { Imports } from "./imports";

export interface Loaded {
  path: string;
  lines: number;
  tokens: number;
  imported_by?: string;
  pattern?: string;
}

export interface Offered {
  kind: "skill" | "command" | "subagent";
  name: string;
  path: string;
  /** `null` if only the name is listed. */
  description: string | null;
  over_budget: boolean;
  tokens: number;
}

export interface Absent {
  path: string;
  reason: string;
  message: string;
}

export interface Context {
  launch: Loaded[];
  on_read: Loaded[];
  not_loaded: Absent[];
  // A server from `claudeMdLsp.serverPath` may be older than these.
  offered?: Offered[];
  offered_on_read?: Offered[];
  not_offered?: Absent[];
}

const BINARY = process.platform === "win32" ? "claude-md-lsp.exe" : "claude-md-lsp";

// By path, because VS Code calls a rule `instructions` and a skill `skill`, not `markdown`.
const DOCUMENTS: DocumentSelector = ["**/*.{md,MD,mdc,txt}", "**/.claude/settings*.json", "**/.claude-md-lsp.toml"].map(
  (pattern) => ({ scheme: "file", pattern }),
);

/** The language server's process. */
export class Server {
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when `context` may answer differently. */
  readonly onDidChange = this.changed.event;
  private running: Promise<LanguageClient | undefined> | undefined;
  private imports: Imports | undefined;

  constructor(
    private readonly extension: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  async start(): Promise<void> {
    await (this.running ??= this.launch());
    this.changed.fire();
  }

  async stop(): Promise<void> {
    const running = this.running;
    this.running = undefined;
    const client = await running;
    this.imports?.dispose();
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  async context(file: vscode.Uri): Promise<Context | undefined> {
    const params = { command: "claude-md-lsp.context", arguments: [file.toString()] };
    const client = await this.running;
    return client?.isRunning() ? client.sendRequest("workspace/executeCommand", params) : undefined;
  }

  private async launch(): Promise<LanguageClient | undefined> {
    const chosen = vscode.workspace.getConfiguration("claudeMdLsp").get<string>("serverPath");
    const command = chosen
      ? locate(chosen)
      : (locate(this.extension.asAbsolutePath(`dist/${BINARY}`)) ?? locate(BINARY));
    if (!command) {
      void reportMissing(chosen);
      return undefined;
    }
    const client = new LanguageClient(
      "claudeMdLsp",
      "claude-md-lsp",
      { command },
      {
        documentSelector: DOCUMENTS,
        outputChannel: this.log,
        initializationOptions: { contextNotifications: true, importNotifications: true },
      },
    );
    client.onNotification("claude-md-lsp/didChangeContext", () => this.changed.fire());
    this.imports = new Imports(client, DOCUMENTS);
    this.log.info(`Starting ${command}`);
    try {
      await client.start();
    } catch {
      // The client has told the user why.
      return undefined;
    }
    await vscode.commands.executeCommand("setContext", "claudeMdLsp.isRunning", true);
    return client;
  }
}

/** Never relative to the workspace, which must not be able to supply a program. */
function locate(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return (isAbsolute(name) ? [name] : folders.map((folder) => join(folder, name))).find(existsSync);
}

async function reportMissing(chosen: string | undefined): Promise<void> {
  const message = chosen
    ? `claude-md-lsp: ${chosen} was not found. Correct claudeMdLsp.serverPath, or clear it to use the built-in server.`
    : "claude-md-lsp was not found. Install it on PATH, or set claudeMdLsp.serverPath to it.";
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "claudeMdLsp.serverPath");
  }
}

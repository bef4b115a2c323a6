import * as vscode from "vscode";
import { type DocumentSelector, LanguageClient, State, type WorkspaceEdit } from "vscode-languageclient/node";
import { findBinary } from "./binary";
import { Imports } from "./imports";
import { undoableRenames } from "./undoableRenames";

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
  message: string;
}

export interface Context {
  launch: Loaded[];
  on_read: Loaded[];
  not_loaded: Absent[];
  offered: Offered[];
  offered_on_read: Offered[];
  not_offered: Absent[];
  cwd: string;
  root: string;
  sections?: Section[];
}

export interface Section {
  /** From the project's root. */
  path: string;
  file: string;
  line: number;
  heading: string | null;
  tokens: number;
  moves: { title: string }[];
}

export interface WorstCase {
  /** From the project's root. */
  path: string;
  file: string;
  files: number;
  total_tokens: number;
}

export interface Changes {
  launch_tokens: { before: number; after: number };
  changes: { path: string; paid: "launch" | "read" | null; token_change: number; moved_to?: string; message: string }[];
}

/** It has more keys, which are the server's own. */
export interface PathsQuestion {
  title: string;
}

type Refusable<T> = T | { refusal: string };

export const CHOOSE_PATHS = "claudeMdLsp.choosePaths";

/** The client's own limit of two seconds is too short for a busy machine. */
const STOP_TIMEOUT_MS = 10_000;
const NOT_RUNNING = { refusal: "The server is not running." };

// By path, because VS Code calls a rule `instructions` and a skill `skill`, not `markdown`.
const DOCUMENTS: DocumentSelector = [
  "**/*.{md,MD,mdc,txt}",
  "**/.claude/settings*.json",
  "**/{.claude-plugin,hooks}/*.json",
  "**/.claude-md-lsp.toml",
].map((pattern) => ({ scheme: "file", pattern }));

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
    setContext("isNeeded", true);
    await (this.running ??= this.launch());
    this.changed.fire();
  }

  async stop(): Promise<void> {
    const running = this.running;
    this.running = undefined;
    const client = await running;
    this.imports?.dispose();
    await client?.dispose(STOP_TIMEOUT_MS).catch((error: unknown) => this.log.warn(String(error)));
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
    if (await this.running) {
      this.log.info("Restarted");
    }
  }

  context(file: vscode.Uri): Promise<Context | undefined> {
    return this.ask("context", file);
  }

  text(file: vscode.Uri): Promise<string | undefined> {
    return this.ask("text", file);
  }

  worstCase(file: vscode.Uri): Promise<WorstCase | undefined> {
    return this.ask("worst", file);
  }

  /** What the working tree changes against HEAD. */
  changes(file: vscode.Uri): Promise<Changes | undefined> {
    return this.ask("changes", file);
  }

  async previewPaths(question: PathsQuestion, typed: string): Promise<Refusable<{ message: string }>> {
    return (await this.execute("previewPaths", question, typed)) ?? NOT_RUNNING;
  }

  async editForPaths(
    question: PathsQuestion,
    typed: string,
  ): Promise<Refusable<{ edit: vscode.WorkspaceEdit; notes: string[] }>> {
    const answer = await this.execute<Refusable<{ edit: WorkspaceEdit; notes: string[] }>>(
      "editForPaths",
      question,
      typed,
    );
    const client = await this.running;
    if (!answer || !client) {
      return NOT_RUNNING;
    }
    return "refusal" in answer
      ? answer
      : { ...answer, edit: await client.protocol2CodeConverter.asWorkspaceEdit(answer.edit) };
  }

  /** Claude Code starts in the opened folder, as it does in VS Code's terminal, also for a file above that. */
  private ask<T>(name: string, file: vscode.Uri): Promise<T | undefined> {
    const cwd = (vscode.workspace.getWorkspaceFolder(file) ?? vscode.workspace.workspaceFolders?.[0])?.uri.toString();
    return this.execute(name, { uri: file.toString(), cwd });
  }

  private async execute<T>(name: string, ...values: unknown[]): Promise<T | undefined> {
    const params = { command: `claude-md-lsp.${name}`, arguments: values };
    const client = await this.running;
    return client?.isRunning() ? client.sendRequest("workspace/executeCommand", params) : undefined;
  }

  private async launch(): Promise<LanguageClient | undefined> {
    const command = await findBinary(this.extension);
    setContext("hasStopped", !command);
    if (!command) {
      return undefined;
    }
    const client = new LanguageClient(
      "claudeMdLsp",
      "claude-md-lsp",
      { command },
      {
        documentSelector: DOCUMENTS,
        outputChannel: this.log,
        middleware: undoableRenames(),
        initializationOptions: { contextNotifications: true, importNotifications: true, commands: [CHOOSE_PATHS] },
      },
    );
    client.onNotification("claude-md-lsp/didChangeContext", () => this.changed.fire());
    client.onDidChangeState(({ newState }) => {
      setContext("hasStopped", newState === State.Stopped);
      this.changed.fire();
    });
    this.imports = new Imports(client, DOCUMENTS);
    this.log.info(`Starting ${command}`);
    try {
      await client.start();
    } catch {
      // The client has told the user why.
      return undefined;
    }
    return client;
  }
}

/** For the `when` clauses in package.json. */
function setContext(name: string, value: boolean): void {
  void vscode.commands.executeCommand("setContext", `claudeMdLsp.${name}`, value);
}

import { basename } from "node:path";
import * as vscode from "vscode";
import type { Context, Loaded, Server } from "./server";

type Row = vscode.TreeItem & { children?: Row[] };

/** The status bar item and the tree: which instructions apply to the active file. */
export class ContextView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly status = vscode.window.createStatusBarItem("claudeMdLsp.status", vscode.StatusBarAlignment.Right);
  private readonly tree = vscode.window.createTreeView("claudeMdLsp.context", { treeDataProvider: this });
  private readonly disposables: vscode.Disposable[];
  private rows: Row[] = [];
  private asked = 0;

  constructor(private readonly server: Server) {
    this.status.name = "Claude Instructions";
    this.status.command = "claudeMdLsp.showContext";
    this.status.tooltip = "What Claude Code loads for this file";
    const update = () => void this.update();
    const subscriptions = [server.onDidChange(update), vscode.window.onDidChangeActiveTextEditor(update)];
    this.disposables = [this.status, this.tree, this.changed, ...subscriptions];
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  getChildren(row?: Row): Row[] {
    return row ? (row.children ?? []) : this.rows;
  }

  dispose(): void {
    this.disposables.forEach((it) => it.dispose());
  }

  private async update(): Promise<void> {
    const file = vscode.window.activeTextEditor?.document.uri;
    const asked = ++this.asked;
    const context = file?.scheme === "file" ? await this.server.context(file).catch(() => undefined) : undefined;
    if (asked !== this.asked) {
      return;
    }
    this.rows = context ? rows(context) : [];
    this.tree.description = context && file && basename(file.fsPath);
    this.changed.fire();
    if (context) {
      const all = [...context.launch, ...context.on_read];
      this.status.text = `$(book) ${count(all.length, "instruction file")}, ${tokens(all)}`;
      this.status.show();
    } else {
      this.status.hide();
    }
  }
}

function rows(context: Context): Row[] {
  const group = (label: string, description: string, children: Row[], isOpen = true): Row => {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    return { label, description, children, collapsibleState: children.length ? (isOpen ? Expanded : Collapsed) : None };
  };
  const total = (files: Loaded[]) => (files.length ? `${count(files.length, "file")}, ${tokens(files)}` : "nothing");
  const others = context.not_loaded.map((it) => file(it.path, it.message.replaceAll("`", ""), it.reason !== "missing"));
  return [
    group("At launch", total(context.launch), context.launch.map(loaded)),
    group("For this file", total(context.on_read), context.on_read.map(loaded)),
    group("Not loaded", others.length ? count(others.length, "file") : "nothing", others, others.length <= 5),
  ];
}

function loaded(entry: Loaded): Row {
  const importer = entry.imported_by && `imported by ${vscode.workspace.asRelativePath(entry.imported_by)}`;
  const why = entry.pattern ? `matches ${entry.pattern}` : importer;
  return file(entry.path, [count(entry.lines, "line"), tokens([entry]), why].filter(Boolean).join(", "), true);
}

function file(path: string, description: string, exists: boolean): Row {
  const uri = vscode.Uri.file(path);
  const name = vscode.workspace.asRelativePath(uri);
  return {
    label: name,
    description,
    tooltip: `${name}\n${description}`,
    resourceUri: uri,
    command: exists ? { title: "Open", command: "vscode.open", arguments: [uri] } : undefined,
  };
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

function tokens(files: Loaded[]): string {
  const sum = files.reduce((sum, it) => sum + it.tokens, 0);
  return sum < 1000 ? `~${count(sum, "token")}` : `~${(sum / 1000).toFixed(1)}k tokens`;
}

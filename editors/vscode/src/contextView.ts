import { basename } from "node:path";
import * as vscode from "vscode";
import { changeRows, sectionRows, worstRows } from "./costRows";
import { count, FEW, file, group, plain, type Row, shortName, tokens } from "./rows";
import type { Absent, Context, Loaded, Offered, Server } from "./server";

/** The worst case and the changes each take a model of the whole project, so they wait for a pause in typing. */
const QUIET_MS = 500;

/** The status bar item and the tree: which instructions apply to the active file. */
export class ContextView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly status = vscode.window.createStatusBarItem("claudeMdLsp.status", vscode.StatusBarAlignment.Right);
  private readonly tree = vscode.window.createTreeView("claudeMdLsp.context", { treeDataProvider: this });
  private readonly disposables: vscode.Disposable[];
  private rows: Row[] = [];
  /** The groups that the user has opened or closed, by id. VS Code forgets one that leaves the tree. */
  private readonly chosen = new Map<string | undefined, vscode.TreeItemCollapsibleState>();
  private asked = 0;
  private projectRows: Row[] = [];
  private projectTimer: NodeJS.Timeout | undefined;
  /** One question about the whole project at a time. */
  private projectUpdate = Promise.resolve();

  constructor(private readonly server: Server) {
    this.status.name = "Claude Instructions";
    this.status.command = "claudeMdLsp.showContext";
    const update = () => void this.update();
    const subscriptions = [
      server.onDidChange(update),
      vscode.window.onDidChangeActiveTextEditor(update),
      this.tree.onDidChangeVisibility(update),
      this.tree.onDidExpandElement((it) => this.chosen.set(it.element.id, vscode.TreeItemCollapsibleState.Expanded)),
      this.tree.onDidCollapseElement((it) => this.chosen.set(it.element.id, vscode.TreeItemCollapsibleState.Collapsed)),
    ];
    this.disposables = [this.status, this.tree, this.changed, ...subscriptions];
  }

  getTreeItem(row: Row): Row {
    return { ...row, collapsibleState: this.chosen.get(row.id) ?? row.collapsibleState };
  }

  getChildren(row?: Row): Row[] {
    return row ? (row.children ?? []) : [...this.rows, ...this.projectRows];
  }

  dispose(): void {
    clearTimeout(this.projectTimer);
    this.disposables.forEach((it) => it.dispose());
  }

  private async update(): Promise<void> {
    const file = vscode.window.activeTextEditor?.document.uri;
    const asked = ++this.asked;
    clearTimeout(this.projectTimer);
    const context = file?.scheme === "file" ? await this.server.context(file).catch(() => undefined) : undefined;
    if (asked !== this.asked) {
      return;
    }
    this.rows = context ? rows(context) : [];
    if (context && file && this.tree.visible) {
      const enqueue = () =>
        (this.projectUpdate = this.projectUpdate.then(() => this.updateProject(file, context, asked)));
      this.projectTimer = setTimeout(() => void enqueue(), QUIET_MS);
    } else {
      this.projectRows = [];
    }
    this.tree.description = context && file && basename(file.fsPath);
    this.changed.fire();
    if (context) {
      const all = [...context.launch, ...context.on_read];
      const offers = [...context.offered, ...context.offered_on_read];
      const parts = [count(all.length, "instruction file"), ...kinds(offers), tokens([...all, ...offers])];
      this.status.text = `$(book) ${parts.join(", ")}${context.cwd === context.root ? "" : startsIn(context)}`;
      this.status.tooltip = `What Claude Code loads for this file${startsIn(context)}`;
      this.status.show();
    } else {
      this.status.hide();
    }
  }

  /** A row is left out where its question fails: outside git, or before the first commit. */
  private async updateProject(file: vscode.Uri, context: Context, asked: number): Promise<void> {
    if (asked !== this.asked) {
      return;
    }
    const [worst, changes] = await Promise.all([
      this.server.worstCase(file).catch(() => undefined),
      this.server.changes(file).catch(() => undefined),
    ]);
    if (asked === this.asked) {
      this.projectRows = [...worstRows(context.root, worst), ...changeRows(context.root, changes)];
      this.changed.fire();
    }
  }
}

function startsIn(context: Context): string {
  return `, when started in ${basename(context.cwd)}/`;
}

function rows(context: Context): Row[] {
  const { root } = context;
  const total = (files: Loaded[]) => (files.length ? `${count(files.length, "file")}, ${tokens(files)}` : "nothing");
  const listing = (label: string, offers: Offered[]): Row[] => {
    const lost = offers.filter((it) => it.over_budget).length;
    const parts = [...kinds(offers), tokens(offers), lost && `${count(lost, "description")} over the budget`];
    const description = parts.filter(Boolean).join(", ");
    return offers.length
      ? [
          group(
            label,
            description,
            offers.map((it) => offered(root, it)),
            offers.length <= FEW,
          ),
        ]
      : [];
  };
  const others = (label: string, files: Absent[]) =>
    group(
      label,
      files.length ? count(files.length, "file") : "nothing",
      files.map((it) => file(root, it.path, plain(it.message))),
      files.length <= FEW,
    );
  return [
    {
      ...group(
        "At launch",
        total(context.launch) + startsIn(context),
        context.launch.map((it) => loaded(root, it)),
      ),
      tooltip: context.cwd,
    },
    group(
      "For this file",
      total(context.on_read),
      context.on_read.map((it) => loaded(root, it)),
    ),
    ...listing("Offered at launch", context.offered),
    ...listing("Offered for this file", context.offered_on_read),
    others("Not loaded", context.not_loaded),
    ...(context.not_offered.length ? [others("Not offered", context.not_offered)] : []),
    ...sectionRows(root, context.sections),
  ];
}

function loaded(root: string, entry: Loaded): Row {
  const importer = entry.imported_by && `imported by ${shortName(root, entry.imported_by)}`;
  const why = entry.pattern ? `matches ${entry.pattern}` : importer;
  return file(root, entry.path, [count(entry.lines, "line"), tokens([entry]), why].filter(Boolean).join(", "));
}

function offered(root: string, entry: Offered): Row {
  const cut = entry.over_budget ? "name only: over the budget" : "name only";
  const description = [entry.kind, tokens([entry]), entry.description === null && cut].filter(Boolean).join(", ");
  return {
    ...file(root, entry.path, description),
    label: entry.kind === "subagent" ? entry.name : `/${entry.name}`,
    tooltip: [shortName(root, entry.path), entry.description ?? cut].join("\n"),
  };
}

/** `2 skills`, `1 subagent`. */
function kinds(offers: Offered[]): string[] {
  return ["skill", "command", "subagent"].flatMap((kind) => {
    const number = offers.filter((it) => it.kind === kind).length;
    return number ? [count(number, kind)] : [];
  });
}

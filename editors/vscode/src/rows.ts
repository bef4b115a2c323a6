import { isAbsolute, relative } from "node:path";
import * as vscode from "vscode";

export type Row = vscode.TreeItem & { children?: Row[] };

/** A longer group starts collapsed. */
export const FEW = 5;

export function group(label: string, description: string, children: Row[], isOpen = true): Row {
  const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  return { label, description, children, collapsibleState: children.length ? (isOpen ? Expanded : Collapsed) : None };
}

/** A file above the opened folder is `../CLAUDE.md`, where that is the shorter name. */
export function shortName(path: string): string {
  const name = vscode.workspace.asRelativePath(path);
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  if (!folder || !isAbsolute(name)) return name;
  const fromFolder = relative(folder, path);
  return fromFolder.length < name.length ? fromFolder : name;
}

/** `line` starts at 1. */
export function file(path: string, description: string, exists: boolean, line?: number): Row {
  const uri = vscode.Uri.file(path);
  const name = shortName(path);
  const options = line ? [{ selection: new vscode.Range(line - 1, 0, line - 1, 0) }] : [];
  return {
    label: name,
    description,
    tooltip: `${name}\n${description}`,
    resourceUri: uri,
    command: exists ? { title: "Open", command: "vscode.open", arguments: [uri, ...options] } : undefined,
  };
}

/** The server puts names into Markdown's code spans. */
export function plain(message: string): string {
  return message.replaceAll("`", "");
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

export function tokens(files: { tokens: number }[]): string {
  const sum = files.reduce((sum, it) => sum + it.tokens, 0);
  return sum < 1000 ? `~${count(sum, "token")}` : `~${(sum / 1000).toFixed(1)}k tokens`;
}

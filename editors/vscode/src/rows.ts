import { realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, relative, sep } from "node:path";
import * as vscode from "vscode";

export type Row = vscode.TreeItem & { children?: Row[] };

/** A longer group starts collapsed. */
export const FEW = 5;

/** By its id, VS Code knows it again when other groups come and go. */
export function group(label: string, description: string, children: Row[], isOpen = true): Row {
  const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  if (!children.length) {
    return { label, description, collapsibleState: None };
  }
  return { id: label, label, description, children, collapsibleState: isOpen ? Expanded : Collapsed };
}

/** From the project's root, as the server's messages name a file, or else from the home folder. */
export function shortName(root: string, path: string): string {
  const inHome = below(homedir(), path);
  const name = below(root, path) ?? (inHome === undefined ? path : join("~", inHome));
  return name.replaceAll(sep, "/");
}

/** `line` starts at 1. */
export function file(root: string, path: string, description: string, line?: number): Row {
  const uri = vscode.Uri.file(asOpened(path));
  const name = shortName(root, path);
  const options = line ? [{ selection: new vscode.Range(line - 1, 0, line - 1, 0) }] : [];
  return {
    label: name,
    description,
    tooltip: `${name}\n${description}`,
    resourceUri: uri,
    command: isFile(path) ? { title: "Open", command: "vscode.open", arguments: [uri, ...options] } : undefined,
  };
}

/** The server gives real paths, and a folder may have been opened through a link. */
function asOpened(path: string): string {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const name = below(unlessFailing(() => realpathSync.native(uri.fsPath)) ?? uri.fsPath, path);
    if (name !== undefined) {
      return join(uri.fsPath, name);
    }
  }
  return path;
}

function isFile(path: string): boolean {
  return unlessFailing(() => statSync(path).isFile()) ?? false;
}

function unlessFailing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function below(folder: string, path: string): string | undefined {
  const name = relative(folder, path);
  return isAbsolute(name) || name.split(sep)[0] === ".." ? undefined : name;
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

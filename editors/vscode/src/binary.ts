import { execFile } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join } from "node:path";
import * as vscode from "vscode";

const NAME = process.platform === "win32" ? "claude-md-lsp.exe" : "claude-md-lsp";
const VERSION_TIMEOUT_MS = 5000;

/** The server to start. If there is none, the user has been told why. */
export async function findBinary(extension: vscode.ExtensionContext): Promise<string | undefined> {
  const setting = vscode.workspace.getConfiguration("claudeMdLsp").get<string>("serverPath")?.trim();
  if (!setting) {
    const found = locate(extension.asAbsolutePath(`dist/${NAME}`)) ?? locate(NAME);
    if (!found) {
      void report("claude-md-lsp was not found. Install it on PATH, or set claudeMdLsp.serverPath to it.");
    }
    return found;
  }
  const name = setting.replace(/^~(?=$|[/\\])/, homedir);
  const found = locate(name);
  const problem = found ? await whyUnusable(found) : whyNotFound(name);
  if (problem) {
    void report(`claudeMdLsp.serverPath: ${name} ${problem}. Correct it, or clear it to use the built-in server.`);
    return undefined;
  }
  return found;
}

/** Never relative to the workspace, which must not be able to supply a program. */
function locate(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return (isAbsolute(name) ? [name] : folders.map((folder) => join(folder, name))).find(existsSync);
}

function whyNotFound(name: string): string {
  if (isAbsolute(name)) {
    return "does not exist";
  }
  return basename(name) === name ? "is not on PATH" : "is a relative path, and must be absolute or start with ~/";
}

/** A wrapper script may be slow or drop its arguments, so silence counts for nothing. */
async function whyUnusable(path: string): Promise<string | undefined> {
  if (statSync(path).isDirectory()) {
    return "is a folder, not the program";
  }
  try {
    const said = await version(path);
    return said.trim() && !said.includes("claude-md-lsp") ? "is another program than claude-md-lsp" : undefined;
  } catch (error) {
    return `cannot be run (${(error as NodeJS.ErrnoException).code})`;
  }
}

function version(path: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(path, ["--version"], { timeout: VERSION_TIMEOUT_MS }, (_, output) => resolve(output));
    child.prependOnceListener("error", reject);
    child.stdin?.end();
  });
}

async function report(message: string): Promise<void> {
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "claudeMdLsp.serverPath");
  }
}

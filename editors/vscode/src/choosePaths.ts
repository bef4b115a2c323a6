import * as vscode from "vscode";
import type { PathsQuestion, Server } from "./server";

/** The command behind the code actions that ask for patterns. It shows how many files match, as they are typed. */
export async function choosePaths(server: Server, question: PathsQuestion): Promise<void> {
  const typed = await vscode.window.showInputBox({
    title: question.title,
    prompt: "Patterns, with commas between them",
    placeHolder: "src/api/**, *.sql",
    ignoreFocusOut: true,
    validateInput: (text) => preview(server, question, text),
  });
  if (!typed?.trim()) {
    return;
  }
  const answer = await server.editForPaths(question, typed);
  if ("refusal" in answer) {
    await vscode.window.showErrorMessage(inert(answer.refusal));
  } else if (await vscode.workspace.applyEdit(answer.edit, { isRefactoring: true })) {
    answer.notes.forEach((note) => void vscode.window.showInformationMessage(inert(note)));
  }
}

async function preview(
  server: Server,
  question: PathsQuestion,
  typed: string,
): Promise<vscode.InputBoxValidationMessage | undefined> {
  if (!typed.trim()) {
    return undefined;
  }
  const answer = await server.previewPaths(question, typed);
  return "refusal" in answer
    ? { message: inert(answer.refusal), severity: vscode.InputBoxValidationSeverity.Error }
    : { message: answer.message, severity: vscode.InputBoxValidationSeverity.Info };
}

/** VS Code makes a link of `[text](command:...)` in a message, even inside backticks. */
function inert(message: string): string {
  return message.replaceAll("](", "] (");
}

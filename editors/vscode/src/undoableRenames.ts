import * as vscode from "vscode";
import {
  type Middleware,
  RenameFile,
  type RenameFilesParams,
  TextDocumentEdit,
  type WorkspaceEdit,
} from "vscode-languageclient/node";

/**
 * VS Code keeps what can be undone by a file's name, so a file that is edited and then moved has nothing to undo.
 * In a rename, such a file is therefore edited last, under its new name.
 */
export function undoableRenames(): Middleware {
  // VS Code asks what to rewrite for these too, and the answer would repeat the edits that are still to come.
  let ownMoves: RenameFile[] = [];
  const isOwn = (move: { oldUri: string; newUri: string }) =>
    ownMoves.some((own) => normal(own.oldUri) === normal(move.oldUri) && normal(own.newUri) === normal(move.newUri));
  return {
    sendRequest: async (type, params, token, next) => {
      const method = typeof type === "string" ? type : type.method;
      if (method === "workspace/willRenameFiles" && (params as RenameFilesParams).files.every(isOwn)) {
        ownMoves = ownMoves.slice((params as RenameFilesParams).files.length);
        return null as never;
      }
      const answer = await next(type, params, token);
      if (method === "textDocument/rename") {
        ownMoves = editMovedFilesLast(answer as WorkspaceEdit | null);
      }
      return answer;
    },
  };
}

/** Returns the moves, if any edit now comes after them. */
function editMovedFilesLast(edit: WorkspaceEdit | null): RenameFile[] {
  if (!edit?.documentChanges) {
    return [];
  }
  const moves = edit.documentChanges.filter((it) => RenameFile.is(it));
  const first: typeof edit.documentChanges = [];
  const last: TextDocumentEdit[] = [];
  for (const change of edit.documentChanges) {
    const uri = TextDocumentEdit.is(change) && newPlace(change.textDocument.uri, moves);
    if (uri) {
      last.push({ textDocument: { uri, version: null }, edits: change.edits });
    } else {
      first.push(change);
    }
  }
  edit.documentChanges = [...first, ...last];
  return last.length ? moves : [];
}

function newPlace(uri: string, moves: RenameFile[]): string | undefined {
  const move = moves.find((it) => `${normal(uri)}/`.startsWith(`${normal(it.oldUri)}/`));
  return move && normal(move.newUri) + normal(uri).slice(normal(move.oldUri).length);
}

/** The server escapes a URI in its own way. */
function normal(uri: string): string {
  return vscode.Uri.parse(uri).toString();
}

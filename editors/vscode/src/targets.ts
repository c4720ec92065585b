/** What a command acts on, wherever it was started from. */

import * as vscode from "vscode";
import { LANGUAGES } from "./languages";
import type { Note, Target } from "./protocol";

type TestMessageContext = { test?: vscode.TestItem };
export type Origin = Target | vscode.Uri | vscode.TestItem | TestMessageContext | Note;

export async function targetOf(origin?: Origin): Promise<Target | undefined> {
  if (origin instanceof vscode.Uri) return { uri: origin.toString() };
  // A button in the Memory view's title is given the row that is selected there.
  if (origin && "layer" in origin) return targetOf();
  if (origin && "uri" in origin) {
    // The server's own lenses and code actions carry a whole target.
    if (typeof origin.uri === "string") return origin as Target;
    const { uri, range } = origin as vscode.TestItem;
    if (uri) return { uri: uri.toString(), position: range && plain(range.start) };
  } else if (origin?.test) {
    return targetOf(origin.test);
  }
  return atCursor() ?? (await projectTarget());
}

export async function projectTarget(): Promise<Target | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) {
    void vscode.window.showInformationMessage("Open a project or one of its files first.");
    return undefined;
  }
  const open = vscode.window.activeTextEditor?.document.uri;
  const folder =
    (open && vscode.workspace.getWorkspaceFolder(open)) ??
    (folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick());
  return folder && { uri: folder.uri.toString() };
}

function atCursor(): Target | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file" || !LANGUAGES.includes(editor.document.languageId)) {
    return undefined;
  }
  const { active, start, end, isEmpty } = editor.selection;
  return {
    uri: editor.document.uri.toString(),
    position: plain(active),
    range: isEmpty ? undefined : { start: plain(start), end: plain(end) },
  };
}

function plain({ line, character }: vscode.Position) {
  return { line, character };
}

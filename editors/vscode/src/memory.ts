/** The Memory view: the notes by kind, or the matches of a search. */

import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { Note } from "./protocol";

const KINDS = [
  { kind: "rejected_solution", label: "Rejected solutions", icon: "circle-slash" },
  { kind: "pitfall", label: "Pitfalls", icon: "warning" },
  { kind: "constraint", label: "Constraints", icon: "law" },
  { kind: "case", label: "Cases", icon: "pass" },
];

type Group = { label: string; notes: Note[] };

export class MemoryView implements vscode.TreeDataProvider<Group | Note>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("regreen.memory", {
    treeDataProvider: this,
  });
  private client?: LanguageClient;
  private query = "";

  connect(client?: LanguageClient): void {
    this.client = client;
    this.refresh();
  }

  refresh(): void {
    this.changed.fire(undefined);
  }

  async search(): Promise<void> {
    const prompt = "Search notes by words, a name or an error message";
    const query = await vscode.window.showInputBox({ prompt, value: this.query });
    if (query === undefined) return;
    this.filter(query.trim());
    await vscode.commands.executeCommand("regreen.memory.focus");
  }

  filter(query: string): void {
    this.query = query;
    this.view.description = query;
    void vscode.commands.executeCommand("setContext", "regreen.searching", Boolean(query));
    this.refresh();
  }

  async getChildren(parent?: Group | Note): Promise<(Group | Note)[]> {
    if (parent) return "notes" in parent ? parent.notes : [];
    if (!this.client) return [];
    const query = this.query || undefined;
    const { notes } = await this.client.sendRequest<{ notes: Note[] }>("regreen/notes", { query });
    if (query) return notes;
    return KINDS.map(({ kind, label }) => ({
      label,
      notes: notes.filter((note) => note.kind === kind),
    })).filter((group) => group.notes.length > 0);
  }

  getTreeItem(element: Group | Note): vscode.TreeItem {
    if ("notes" in element) {
      return {
        id: element.label,
        label: element.label,
        description: String(element.notes.length),
        collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
      };
    }
    const { title, kind, layer, anchor, stale, verified, uri } = element;
    const mark = verified === false ? "marked wrong" : verified && "verified";
    const icon = KINDS.find((known) => known.kind === kind)?.icon ?? "note";
    const facts = [layer, mark, stale && "stale: its code has changed"];
    return {
      label: title.replaceAll("`", ""),
      description: [mark, stale && "stale", anchor.split("::").at(-1)].filter(Boolean).join(" · "),
      tooltip: [title, anchor, facts.filter(Boolean).join(" · ")].filter(Boolean).join("\n"),
      iconPath: new vscode.ThemeIcon(verified === false ? "thumbsdown" : icon),
      contextValue: "note",
      command: { title: "Open", command: "vscode.open", arguments: [vscode.Uri.parse(uri)] },
    };
  }

  dispose(): void {
    this.view.dispose();
  }
}

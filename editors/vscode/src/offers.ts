/**
 * Lenses and code actions that work for as long as they show.
 *
 * VS Code drops their arguments once newer ones have come, though the old ones may still be on the
 * screen or in an open menu. So each gets a command of its own, which needs no arguments.
 */

import * as vscode from "vscode";

/** How many of a document's earlier offers still work. */
const KEPT = 2000;

type Offer = vscode.CodeLens | vscode.CodeAction | vscode.Command;
type Registered = { id: string; handle: vscode.Disposable };

export class Offers implements vscode.Disposable {
  /** By the call that each makes, the one offered longest ago first. */
  private readonly documents = new Map<vscode.TextDocument, Map<string, Registered>>();
  private readonly closing = vscode.workspace.onDidCloseTextDocument((each) => this.close(each));
  private count = 0;

  constructor(private readonly kind: string) {}

  bind<T extends Offer>(document: vscode.TextDocument, offers?: T[] | null): T[] | undefined {
    if (!offers || document.isClosed) return undefined;
    const known = this.documents.get(document) ?? new Map<string, Registered>();
    this.documents.set(document, known);
    for (const offer of offers) {
      if (typeof offer.command !== "object") continue;
      const { title, command, arguments: given = [] } = offer.command;
      const call = JSON.stringify([command, given]);
      const own = known.get(call) ?? this.register(command, given);
      known.delete(call);
      known.set(call, own);
      offer.command = { title, command: own.id };
    }
    trim(known, offers.length + KEPT);
    return offers;
  }

  dispose(): void {
    this.closing.dispose();
    for (const document of this.documents.keys()) this.close(document);
  }

  private register(command: string, given: unknown[]): Registered {
    // The underscore keeps it out of the list of keyboard shortcuts.
    const id = `_regreen.${this.kind}.${++this.count}`;
    const run = () => vscode.commands.executeCommand(command, ...given);
    return { id, handle: vscode.commands.registerCommand(id, run) };
  }

  private close(document: vscode.TextDocument): void {
    trim(this.documents.get(document) ?? new Map(), 0);
    this.documents.delete(document);
  }
}

function trim(known: Map<string, Registered>, size: number): void {
  for (const [call, { handle }] of known) {
    if (known.size <= size) return;
    handle.dispose();
    known.delete(call);
  }
}

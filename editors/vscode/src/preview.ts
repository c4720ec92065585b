/** A proposed fix or test update, or both sides at once, with Accept and Reject. */

import * as vscode from "vscode";
import { firstChangedLine } from "./diff";
import { type Click, Page } from "./page";
import { headingOf, proposalPage, sidesOf } from "./proposal";
import type { ChangedFile, Proposal, ProposalClosed, Side } from "./protocol";

const SCHEME = "regreen-fix";

export class Preview implements vscode.Disposable {
  private readonly page: Page;
  private readonly texts: vscode.Disposable;
  /** It outlives its tab, so that a closed preview can be opened again. */
  proposal?: Proposal;
  private inViewAtAccept: string[] = [];
  private isBusy = false;

  constructor(media: vscode.Uri) {
    this.page = new Page(media, "regreen.fix", (click) => this.act(click));
    this.texts = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ path, authority, query }) => {
        const file = this.side(query.split("-")[0])?.files.find(
          (changed) => `/${changed.path}` === path,
        );
        return (authority === "before" ? file?.before : file?.after) ?? "";
      },
    });
  }

  show(proposal: Proposal): void {
    this.hold(proposal);
    this.page.show(headingOf(proposal), proposalPage(proposal));
  }

  /** The id of the only side, or of the one that the user picks. */
  async pickSide(verb: string): Promise<string | undefined> {
    const sides = this.proposal ? sidesOf(this.proposal) : [];
    if (sides.length < 2) return sides[0]?.id;
    const items = sides.map(({ id, action, title }) => ({ id, label: action, detail: title }));
    return (await vscode.window.showQuickPick(items, { title: `${verb} which side?` }))?.id;
  }

  /** Call this as the user accepts. Verifying again may take long enough for them to move on. */
  accepting(): void {
    this.inViewAtAccept = vscode.window.visibleTextEditors.map(stateOf);
  }

  async closed({ id, outcome }: ProposalClosed): Promise<void> {
    const files = this.side(id)?.files;
    if (!files) return;
    // The active editor is no guide: it changes a moment after a click in the preview.
    const active = vscode.window.activeTextEditor;
    const movedOn = active && !this.inViewAtAccept.includes(stateOf(active));
    const follow = outcome === "accepted" && !movedOn;
    const file = follow && !files.some(isActive) && files[0];
    this.close();
    // Undo works on the editor that has the focus.
    if (file) await this.page.showCode(vscode.Uri.parse(file.uri), firstChangedLine(file));
  }

  close(): void {
    this.hold(undefined);
    this.page.dispose();
  }

  dispose(): void {
    this.page.dispose();
    this.texts.dispose();
  }

  private side(id?: string): Side | undefined {
    return this.proposal && sidesOf(this.proposal).find((side) => side.id === id);
  }

  private hold(proposal?: Proposal): void {
    this.proposal = proposal;
    void vscode.commands.executeCommand("setContext", "regreen.proposal", Boolean(proposal));
    const diffs = vscode.window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => input instanceof vscode.TabInputTextDiff && isOurs(input));
    void vscode.window.tabGroups.close(diffs, true);
  }

  private async act({ action, id: named, file, reason }: Click): Promise<void> {
    const side = this.side(named);
    if (!side) return;
    const { id, files } = side;
    const changed = files[Number(file)];
    if (action === "compare" && changed) return compare(id, changed);
    // The second click of a double click comes before the buttons are disabled.
    if (this.isBusy) return;
    this.setBusy(true);
    try {
      if (action === "accept") await vscode.commands.executeCommand("regreen.accept", { id });
      else await vscode.commands.executeCommand("regreen.reject", { id, reason });
    } finally {
      this.setBusy(false);
    }
  }

  private setBusy(isBusy: boolean): void {
    this.isBusy = isBusy;
    this.page.setBusy(isBusy);
  }
}

function isOurs({ modified }: vscode.TabInputTextDiff): boolean {
  return modified.scheme === SCHEME;
}

function stateOf({ document }: vscode.TextEditor): string {
  return `${document.uri} ${document.version}`;
}

function isActive({ uri }: ChangedFile): boolean {
  const active = vscode.window.activeTextEditor?.document.uri;
  return active?.toString() === vscode.Uri.parse(uri).toString();
}

async function compare(id: string, { path }: ChangedFile): Promise<void> {
  // VS Code caches a text by its URI, and each server counts its ids from the start.
  const query = `${id}-${Date.now()}`;
  const side = (authority: string) =>
    vscode.Uri.from({ scheme: SCHEME, authority, path: `/${path}`, query });
  const title = `${path} (proposed fix)`;
  const options = { viewColumn: vscode.ViewColumn.One };
  await vscode.commands.executeCommand(
    "vscode.diff",
    side("before"),
    side("after"),
    title,
    options,
  );
}

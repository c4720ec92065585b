/** A proposed fix: its evidence, its diff, and Accept and Reject. */

import * as vscode from "vscode";
import { fileSection, firstChangedLine } from "./diff";
import { type Click, Page, withCode } from "./page";
import type { ChangedFile, Proposal, ProposalClosed } from "./protocol";

const SCHEME = "regreen-fix";
const LABELS = {
  fixed: "Verified fix",
  partial: "Partial fix",
  doubtful: "Doubtful fix",
  unverified: "Unverified change",
};

export class Preview implements vscode.Disposable {
  private readonly page: Page;
  private readonly texts: vscode.Disposable;
  /** It outlives its tab, so that a closed preview can be opened again. */
  proposal?: Proposal;
  private inViewAtAccept: string[] = [];

  constructor(media: vscode.Uri) {
    this.page = new Page(media, "regreen.fix", (click) => this.act(click));
    this.texts = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ path, authority }) => {
        const file = this.proposal?.files.find((changed) => `/${changed.path}` === path);
        return (authority === "before" ? file?.before : file?.after) ?? "";
      },
    });
  }

  show(proposal: Proposal): void {
    this.hold(proposal);
    this.page.show(LABELS[proposal.status], body(proposal));
  }

  /** Call this as the user accepts. Verifying again may take long enough for them to move on. */
  accepting(): void {
    this.inViewAtAccept = vscode.window.visibleTextEditors.map(stateOf);
  }

  async closed({ id, outcome }: ProposalClosed): Promise<void> {
    if (id !== this.proposal?.id) return;
    const { files } = this.proposal;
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

  private hold(proposal?: Proposal): void {
    this.proposal = proposal;
    void vscode.commands.executeCommand("setContext", "regreen.proposal", Boolean(proposal));
    const diffs = vscode.window.tabGroups.all
      .flatMap((group) => group.tabs)
      .filter(({ input }) => input instanceof vscode.TabInputTextDiff && isOurs(input));
    void vscode.window.tabGroups.close(diffs, true);
  }

  private async act({ action, file, reason }: Click): Promise<void> {
    if (!this.proposal) return;
    const { id, files } = this.proposal;
    const changed = files[Number(file)];
    if (action === "compare" && changed) return compare(id, changed);
    this.page.setBusy(true);
    try {
      if (action === "accept") await vscode.commands.executeCommand("regreen.accept", { id });
      else await vscode.commands.executeCommand("regreen.reject", { id, reason });
    } finally {
      this.page.setBusy(false);
    }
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

function body({ status, title, doubt, evidence, files }: Proposal): string {
  const accept = doubt
    ? '<button data-action="accept" class="secondary">Accept Anyway</button>'
    : '<button data-action="accept">Accept</button>';
  return `<header class="${doubt ? "doubtful" : status}">
      <p class="verdict">${LABELS[status]}</p>
      ${doubt ? `<p class="doubt">${withCode(doubt)}</p>` : ""}
      <p class="evidence">${withCode(evidence)}</p>
      <p class="summary">${withCode(title)}</p>
    </header>
    ${files.map((file, index) => fileSection(file, compareButton(index))).join("")}
    <footer>
      <div id="choice">${accept} <button id="reject" class="secondary">Reject…</button></div>
      <form hidden>
        <input name="reason" aria-label="Reason" placeholder="Why is it wrong? (optional)">
        <button>Reject</button> <button type="reset" class="secondary">Back</button>
      </form>
    </footer>`;
}

function compareButton(index: number): string {
  const attributes = `class="link" data-action="compare" data-file="${index}"`;
  return `<button ${attributes}>Open in Diff Editor</button>`;
}

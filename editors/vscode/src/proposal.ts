/** A proposal as HTML: why the tests are red, and each side with its evidence and its diff. */

import { diffSections, fileSection } from "./diff";
import { escapeHtml, withCode } from "./page";
import type { Proposal, Side } from "./protocol";

const LABELS = {
  fixed: "Verified fix",
  updated: "Verified test update",
  partial: "Partial fix",
  doubtful: "Doubtful fix",
  unverified: "Unverified change",
};

/** A side that the tests proved comes first. */
export function sidesOf(proposal: Proposal): Side[] {
  const unproved = ({ status }: Side) => Number(status !== "fixed" && status !== "updated");
  return [proposal, ...proposal.alternatives].sort((a, b) => unproved(a) - unproved(b));
}

export function headingOf(proposal: Proposal): string {
  return proposal.alternatives.length ? "Your choice" : verdictOf(proposal);
}

function verdictOf({ status, side }: Side): string {
  return side === "tests" ? LABELS[status].replace("fix", "test update") : LABELS[status];
}

export function proposalPage(proposal: Proposal): string {
  const { explanation, change, alternatives } = proposal;
  const isChoice = alternatives.length > 0;
  const hunks = change.diff
    ? `<details open><summary>${withCode(change.title)}</summary>${diffSections(change.diff)}</details>`
    : "";
  // The choice comes before the diffs, so that both sides are in view however long those are.
  const sides = sidesOf(proposal).map((side) => sideHtml(side, isChoice));
  const buttons = sidesOf(proposal).map((side) => acceptButton(side, side.action));
  return `${explanation ? `<p class="cause">${withCode(explanation)}</p>` : ""}${hunks}
    ${isChoice ? `<nav><span>Which is right?</span>${buttons.join("")}</nav>` : ""}
    ${sides.join("")}`;
}

function sideHtml(side: Side, isChoice: boolean): string {
  const { id, status, action, title, doubt, evidence, files } = side;
  const words = side.side === "tests" ? action : doubt ? "Accept Anyway" : "Accept";
  const verdict = isChoice ? escapeHtml(action) : verdictOf(side);
  return `<div class="side ${side.side}${isChoice ? " choice" : ""}" data-id="${escapeHtml(id)}">
    <header class="${doubt ? "doubtful" : status}">
      <p class="verdict">${verdict}</p>
      ${doubt ? `<p class="doubt">${withCode(doubt)}</p>` : ""}
      <p class="evidence">${withCode(evidence)}</p>
      <p class="summary">${withCode(title)}</p>
    </header>
    ${files.map((file, index) => fileSection(file, compareButton(index))).join("")}
    <footer>
      <div class="buttons">${isChoice ? "" : acceptButton(side, words)}
        <button class="reject secondary">Reject…</button></div>
      <form hidden>
        <input name="reason" aria-label="Reason" placeholder="Why is it wrong? (optional)">
        <button>Reject</button> <button type="reset" class="secondary">Back</button>
      </form>
    </footer></div>`;
}

function acceptButton({ id, doubt }: Side, words: string): string {
  const attributes = `data-action="accept" data-id="${escapeHtml(id)}"`;
  return `<button ${attributes}${doubt ? ' class="secondary"' : ""}>${escapeHtml(words)}</button>`;
}

function compareButton(index: number): string {
  const attributes = `class="link" data-action="compare" data-file="${index}"`;
  return `<button ${attributes}>Open in Diff Editor</button>`;
}

/** A patch that is on show while the search goes on, or the rest of a slow suite runs. */

import * as vscode from "vscode";
import { diffSections } from "./diff";
import { Page, withCode } from "./page";
import type { Provisional } from "./protocol";

const FIX = {
  title: "Provisional fix",
  next: "You can accept it once the remaining tests have passed.",
  footer: "",
};
const GUESS = {
  title: "Best guess so far",
  next: "Regreen is looking for a better one. Take this one to have it verified now.",
  footer: '<footer><button data-action="take">Take This Guess</button></footer>',
};

export class ProvisionalView implements vscode.Disposable {
  private readonly page: Page;
  private id?: string;

  constructor(media: vscode.Uri) {
    this.page = new Page(media, "regreen.provisional", () => {
      this.page.setBusy(true);
      void vscode.commands.executeCommand("regreen.takeGuess", {});
    });
  }

  show({ id, message, diff, canTake }: Provisional): void {
    const { title, next, footer } = canTake ? GUESS : FIX;
    this.id = id;
    this.page.show(
      title,
      `<header class="provisional">
        <p class="verdict">${title}, not verified yet</p>
        <p class="evidence">${withCode(message)}</p>
        <p class="summary">${next}</p>
      </header>
      ${diffSections(diff)}${footer}`,
    );
  }

  closed(id: string): void {
    if (id === this.id) this.dispose();
  }

  dispose(): void {
    this.id = undefined;
    this.page.dispose();
  }
}

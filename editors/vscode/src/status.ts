/** The status bar: the running work and the model with a menu, and a way to the next failure. */

import * as vscode from "vscode";
import type { Status } from "./protocol";

const STAGES: Record<string, string> = {
  test: "Running tests",
  cause: "Finding the cause",
  history: "Finding the cause",
  locate: "Locating",
  memory: "Recalling",
  search: "Searching",
  model: "Asking the model",
  update: "Updating the tests",
  verify: "Verifying",
  learn: "Learning",
};

const LEFT = vscode.StatusBarAlignment.Left;

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("menu", LEFT, -1);
  private readonly failures = vscode.window.createStatusBarItem("failures", LEFT, -1.001);
  private readonly changed = new vscode.EventEmitter<Status>();
  readonly onDidChange = this.changed.event;
  private status?: Status;

  constructor() {
    this.item.name = "Regreen";
    this.item.command = "regreen.menu";
    this.failures.name = "Regreen's Failing Tests";
    this.failures.command = "regreen.nextFailure";
    this.failures.tooltip = "Go to the next failure";
  }

  get message(): string {
    const { explanation = "", message = "" } = this.status ?? {};
    return explanation && explanation !== message ? `${explanation} — ${message}` : message;
  }

  show(status: Status): void {
    this.status = status;
    const { failing, stage, background, model } = status;
    // The tests on save change only the icon, so that the bar does not jump at each save.
    const words = stage && !background ? (STAGES[stage] ?? stage) : "Regreen";
    const state = `$(${stage ? "sync~spin" : "beaker"}) ${words}`;
    this.failures.text = `$(beaker-stop) ${failing} failing`;
    if (failing) this.failures.show();
    else this.failures.hide();
    const named = model !== "none" && model !== "auto";
    this.item.text = named ? `${state} · ${model}` : state;
    const failures = `${failing || "no"} failing test${failing === 1 ? "" : "s"} known`;
    this.item.tooltip = `Regreen: ${stage ? this.message : failures}\nModel: ${model}`;
    this.item.show();
    void vscode.commands.executeCommand("setContext", "regreen.busy", stage !== null);
    this.changed.fire(status);
  }

  showStopped(): void {
    this.status = undefined;
    this.failures.hide();
    this.item.text = "$(debug-disconnect) Regreen";
    this.item.tooltip = "Regreen: the server is not running";
    this.item.show();
    void vscode.commands.executeCommand("setContext", "regreen.busy", false);
  }

  /** Offers what makes sense now. */
  async menu(folder: () => Promise<object | undefined>): Promise<void> {
    const { status } = this;
    const choices = [
      { when: status?.stage, label: "$(stop-circle) Cancel", command: "regreen.cancel" },
      { when: status?.failing, label: "$(wrench) Fix the Failing Tests", on: "regreen.fix" },
      { when: status?.failing, label: "$(edit) Update Them to Match", on: "regreen.updateTests" },
      { when: status?.failing, label: "$(search) Diagnose Them", on: "regreen.diagnose" },
      { when: status, label: "$(run-all) Run All Tests", on: "regreen.runTests" },
      { when: status, label: "$(save) Toggle Tests on Save", command: "regreen.testOnSave" },
      { when: status, label: "$(book) Show Memory", command: "regreen.memory.focus" },
      { when: !status, label: "$(debug-start) Start the Server", command: "regreen.restart" },
      { when: true, label: "$(output) Show Log", command: "regreen.showLog" },
    ].filter(({ when }) => when);
    const choice = await vscode.window.showQuickPick(choices, { title: "Regreen" });
    if (choice?.command) await vscode.commands.executeCommand(choice.command);
    const target = choice?.on && (await folder());
    if (choice?.on && target) await vscode.commands.executeCommand(choice.on, target);
  }

  dispose(): void {
    this.item.dispose();
    this.failures.dispose();
  }
}

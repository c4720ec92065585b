/** The status bar item: failing tests, the stage of a running repair, and the model. */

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

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  private readonly changed = new vscode.EventEmitter<Status>();
  readonly onDidChange = this.changed.event;
  private status?: Status;

  constructor() {
    this.item.name = "Regreen";
    this.item.command = "regreen.menu";
  }

  get message(): string {
    const { explanation = "", message = "" } = this.status ?? {};
    return explanation && explanation !== message ? `${explanation} — ${message}` : message;
  }

  show(status: Status): void {
    this.status = status;
    const { failing, stage, model } = status;
    const count = failing ? `${failing} failing` : "Regreen";
    const state = stage
      ? `$(sync~spin) ${STAGES[stage] ?? stage}`
      : `$(${failing ? "beaker-stop" : "beaker"}) ${count}`;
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
  }
}

/** Wires the commands and the server's messages to what shows them. */

import * as vscode from "vscode";
import { Connection } from "./connection";
import { Installation } from "./installation";
import { Lending } from "./lending";
import { registerMcpServers } from "./mcp";
import { MemoryView } from "./memory";
import { Page } from "./page";
import { Preview } from "./preview";
import type { Note, Target } from "./protocol";
import { ProvisionalView } from "./provisional";
import { showReport } from "./report";
import { onSettingsChanged } from "./settings";
import { StatusItem } from "./status";
import { type Origin, projectTarget, targetOf } from "./targets";
import { unlinked, work } from "./work";

type Handler = (argument: never) => unknown;

let stopServer: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const media = vscode.Uri.joinPath(context.extensionUri, "media");
  const log = vscode.window.createOutputChannel("Regreen", { log: true });
  const lending = new Lending(context.globalState);
  const connection = new Connection(new Installation(context, log), lending, log);
  const status = new StatusItem();
  const preview = new Preview(media);
  const provisional = new ProvisionalView(media);
  const reports = new Page(media, "regreen.report", undefined, (uri, line) =>
    connection.lineNow(uri, line),
  );
  const memory = new MemoryView();

  connection.on("regreen/status", (now) => status.show(now));
  connection.on("regreen/proposal", (proposal) => preview.show(proposal));
  connection.on("regreen/proposalClosed", (closed) => preview.closed(closed));
  connection.on("regreen/provisional", (fix) => provisional.show(fix));
  connection.on("regreen/provisionalClosed", ({ id }) => provisional.closed(id));
  connection.on("regreen/report", (report) => showReport(reports, report));
  connection.on("regreen/notesChanged", () => memory.refresh());
  connection.on("regreen/noModel", async (target) => {
    if (!(await lending.offer())) return;
    await connection.settingsChanged();
    await work(connection, status, "regreen.fix", target);
  });

  const registered = new Set<string>();
  const register = (command: string, handler: Handler) => {
    if (registered.has(command)) return;
    registered.add(command);
    context.subscriptions.push(vscode.commands.registerCommand(command, handler));
  };
  for (const [name, handler] of Object.entries(commands(connection, status, preview, memory))) {
    register(`regreen.${name}`, handler);
  }
  register("regreen.showLog", () => log.show());
  register("regreen.useEditorModel", () => lending.pick());

  context.subscriptions.push(
    ...[log, connection, status, preview, provisional, reports, memory],
    connection.onDidChange((client) => {
      void vscode.commands.executeCommand("setContext", "regreen.running", Boolean(client));
      memory.connect(client);
      if (!client) {
        status.showStopped();
        preview.close();
        provisional.dispose();
      }
      // The rest of the server's commands come only from its own code actions.
      const offered = client?.initializeResult?.capabilities.executeCommandProvider?.commands;
      for (const command of offered ?? []) {
        register(command, (argument) => connection.execute(command, argument));
      }
    }),
    registerMcpServers(connection),
    vscode.workspace.onDidSaveTextDocument((document) => connection.saved(document)),
    onSettingsChanged(() => connection.settingsChanged()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("regreen.serverPath")) void connection.restart();
    }),
  );
  void vscode.commands.executeCommand("setContext", "regreen.active", true);
  stopServer = () => connection.stop();
  void connection.start();
}

export function deactivate(): Promise<void> | undefined {
  return stopServer?.();
}

function cursor(): Partial<Target> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return {};
  const { line, character } = editor.selection.active;
  return { uri: editor.document.uri.toString(), position: { line, character } };
}

function commands(
  connection: Connection,
  status: StatusItem,
  preview: Preview,
  memory: MemoryView,
): Record<string, Handler> {
  const onTarget = (command: string) => async (origin?: Origin) => {
    const target = await targetOf(origin);
    return target && work(connection, status, command, target);
  };
  const onProject = (command: string) => async () => {
    const target = await projectTarget();
    return target && work(connection, status, command, target);
  };
  const onProposal =
    (verb: string, act: (id: string, reason?: string) => unknown) =>
    async (given?: { id: string; reason?: string }) => {
      const id = given?.id ?? (await preview.pickSide(verb));
      return id && act(id, given?.reason);
    };
  const mark = (correct: boolean) => (note: Note) =>
    connection.execute("regreen.mark", { id: note.id, correct });
  return {
    fix: onTarget("regreen.fix"),
    updateTests: onTarget("regreen.updateTests"),
    diagnose: onTarget("regreen.diagnose"),
    recall: onTarget("regreen.recall"),
    remember: onTarget("regreen.remember"),
    runTests: onTarget("regreen.runTests"),
    check: onProject("regreen.check"),
    learnHistory: onProject("regreen.learnHistory"),
    nextFailure: (given?: Target) => connection.execute("regreen.nextFailure", given ?? cursor()),
    testOnSave: async (given?: Target) => {
      const target = await targetOf(given);
      return target && connection.execute("regreen.testOnSave", { uri: target.uri });
    },
    cancel: () => connection.execute("regreen.cancel", {}),
    showCommand: async ({ text }: { text: string }) => {
      await vscode.env.clipboard.writeText(text);
      void vscode.window.showInformationMessage(unlinked(`Copied: ${text}`));
    },
    preview: (given?: { id: string }) => {
      const id = given?.id ?? preview.proposal?.id;
      return id && connection.execute("regreen.preview", { id });
    },
    accept: onProposal("Accept", (id) => {
      preview.accepting();
      return work(connection, status, "regreen.accept", { id });
    }),
    reject: onProposal("Reject", async (id, given) => {
      const prompt = "Why is it wrong? (optional)";
      const reason = given ?? (await vscode.window.showInputBox({ prompt }));
      if (reason !== undefined) await connection.execute("regreen.reject", { id, reason });
    }),
    install: () => connection.install(),
    restart: () => connection.restart(),
    menu: () => status.menu(projectTarget),
    searchNotes: () => memory.search(),
    clearSearch: () => memory.filter(""),
    markRight: mark(true),
    markWrong: mark(false),
  };
}

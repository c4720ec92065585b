/** Finds the server, starts it, and says in one message why when it can't. */

import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  DidSaveTextDocumentNotification,
  type DynamicFeature,
  ErrorAction,
  ExecuteCommandRequest,
  LanguageClient,
  type LanguageClientOptions,
  MessageType,
  ShowMessageNotification,
  type ShowMessageParams,
  type StaticFeature,
} from "vscode-languageclient/node";
import { serveModel } from "./chat";
import type { Installation } from "./installation";
import { LANGUAGES } from "./languages";
import type { Lending } from "./lending";
import { Offers } from "./offers";
import { findProgram } from "./programs";
import type { Notifications, Reply } from "./protocol";
import { settingsFor } from "./settings";

class Client extends LanguageClient {
  /** The extension registers the server's commands itself, so they work before it has started. */
  override registerFeature(feature: StaticFeature | DynamicFeature<unknown>): void {
    const method = "registrationType" in feature && feature.registrationType.method;
    if (method !== ExecuteCommandRequest.method) super.registerFeature(feature);
  }

  /** The library would raise several notifications for one dead server. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Connection implements vscode.Disposable {
  /** The `regreen` that was last started. */
  program?: string;
  private client?: Promise<Client | undefined>;
  private readonly handlers = new Map<string, (params: never) => void>();
  private readonly lenses = new Offers("lens");
  private readonly actions = new Offers("action");
  private readonly changed = new vscode.EventEmitter<LanguageClient | undefined>();
  /** Fires with the client once a server runs, and with nothing once none does. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly installation: Installation,
    private readonly lending: Lending,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  on<M extends keyof Notifications>(method: M, handler: (params: Notifications[M]) => void): void {
    this.handlers.set(method, handler);
  }

  /** The client of a running server. If there can be none, the user has been told why. */
  start(): Promise<LanguageClient | undefined> {
    this.client ??= this.launch().then((client) => {
      if (!client) this.client = undefined;
      this.changed.fire(client);
      return client;
    });
    return this.client;
  }

  async stop(): Promise<void> {
    const stopping = this.client;
    const client = await stopping;
    if (this.client === stopping) this.client = undefined;
    await client?.dispose(10_000).catch((error) => this.log.warn(String(error)));
    this.changed.fire(undefined);
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  async install(): Promise<void> {
    // Windows can't replace a program that is running.
    await this.stop();
    if (await this.installation.install()) await this.start();
  }

  async execute(command: string, argument: object): Promise<Reply | undefined> {
    const client = await this.start();
    try {
      return await client?.sendRequest(ExecuteCommandRequest.type, {
        command,
        arguments: [argument],
      });
    } catch (error) {
      // A server that died has its own message.
      if (client?.isRunning() && this.client) throw error;
      return undefined;
    }
  }

  /** Where a line that the last report links to is now. Null if it was deleted. */
  async lineNow(uri: string, line: number): Promise<number | null> {
    const client = await this.client;
    return client ? client.sendRequest("regreen/line", { uri, line }) : line;
  }

  async settingsChanged(): Promise<void> {
    const client = await this.client;
    await client?.sendNotification(DidChangeConfigurationNotification.type, { settings: null });
  }

  /** The tests may read a file of any language, and the client tells only of the server's own. */
  async saved({ uri, languageId }: vscode.TextDocument): Promise<void> {
    if (uri.scheme !== "file" || LANGUAGES.includes(languageId)) return;
    const client = await this.client;
    const textDocument = { uri: uri.toString() };
    await client?.sendNotification(DidSaveTextDocumentNotification.type, { textDocument });
  }

  dispose(): void {
    this.lenses.dispose();
    this.actions.dispose();
  }

  private async launch(): Promise<Client | undefined> {
    const command = await this.findServer();
    this.program = command;
    if (!command) return undefined;
    let started = false;
    const options = this.options(() => started && this.lost("The Regreen server stopped."));
    const client = new Client("regreen", "Regreen", { command, args: ["lsp"] }, options);
    for (const [method, handler] of this.handlers) {
      client.onNotification(method, (params) => handler(params as never));
    }
    client.onRequest("regreen/input", async ({ prompt }: { prompt: string }) => {
      return (await vscode.window.showInputBox({ prompt, ignoreFocusOut: true })) ?? null;
    });
    serveModel(client, this.lending);
    try {
      await client.start();
      started = true;
      client.onNotification(ShowMessageNotification.type, showMessage);
      return client;
    } catch {
      void this.lost(`The Regreen server at ${command} did not start.`);
      return undefined;
    }
  }

  private options(onClosed: () => void): LanguageClientOptions {
    return {
      documentSelector: LANGUAGES.map((language) => ({ scheme: "file", language })),
      initializationOptions: { plugin: true, lendsModel: true },
      outputChannel: this.log,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          onClosed();
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
      middleware: {
        // The status bar item shows the same work.
        handleWorkDoneProgress: (token, value, next) => value.kind === "end" && next(token, value),
        provideCodeLenses: async (document, token, next) =>
          this.lenses.bind(document, await next(document, token)),
        provideCodeActions: async (document, range, context, token, next) =>
          this.actions.bind(document, await next(document, range, context, token)),
        workspace: {
          configuration: ({ items }) =>
            Promise.all(
              items.map(({ scopeUri }) =>
                settingsFor(scopeUri ? vscode.Uri.parse(scopeUri) : undefined),
              ),
            ),
        },
      },
    };
  }

  private async findServer(): Promise<string | undefined> {
    const named = vscode.workspace.getConfiguration("regreen").get("serverPath", "").trim();
    const found = named
      ? findProgram(named)
      : (findProgram("regreen") ?? (await this.installation.server()));
    if (!found) void (named ? offerSettings(named) : this.offerInstall());
    return found;
  }

  private async offerInstall(): Promise<void> {
    const message =
      "Regreen needs its server. It installs into this extension's storage, and downloads" +
      " the packages that it needs. Your project is not changed.";
    if (await vscode.window.showWarningMessage(message, "Install")) await this.install();
  }

  private async lost(message: string): Promise<void> {
    this.client = undefined;
    this.changed.fire(undefined);
    const choice = await vscode.window.showErrorMessage(message, "Restart", "Show Log");
    if (choice === "Restart") await this.start();
    else if (choice) this.log.show();
  }
}

function showMessage({ type, message }: ShowMessageParams): void {
  // Without a button, VS Code cuts a message to one line, and the remedy comes after that.
  const buttons = message.length > 50 ? ["Dismiss"] : [];
  if (type === MessageType.Error) void vscode.window.showErrorMessage(message, ...buttons);
  else if (type === MessageType.Warning) void vscode.window.showWarningMessage(message, ...buttons);
  else void vscode.window.showInformationMessage(message, ...buttons);
}

async function offerSettings(path: string): Promise<void> {
  const message = `There is no program at ${path}. Correct or clear the setting regreen.serverPath.`;
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "regreen.serverPath");
  }
}

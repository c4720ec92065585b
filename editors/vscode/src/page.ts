/** A tab beside the code that shows our own HTML, and never takes the keyboard from the user. */

import * as vscode from "vscode";

/** What media/page.js sends: a click on a link, or on a button with its form's fields. */
export interface Click {
  href?: string;
  action?: string;
  id?: string;
  file?: string;
  reason?: string;
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function withCode(text: string): string {
  return escapeHtml(text).replace(/`([^`]+)`/g, "<code>$1</code>");
}

/** A group that is there already, so that a window that is split is not split again. */
function besideTheUser(): vscode.ViewColumn {
  const other = vscode.window.tabGroups.all.findLast((group) => !group.isActive);
  return other?.viewColumn ?? vscode.ViewColumn.Beside;
}

export class Page implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;

  constructor(
    private readonly media: vscode.Uri,
    private readonly viewType: string,
    private readonly onAction: (click: Click) => void = () => {},
    /** Where a linked line is now, since the user may have typed above it. */
    private readonly lineNow = async (_uri: string, line: number): Promise<number | null> => line,
  ) {}

  show(title: string, body: string): void {
    this.panel ??= this.create();
    const { webview } = this.panel;
    const address = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.media, name));
    const own = webview.cspSource;
    this.panel.title = title;
    webview.html = `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy"
        content="default-src 'none'; style-src ${own}; script-src ${own}">
      <link rel="stylesheet" href="${address("page.css")}"></head>
      <body>${body}<script src="${address("page.js")}"></script></body></html>`;
    const column = this.panel.viewColumn;
    const coversTheUser = column && column === vscode.window.activeTextEditor?.viewColumn;
    this.panel.reveal(coversTheUser ? besideTheUser() : undefined, true);
  }

  /** Shows code in an editor that does not cover this page. */
  async showCode(uri: vscode.Uri, line?: number): Promise<void> {
    const shown = vscode.window.visibleTextEditors.filter((editor) => editor.viewColumn);
    const same = shown.find((editor) => editor.document.uri.toString() === uri.toString());
    const free = this.panel?.viewColumn === 1 ? vscode.ViewColumn.Beside : vscode.ViewColumn.One;
    await vscode.window.showTextDocument(uri, {
      viewColumn: (same ?? shown[0])?.viewColumn ?? free,
      selection: line === undefined ? undefined : new vscode.Range(line, 0, line, 0),
    });
  }

  setBusy(busy: boolean): void {
    void this.panel?.webview.postMessage({ busy });
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private async follow(link: vscode.Uri): Promise<void> {
    const uri = link.with({ fragment: "" });
    const then = Number(/^L(\d+)/.exec(link.fragment)?.[1]);
    const line = then ? await this.lineNow(uri.toString(), then) : undefined;
    await this.showCode(uri, line ? line - 1 : undefined);
    if (line === null) void vscode.window.showInformationMessage("That line is no longer there.");
  }

  private create(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      this.viewType,
      "Regreen",
      { viewColumn: besideTheUser(), preserveFocus: true },
      { enableScripts: true, enableFindWidget: true, localResourceRoots: [this.media] },
    );
    panel.webview.onDidReceiveMessage((click: Click) => {
      if (!click.href) return this.onAction(click);
      const uri = vscode.Uri.parse(click.href);
      this.follow(uri).catch(() => vscode.window.showErrorMessage(`Can't open ${uri.fsPath}.`));
    });
    panel.onDidDispose(() => {
      this.panel = undefined;
    });
    return panel;
  }
}

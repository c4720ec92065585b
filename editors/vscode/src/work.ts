/** Runs a command that may take long, with progress that the user can cancel. */

import * as vscode from "vscode";
import type { Connection } from "./connection";
import type { Reply } from "./protocol";
import type { StatusItem } from "./status";

export async function work(
  connection: Connection,
  status: StatusItem,
  command: string,
  argument: object,
): Promise<Reply | undefined> {
  const reply = connection.execute(command, argument);
  // Quick work, and work that only waits for the user's answer, shows no progress.
  const busy = new Promise<boolean>((resolve) => {
    const listener = status.onDidChange((now) => now.stage && !now.background && resolve(true));
    const end = () => {
      listener.dispose();
      resolve(false);
    };
    reply.then(end, end);
  });
  if (!(await busy)) return reply;
  const location = vscode.ProgressLocation.Notification;
  return vscode.window.withProgress(
    { location, title: "Regreen", cancellable: true },
    (progress, token) => {
      token.onCancellationRequested(() => connection.execute("regreen.cancel", {}));
      const show = () => progress.report({ message: unlinked(status.message) });
      show();
      const listener = status.onDidChange(show);
      return reply.finally(() => listener.dispose());
    },
  );
}

/** A notification makes a link, even to a command, of `[text](target)` in a test's name. */
export function unlinked(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** The server's own messages, as docs/protocol.md describes them. */

import type { Position, Range } from "vscode-languageclient/node";

export interface Target {
  uri: string;
  position?: Position;
  range?: Range;
}

export interface Reply {
  status: string;
  message: string;
}

export interface ChangedFile {
  uri: string;
  path: string;
  /** Null for a new file. */
  before: string | null;
  after: string;
}

export interface Side {
  id: string;
  status: "fixed" | "updated" | "partial" | "doubtful" | "unverified";
  side: "source" | "tests";
  action: string;
  title: string;
  doubt: string;
  evidence: string;
  files: ChangedFile[];
}

export interface Proposal extends Side {
  explanation: string;
  change: { title: string; diff: string };
  alternatives: Side[];
}

export interface Provisional {
  id: string;
  message: string;
  diff: string;
  canTake: boolean;
}

export interface ProposalClosed {
  id: string;
  outcome: "accepted" | "rejected" | "withdrawn";
}

export interface Report {
  kind: "diagnosis" | "unfixed" | "notes" | "check";
  title: string;
  markdown: string;
}

export interface Status {
  failing: number;
  stage: string | null;
  message: string;
  explanation: string;
  /** Whether the work is only the tests on save. */
  background: boolean;
  model: string;
}

export interface Note {
  id: string;
  kind: string;
  layer: string;
  title: string;
  uri: string;
  anchor: string;
  verified: boolean;
  stale: boolean;
}

export interface ChatMessage {
  role: "system" | "user" | "assistant" | "tool";
  content: string;
  calls?: { id: string; name: string; arguments: object }[];
  /** The call whose result a `tool` message is. */
  callId?: string;
}

export interface ChatRequest {
  id: string;
  messages: ChatMessage[];
  tools: { name: string; description: string; schema: object }[];
}

export type ChatPart = { text: string } | { callId: string; tool: string; arguments: string };

export interface ModelError {
  error:
    | "notPicked"
    | "notFound"
    | "noPermission"
    | "blocked"
    | "rateLimited"
    | "tooLong"
    | "failed";
  message?: string;
}

export interface Notifications {
  "regreen/noModel": Target;
  "regreen/proposal": Proposal;
  "regreen/proposalClosed": ProposalClosed;
  "regreen/provisional": Provisional;
  "regreen/provisionalClosed": { id: string };
  "regreen/report": Report;
  "regreen/status": Status;
  "regreen/notesChanged": object;
}

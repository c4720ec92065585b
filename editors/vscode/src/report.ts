/** A diagnosis or recalled notes, as rendered Markdown with links into the code. */

import MarkdownIt from "markdown-it";
import { escapeHtml, type Page } from "./page";
import type { Report } from "./protocol";

const TITLES: Record<string, string> = { diagnosis: "Diagnosis", notes: "Recalled notes" };

// VS Code's own Markdown preview renders HTML and refuses file: links. We want the opposite.
const markdown = new MarkdownIt({
  highlight: (code, language) => (language === "diff" ? code.replace(/.+/g, colour) : ""),
}).disable("image");
markdown.validateLink = (link) => /^(file:\/\/|https?:)/i.test(link);

function colour(line: string): string {
  const kind = /^(\+\+\+|---|@@) /.test(line)
    ? ""
    : { "+": "added", "-": "removed" }[line[0] ?? ""];
  return kind ? `<span class="${kind}">${escapeHtml(line)}</span>` : escapeHtml(line);
}

export function showReport(page: Page, report: Report): void {
  const title = TITLES[report.kind] ?? report.title;
  page.show(title, `<article>${markdown.render(report.markdown)}</article>`);
}

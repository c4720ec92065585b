// Tells the extension of clicks on a page; src/page.ts is the other end.
const vscode = acquireVsCodeApi();

function askForReason(footer, asking) {
  const form = footer.querySelector("form");
  footer.querySelector(".buttons").hidden = asking;
  form.hidden = !asking;
  (asking ? form.reason : footer.querySelector(".reject")).focus();
}

function sideOf(element) {
  return element.closest("[data-id]")?.dataset.id;
}

document.body.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='file:']");
  const button = event.target.closest("button");
  if (link) {
    event.preventDefault();
    event.stopPropagation();
    vscode.postMessage({ href: link.getAttribute("href") });
  } else if (button?.classList.contains("reject")) {
    askForReason(button.closest("footer"), true);
  } else if (button?.dataset.action) {
    vscode.postMessage({ ...button.dataset, id: sideOf(button) });
  }
});

for (const form of document.querySelectorAll("form")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    vscode.postMessage({ action: "reject", id: sideOf(form), reason: form.reason.value.trim() });
  });
  form.addEventListener("reset", () => askForReason(form.closest("footer"), false));
  form.addEventListener("keydown", (event) => event.key === "Escape" && form.reset());
}

window.addEventListener("message", ({ data }) => {
  for (const button of document.querySelectorAll("footer button, nav button")) {
    button.disabled = data.busy;
  }
});

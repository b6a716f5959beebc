// Shows why a form was refused. The server does it for a plain form; this is for dialogs and for forms sent by htmx.

for (const dialog of document.querySelectorAll("dialog[data-reopen]")) {
  // The first message is the page's copy, for browsers without script.
  document.querySelector("[data-problem]")?.remove();
  if (dialog instanceof HTMLElement) dialog.showPopover();
}

function clearProblem() {
  document.getElementById("problem")?.remove();
  for (const control of document.querySelectorAll("[aria-describedby=problem]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
}

/**
 * Returns the labelled field that a refusal names, or the form's only one.
 * @param {Element} form
 * @param {string} name
 */
function fieldAtFault(form, name) {
  const fields = [...form.querySelectorAll(".field :is(input, select, textarea)")];
  return fields.find((field) => field.getAttribute("name") === name) ?? (fields.length === 1 ? fields[0] : null);
}

/**
 * @param {HTMLElement} field
 * @param {string} message
 */
function showBeside(field, message) {
  const problem = Object.assign(document.createElement("p"), { id: "problem", className: "error", role: "alert" });
  problem.textContent = message;
  const row = field.closest("form.row, form .row");
  if (row) row.append(problem);
  else field.closest("div.field")?.append(problem);
  field.setAttribute("aria-invalid", "true");
  field.setAttribute("aria-describedby", "problem");
  field.focus();
}

// The message is shown here and not by htmx, which drops the answer to a form that a live update has removed.
document.addEventListener("htmx:after:request", (event) => {
  const { ctx } = /** @type {CustomEvent} */ (event).detail;
  const name = ctx.response.headers.get("Problem-Field");
  const form = ctx.sourceElement.closest("form");
  if (form?.querySelector("[aria-describedby=problem]")) clearProblem();
  if (name === null) return;
  const answer = new DOMParser().parseFromString(ctx.text, "text/html").querySelector("template")?.content;
  const toast = answer?.firstElementChild;
  if (!toast) return;
  ctx.text = "";
  const field = form?.isConnected && ctx.response.status === 400 && fieldAtFault(form, decodeURIComponent(name));
  if (field instanceof HTMLElement) {
    clearProblem();
    showBeside(field, toast.textContent ?? "");
  } else {
    document.getElementById("toasts")?.replaceChildren(toast);
  }
});

export {};

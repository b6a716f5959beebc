// The audit page: follows the audit log except while a row is open.
import { on } from "./live.js";

let waiting = "";

function show() {
  if (!waiting || document.querySelector(".audit-row[open]")) return;
  htmx.swap({ text: waiting, target: document.body, sourceElement: document.body, swap: "none" });
  waiting = "";
}
on("audit", (/** @type {string} */ html) => {
  waiting = html;
  show();
});
document.addEventListener("toggle", show, true);

const form = /** @type {HTMLFormElement} */ (document.getElementById("audit-filters"));
// On a browser's first page the server has not heard its time zone yet.
const zone = /** @type {HTMLInputElement} */ (form.elements.namedItem("zone"));
const filters = new FormData(form);
if (!zone.value && !filters.get("from") && !filters.get("to")) {
  zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  for (const label of form.querySelectorAll("[data-zone]")) label.textContent = zone.value;
}

// Unused filters stay out of the address.
form.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  const hasDates = formData.has("from") || formData.has("to") || formData.get("hours") === "today";
  if (!hasDates) formData.delete("zone");
});

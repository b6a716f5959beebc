// The message box: Enter sends, files can be pasted or dropped, and a message that fails comes back.
import { toast } from "./app.js";
import { complete } from "./completions.js";

const form = /** @type {HTMLFormElement} */ (document.getElementById("composer"));
const text = /** @type {HTMLTextAreaElement} */ (form.querySelector("textarea"));
const picker = /** @type {HTMLInputElement} */ (form.querySelector("input[type=file]"));
const chips = /** @type {HTMLElement} */ (form.querySelector(".attached"));
/** @type {File[]} */
let files = [];

/** @param {File[]} chosen */
function attach(chosen) {
  files = chosen;
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  picker.files = transfer.files;
  chips.replaceChildren(...files.map(chip));
}

/** @param {File} file */
function chip(file) {
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    className: "chip",
    textContent: `${file.name} ×`,
    ariaLabel: `Remove ${file.name}`,
    onclick: () => attach(files.filter((other) => other !== file)),
  });
  button.toggleAttribute("data-once");
  return button;
}

/**
 * @param {Event} event
 * @param {FileList | null | undefined} more
 */
function add(event, more) {
  if (!more?.length) return;
  event.preventDefault();
  const fits = (/** @type {File} */ file) => file.size <= Number(picker.dataset.limit);
  for (const file of more)
    if (!fits(file)) toast(`${file.name} is larger than the limit of ${Number(picker.dataset.limit) >> 20} MB.`);
  attach([...files, ...more].filter(fits));
}

picker.addEventListener("change", (event) => add(event, picker.files));
picker.addEventListener("cancel", () => attach(files));
text.addEventListener(
  "paste",
  (event) => event.clipboardData?.getData("text/plain") || add(event, event.clipboardData?.files),
);
form.addEventListener("dragover", (event) => event.preventDefault());
form.addEventListener("drop", (event) => add(event, event.dataTransfer?.files));

// An answered request leaves the page, and would take the keyboard's place with it.
document.getElementById("transcript")?.addEventListener("submit", ({ target }) => {
  if (target instanceof Element && !target.hasAttribute("data-take") && !matchMedia("(pointer: coarse)").matches)
    text.focus();
});

if ("dictation" in document.body.dataset) import("./dictation.js");

complete(text);
text.setSelectionRange(text.value.length, text.value.length);
text.addEventListener("keydown", (event) => {
  if (event.defaultPrevented) return;
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
  event.preventDefault();
  form.requestSubmit();
});

/** @type {WeakMap<object, {text: string, files: File[]}>} */
const sending = new WeakMap();

form.addEventListener("htmx:config:request", (event) => {
  if (event.target !== form) return;
  if (!text.value.trim() && !files.length) return event.preventDefault();
  sending.set(/** @type {CustomEvent} */ (event).detail.ctx, { text: text.value, files });
  text.value = "";
  attach([]);
  text.focus();
});

form.addEventListener("htmx:finally:request", (event) => {
  const { ctx } = /** @type {CustomEvent} */ (event).detail;
  const sent = sending.get(ctx);
  if (!sent || ctx.response?.status < 400) return;
  text.value = [sent.text, text.value].filter(Boolean).join("\n");
  attach([...sent.files, ...files]);
  text.dispatchEvent(new Event("input", { bubbles: true }));
});

// A draft keeps the text, but cannot keep files.
addEventListener("beforeunload", (event) => files.length && event.preventDefault());

// The policy editor works as a plain form. This adds errors as one types, a warning before
// unsaved rules are lost, and tools that show only the inputs that apply.

/**
 * @param {ParentNode} within
 * @param {string} name
 */
const control = (within, name) =>
  /** @type {HTMLInputElement & HTMLSelectElement} */ (within.querySelector(`[name="${name}"]`));
const editor = () => /** @type {HTMLFormElement} */ (document.getElementById("editor"));

/** @type {WeakMap<Element, AbortController>} */
const checks = new WeakMap();

/**
 * Shows the server's notes on a rule once typing pauses.
 * @param {Element} rule
 */
async function check(rule) {
  checks.get(rule)?.abort();
  const current = new AbortController();
  checks.set(rule, current);
  await new Promise((resolve) => setTimeout(resolve, 350));
  const body = new URLSearchParams(
    ["rule-name", "rule-effect", "rule-when", "rule-message"].map((name) => [name, control(rule, name).value]),
  );
  try {
    const response = await fetch("/admin/boundaries/check", {
      method: "POST",
      body,
      signal: current.signal,
      redirect: "error",
    });
    const notes = rule.querySelector(".rule-notes");
    if (!response.ok || !notes) return;
    notes.innerHTML = await response.text();
    control(rule, "rule-when").ariaInvalid = String(notes.querySelector(".error") !== null);
  } catch {
    // Saving checks the rule again, and says if the server is away.
  }
}

/**
 * Shows a list in place of a builder's value, or else the text box again. The box is what the form sends.
 * @param {HTMLInputElement} input
 * @param {Element | null} choices
 */
function offerChoices(input, choices) {
  const shown = input.parentElement?.querySelector("select[data-choices]");
  if (shown?.getAttribute("data-choices") === choices?.id) return;
  if (shown) input.value = "";
  shown?.remove();
  input.hidden = choices !== null;
  if (!choices) return;
  const list = document.createElement("select");
  list.className = input.className;
  list.ariaLabel = input.ariaLabel;
  list.dataset.choices = choices.id;
  list.append(new Option("Choose…", ""), ...choices.cloneNode(true).childNodes);
  list.value = input.value;
  if (list.selectedIndex < 0) list.value = input.value = "";
  list.addEventListener("input", () => (input.value = list.value));
  input.after(list);
}

function showWhatApplies() {
  const intent = control(editor(), "try-intent").value;
  for (const input of editor().querySelectorAll("[data-intents]")) {
    input.toggleAttribute("hidden", !input.getAttribute("data-intents")?.split(",").includes(intent));
  }
  for (const clause of editor().querySelectorAll(".rules-clause")) {
    const field = control(clause, "build-field").selectedOptions[0];
    const test = control(clause, "build-test");
    const tests = field.dataset.tests?.split(",") ?? ["is"];
    for (const option of test.options) option.hidden = option.disabled = !tests.includes(option.value);
    if (!tests.includes(test.value)) test.value = tests[0];
    const exact = field.dataset.exact?.split(",").includes(test.value);
    offerChoices(control(clause, "build-value"), exact ? document.getElementById("values-" + field.value) : null);
    clause.querySelector(".hint")?.replaceChildren(field.title);
  }
}

// Whether Save or Discard was just pressed.
let leaving = false;
let presetsScroll = 0;
const presets = () => /** @type {Element} */ (editor().querySelector("[data-tool=presets]"));

function settle() {
  leaving = false;
  showWhatApplies();
  presets().scrollTop = presetsScroll;
  editor().querySelector(".rule-focused")?.scrollIntoView({ block: "nearest" });
}
settle();
new MutationObserver(settle).observe(editor().parentElement ?? document, { childList: true });
document.addEventListener("submit", () => (presetsScroll = presets().scrollTop), true);

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof Element)) return;
  const rule = target.closest(".rule");
  if (rule || target.matches("[name=mode], [name=build-value], [data-choices]")) {
    editor().toggleAttribute("data-unsaved", true);
    leaving = false;
  }
  if (target.matches("select")) showWhatApplies();
  if (rule && control(rule, "rule-when").value.trim()) check(rule);
});

// An answer redraws the whole form from what was sent. If more was typed meanwhile, as during a long
// replay, it would be lost, so that answer is dropped and the button is pressed again.
let typedSinceSent = false;
let sent = false;
/** @type {HTMLElement | null} */
let pressed = null;
document.addEventListener("input", () => (typedSinceSent = true));
document.addEventListener(
  "submit",
  ({ target, submitter }) => {
    if (target !== editor()) return;
    typedSinceSent = false;
    sent = true;
    // A save that was refused is not tried again unasked.
    pressed = submitter?.id === "save" ? null : submitter;
  },
  true,
);
document.addEventListener("htmx:before:swap", (event) => {
  if (!sent || event.target !== editor()) return;
  sent = false;
  if (!typedSinceSent) return;
  event.preventDefault();
  setTimeout(() => editor().requestSubmit(pressed));
});

// Enter in a preset or in the builder presses its own button.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !(event.target instanceof HTMLInputElement)) return;
  const button = event.target.closest("[data-enter]")?.querySelector("button");
  if (!button) return;
  event.preventDefault();
  button.click();
});

document.addEventListener("click", ({ target }) => {
  leaving = target instanceof Element && target.closest("[data-leaves]") !== null;
});
addEventListener("beforeunload", (event) => {
  if (!leaving && editor().hasAttribute("data-unsaved")) event.preventDefault();
});

// Keeps what is typed in a form marked `data-draft` until the server has accepted it, so that a reload, an
// expired sign-in or a lost connection loses nothing. A draft stays in this browser, for one person, and is
// erased at sign-out. Passwords, files and fields marked `data-secret` are never kept.
//
//   data-draft="name"   On the form. The name is optional, and tells apart forms with the same action.
//   data-draft-quiet    On the form: show no note when a draft is restored.
//   data-draft-redraw   On a form whose fields come and go. The whole form is kept while it has `data-unsaved`,
//                       and is restored by posting it with no button, which the server answers with the form.
//   data-draft-discard  On a link or button inside the form: pressing it drops the draft.

/**
 * @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control
 * @typedef {{name: string, values: string[], original: string[]}} Field
 * @typedef {{savedAt: number, fields: Field[]}} Draft
 */

const lifetime = 30 * 24 * 60 * 60 * 1000;
const person = document.body.dataset.person;
const prefix = `draft:${person}:`;
const secretFields = "[type=password], [data-secret], [autocomplete$=password], [autocomplete=one-time-code]";

/** @param {HTMLFormElement} form */
const actionOf = (form) => form.getAttribute("action") ?? location.pathname;
/** @param {HTMLFormElement} form */
const keyOf = (form) => `${prefix}${actionOf(form)} ${form.dataset.draft}`;
/** @param {HTMLFormElement} form */
const redraws = (form) => form.hasAttribute("data-draft-redraw");
/** @type {(a: string[], b: string[]) => boolean} */
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

/** @param {EventTarget | null} target */
function draftForm(target) {
  const form = target instanceof Element && target.closest("form[data-draft]");
  return person && form instanceof HTMLFormElement ? form : null;
}

/**
 * @param {string} key
 * @returns {Draft | null}
 */
function read(key) {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {Field[]} fields
 */
function write(key, fields) {
  // The old draft goes first, so that it is not restored in place of one for which there is no room.
  localStorage.removeItem(key);
  if (fields.length) localStorage.setItem(key, JSON.stringify({ savedAt: Date.now(), fields }));
}

/**
 * Returns the controls that may be kept, by name.
 * @param {HTMLFormElement} form
 */
function controlsOf(form) {
  /** @type {Map<string, Control[]>} */
  const byName = new Map();
  for (const control of /** @type {NodeListOf<Control>} */ (
    form.querySelectorAll(":is(input, textarea, select)[name]")
  )) {
    if (control.matches(`${secretFields}, [type=file], :disabled`)) continue;
    if (!redraws(form) && control.matches("[type=hidden], [readonly]")) continue;
    byName.set(control.name, [...(byName.get(control.name) ?? []), control]);
  }
  return byName;
}

/**
 * @param {Control} control
 * @returns {control is HTMLInputElement & {type: "checkbox" | "radio"}}
 */
const isTicked = (control) => control.type === "checkbox" || control.type === "radio";

/** @param {Control} control */
function currentValues(control) {
  if (control instanceof HTMLSelectElement) return [...control.selectedOptions].map((option) => option.value);
  return isTicked(control) && !control.checked ? [] : [control.value];
}

/** @param {Control} control */
function originalValues(control) {
  if (control instanceof HTMLSelectElement) {
    const chosen = [...control.options].filter((option) => option.defaultSelected);
    return (chosen.length || control.multiple ? chosen : [...control.options].slice(0, 1)).map(
      (option) => option.value,
    );
  }
  if (isTicked(control)) return control.defaultChecked ? [control.value] : [];
  return [control.defaultValue];
}

/**
 * Stores the fields that differ from what the page first had. The others follow later changes on the server.
 * @param {HTMLFormElement} form
 */
function save(form) {
  const earlier = read(keyOf(form))?.fields;
  const fields = [...controlsOf(form)].map(([name, controls]) => ({
    name,
    values: controls.flatMap(currentValues),
    // A form that was refused comes back with what was typed as its defaults.
    original: earlier?.find((field) => field.name === name)?.original ?? controls.flatMap(originalValues),
  }));
  if (redraws(form)) write(keyOf(form), form.hasAttribute("data-unsaved") ? fields : []);
  else
    write(
      keyOf(form),
      fields.filter((field) => !same(field.values, field.original)),
    );
}

/**
 * @param {Control[]} controls
 * @param {string[]} values
 */
function fill(controls, values) {
  controls.forEach((control, i) => {
    if (isTicked(control)) {
      control.checked = values.includes(control.value);
    } else if (control instanceof HTMLSelectElement) {
      const wanted = control.multiple ? values : [values[i]];
      for (const option of control.options) option.selected = wanted.includes(option.value);
    } else {
      control.value = values[i] ?? control.value;
    }
  });
}

/** @param {HTMLFormElement} form */
function restore(form) {
  const byName = controlsOf(form);
  const changed = [];
  for (const { name, values } of read(keyOf(form))?.fields ?? []) {
    const controls = byName.get(name);
    if (!controls || same(controls.flatMap(currentValues), values)) continue;
    fill(controls, values);
    changed.push(controls[0]);
  }
  for (const control of changed) control.dispatchEvent(new Event("input", { bubbles: true }));
  if (changed.length && !form.hasAttribute("data-draft-quiet")) form.prepend(restoredNote(form));
}

/** @param {HTMLFormElement} form */
async function redraw(form) {
  const draft = read(keyOf(form));
  if (!draft) return;
  const body = new URLSearchParams(draft.fields.flatMap(({ name, values }) => values.map((value) => [name, value])));
  const response = await fetch(actionOf(form), { method: "POST", body, headers: { "HX-Request": "true" } });
  const text = await response.text();
  if (!text.includes("data-draft-redraw")) return;
  await htmx.swap({ text, target: form, sourceElement: form, swap: "outerHTML" });
}

/** @param {HTMLFormElement} form */
function restoredNote(form) {
  const discard = Object.assign(document.createElement("button"), {
    type: "button",
    className: "button small",
    textContent: "Discard",
    onclick() {
      write(keyOf(form), []);
      HTMLFormElement.prototype.reset.call(form);
      note.remove();
    },
  });
  const note = Object.assign(document.createElement("p"), { className: "notice draft-note", role: "status" });
  note.append("What you had not saved is restored.", discard);
  return note;
}

/** @type {WeakSet<HTMLFormElement>} */
const seen = new WeakSet();

/** @param {boolean} atLoad */
function visitForms(atLoad) {
  for (const element of document.querySelectorAll("form[data-draft]")) {
    const form = draftForm(element);
    if (!form || seen.has(form)) continue;
    seen.add(form);
    if (!redraws(form)) restore(form);
    else if (atLoad && !form.hasAttribute("data-unsaved")) redraw(form);
    else save(form);
  }
}

// A plain form was accepted if it led by a redirect to a signed-in page that shows no error.
function settleSubmitted() {
  const submitted = JSON.parse(sessionStorage.getItem("draft-submitted") ?? "null");
  sessionStorage.removeItem("draft-submitted");
  const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const redirected = arrival?.redirectCount > 0 && document.referrer === submitted?.from;
  const refused = document.querySelector(".toast.bad, [data-problem]");
  if (person && redirected && !refused) localStorage.removeItem(submitted.key);
}

/** @param {(key: string) => boolean} unwanted */
function erase(unwanted) {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith("draft:") && unwanted(key)) localStorage.removeItem(key);
  }
}

// On the window, so that a page's own listeners have marked the form as unsaved by then.
addEventListener("input", ({ target }) => {
  const form = draftForm(target);
  if (form) save(form);
});

addEventListener("click", ({ target }) => {
  const form = draftForm(target);
  if (form && target instanceof Element && target.closest("[data-draft-discard]")) write(keyOf(form), []);
});

addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  if (event.target instanceof HTMLFormElement && actionOf(event.target) === "/sign/out") {
    erase((key) => key.startsWith(prefix));
  }
  const form = draftForm(event.target);
  if (!form) return;
  sessionStorage.setItem("draft-submitted", JSON.stringify({ key: keyOf(form), from: location.href.split("#")[0] }));
});

// The draft as it was when htmx sent its form. What is typed after that outlasts the answer.
/** @type {WeakMap<object, {key: string, stored: string | null, redraws: boolean}>} */
const sent = new WeakMap();

document.addEventListener("htmx:config:request", (event) => {
  const form = draftForm(event.target);
  if (!form || form !== event.target) return;
  const key = keyOf(form);
  sent.set(/** @type {CustomEvent} */ (event).detail.ctx, {
    key,
    stored: localStorage.getItem(key),
    redraws: redraws(form),
  });
});

document.addEventListener("htmx:after:request", (event) => {
  const { ctx } = /** @type {CustomEvent} */ (event).detail;
  const draft = sent.get(ctx);
  if (!draft) return;
  const accepted = draft.redraws ? ctx.response.status === 204 : ctx.response.status < 300;
  if (accepted && localStorage.getItem(draft.key) === draft.stored) localStorage.removeItem(draft.key);
});

settleSubmitted();
erase((key) => (read(key)?.savedAt ?? 0) < Date.now() - lifetime);
// By then the page's other scripts listen for the input events of a restored draft.
document.addEventListener("DOMContentLoaded", () => {
  visitForms(true);
  new MutationObserver(() => visitForms(false)).observe(document.body, { childList: true, subtree: true });
});

export {};

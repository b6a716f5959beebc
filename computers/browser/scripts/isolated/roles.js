// Which elements are controls, and what state they are in.

const CHECKABLE = new Set(["checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"]);
const NAMED_BY_CONTENT = new Set([...CHECKABLE, "button", "link", "menuitem", "option", "tab", "treeitem"]);
const CONTROL_ROLES = new Set([...NAMED_BY_CONTENT, "combobox", "listbox", "searchbox", "slider", "spinbutton", "textbox"]);

/** @type {Record<string, string | undefined>} */
const INPUT_ROLES = {
  button: "button", submit: "button", reset: "button", image: "button", file: "button", hidden: "",
  checkbox: "checkbox", radio: "radio", range: "slider", number: "spinbutton", search: "searchbox",
};

/** The inputs that take a value and not keys, with the form that it must have. @type {Record<string, string | undefined>} */
const VALUE_FORMATS = {
  date: "2025-12-31", time: "23:59", "datetime-local": "2025-12-31T23:59", month: "2025-12", week: "2025-W52", color: "#ff8800", range: "50",
};

/** What hooks.js has seen pages listen for. */
const heard = {
  listens: new WeakSet(), presses: new WeakSet(), wheels: new WeakSet(), takesDrops: new WeakSet(), delegates: new WeakSet(),
  hearsKeys: new WeakSet(), hearsHover: new WeakSet(),
};

/**
 * The role of a control, or "" for any other element.
 * @param {Element} el
 */
function roleOf(el, tag = tagOf(el)) {
  if (hasAttributes(el)) {
    const stated = attr(el, "role")?.toLowerCase().split(" ").find((role) => CONTROL_ROLES.has(role));
    if (stated) return stated;
    if (attr(el, "contenteditable") !== null && isEditingHost(el)) return "textbox";
  }
  switch (tag) {
    case "a": case "area": return attr(el, "href") === null ? "" : "link";
    case "button": case "summary": return "button";
    case "textarea": return "textbox";
    case "body": return document.designMode === "on" ? "textbox" : "";
    case "embed": case "object": return embeddedPDF(el) ? "link" : "";
  }
  if (el instanceof HTMLInputElement) return INPUT_ROLES[el.type] ?? (el.list ? "combobox" : "textbox");
  if (el instanceof HTMLSelectElement) return el.multiple || el.size > 1 ? "listbox" : "combobox";
  return "";
}

/** @type {(el: Element | null) => boolean} */
const isRichText = (el) => el instanceof HTMLElement && el.isContentEditable === true;

/** @type {(el: Element) => boolean} */
const isEditingHost = (el) => isRichText(el) && !isRichText(parentOf(el));

/** @type {(el: unknown) => el is HTMLInputElement | HTMLTextAreaElement} */
const isTextField = (el) =>
  el instanceof HTMLTextAreaElement || (el instanceof HTMLInputElement && (!(el.type in INPUT_ROLES) || ["number", "search"].includes(el.type)));

/** @type {(el: Element) => boolean} */
const hasEditContext = (el) => "editContext" in el && el.editContext instanceof EventTarget;

/** @type {(el: Element) => boolean} */
const takesText = (el) => isTextField(el) || isRichText(el) || hasEditContext(el);

/** @type {(el: unknown) => boolean} */
const isFileInput = (el) => el instanceof HTMLInputElement && el.type === "file";

/**
 * The address of the PDF that an embed or object would show. No plug-in runs, so it is offered as a link.
 * @param {Element} el
 */
function embeddedPDF(el) {
  const address = el instanceof HTMLEmbedElement ? el.src : el instanceof HTMLObjectElement ? el.data : "";
  return address && (attr(el, "type") === "application/pdf" || /\.pdf($|[?#])/i.test(address)) ? address : "";
}

/** @type {(el: Element) => boolean} */
const isDisabled = (el) => matches(el, ":disabled,[aria-disabled=true],[aria-disabled=true] *");

/** @type {(el: Element) => boolean} */
const isChecked = (el) => (el instanceof HTMLInputElement && /^(checkbox|radio)$/.test(el.type) ? el.checked : attr(el, "aria-checked") === "true");

/**
 * The value of a control as it may be shown.
 * @param {Element} el
 * @param {string} role
 */
function valueOf(el, role) {
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map((option) => option.label).join(", ");
  if (el instanceof HTMLInputElement && el.files) return [...el.files].map((file) => file.name).join(", ");
  if (NAMED_BY_CONTENT.has(role) || role === "listbox") return "";
  if (isSecret(el)) return keepSecret(el, "found") ? MASK : "";
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) return el.value;
  return attr(el, "aria-valuetext") ?? attr(el, "aria-valuenow") ?? (isRichText(el) ? textIn(el) : contentOf(el, { from: el }));
}

/**
 * The value of a control, with the line breaks and spaces that a text field holds.
 * @param {Element} el
 * @param {string} role
 */
function exactValueOf(el, role) {
  const value = valueOf(el, role);
  if (!value || isTextField(el)) return value;
  // An editor keeps a last line break for its caret, and hard spaces in place of repeated ones.
  return isRichText(el) ? value.replaceAll("\xa0", " ").replace(/[\u200b\ufeff]/g, "").replace(/\n+$/, "") : tidy(value);
}

/** @type {(el: Element) => string} */
const textIn = (el) => (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement ? el.value : el instanceof HTMLElement ? String(el.innerText) : "");

/**
 * What else a model needs to know of a control, in words that the page does not choose.
 * @param {Element} el
 * @param {string} role
 * @param {CSSStyleDeclaration | null} [style] its computed style, if that is at hand
 */
function statesOf(el, role, style) {
  const states = [];
  if (el instanceof HTMLInputElement) {
    if (el.type in VALUE_FORMATS || el.type === "file" || el.type === "password") states.push(`type=${el.type}`);
    if (el.type === "range") states.push(`min=${Number(el.min)}`, `max=${Number(el.max || 100)}`);
  }
  if (CHECKABLE.has(role)) states.push(isChecked(el) ? "checked" : "unchecked");
  if (isDisabled(el)) states.push("disabled");
  if (isStruckControl(el, style)) states.push("struck-out");
  if (matches(el, "[required],[readonly],[aria-required],[aria-expanded],[aria-selected],[aria-pressed],[aria-invalid],summary")) {
    for (const state of ["required", "readonly"]) if (attr(el, state) !== null) states.push(state);
    for (const state of ["required", "expanded", "selected", "pressed", "invalid"]) if (attr(el, `aria-${state}`) === "true") states.push(state);
    if (matches(el, "details[open] > summary")) states.push("expanded");
    else if (matches(el, "[aria-expanded=false],summary")) states.push("collapsed");
  }
  return states.length > 1 ? [...new Set(states)].join(" ") : (states[0] ?? "");
}

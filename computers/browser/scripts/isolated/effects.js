// What a gesture would do, as facts for rules to judge. Nothing here changes the page.

/**
 * @typedef {{ref: string, role: string, name: string, type: string, href: string, autocomplete: string}} Facts
 * @typedef {{submits: boolean, action: string, method: string}} FormFacts
 * @typedef {{intent: string, key: string, element: Facts, form: FormFacts}} Effect
 * @typedef {{intent: string, el: Element, key?: string, submits?: boolean}} Impact an effect before it is put into words
 */

const formElements = native(HTMLFormElement.prototype, "elements");
const formAction = native(HTMLFormElement.prototype, "action");
const formMethod = native(HTMLFormElement.prototype, "method");

/**
 * The form of a field, or the form around the custom element or editor that it is part of.
 * @param {Element} el
 * @returns {HTMLFormElement | null}
 */
function formOf(el) {
  const owner = "form" in el && el.form instanceof HTMLFormElement ? el.form : null;
  return owner ?? /** @type {HTMLFormElement | null} */ (closest(el, (each) => each instanceof HTMLFormElement));
}

/** @param {Element} el */
function isSubmitButton(el) {
  if (!(el instanceof HTMLButtonElement || el instanceof HTMLInputElement)) return false;
  if (el.form) return el.type === "submit" || el.type === "image";
  const root = rootOf(el);
  return root instanceof ShadowRoot && attr(root.host, "type") === "submit" && !!formOf(el);
}

/**
 * The button that Enter presses.
 * @param {HTMLFormElement} form
 */
function defaultButton(form) {
  const owned = [...rootOf(form).querySelectorAll("button,input[type=submit],input[type=image]")].find((el) => isSubmitButton(el) && formOf(el) === form);
  const custom = firstIn(form, "[type=submit]");
  return owned ?? [...((custom && shadowOf(custom))?.querySelectorAll("button") ?? [])].find(isSubmitButton);
}

/**
 * The control that a click on an element works: a label's field, or the button around an icon.
 * @param {Element} el
 */
function subjectOf(el) {
  const submitter = closest(el, (each) => isSubmitButton(each) || (each instanceof HTMLLabelElement && each.control && isSubmitButton(each.control)));
  const found = submitter ?? closest(el, (each) => refNumbers.has(each) || roleOf(each) || (each instanceof HTMLLabelElement && each.control)) ?? el;
  return (found instanceof HTMLLabelElement && found.control) || found;
}

/**
 * @param {Element} el
 * @param {string} [key]
 * @returns {Impact}
 */
function activation(el, key) {
  const subject = subjectOf(el);
  return { intent: "activate", el: subject, key, submits: isSubmitButton(subject) };
}

/**
 * What Enter does in a field of a form: it presses the default button, or submits without one.
 * @param {Element} el
 * @returns {Impact}
 */
function submission(el) {
  const form = formOf(el);
  return form ? { intent: "activate", el: defaultButton(form) ?? el, key: "Enter", submits: true } : activation(el, "Enter");
}

/**
 * @param {Element} el the element with the focus
 * @param {string} chord as the keys package spells it, such as "Control+Enter"
 * @returns {Impact[]}
 */
function keyImpacts(el, chord) {
  const key = chord.replace(/^(\w+\+)+(?=.)/, "");
  if (key === "Enter") {
    const isField = el instanceof HTMLSelectElement || (el instanceof HTMLInputElement && INPUT_ROLES[el.type] !== "button");
    if (isField || (/Control|Meta/.test(chord) && takesText(el))) return [submission(el)];
    return [activation(el, key), ...(takesText(el) ? [{ intent: "type", el, key }] : [])];
  }
  if (key === "Space" && !takesText(el)) return [activation(el, key)];
  const shortcuts = chord.includes("Alt+") ? everywhere("[accesskey]").filter((each) => attr(each, "accesskey")?.toLowerCase() === key.toLowerCase()) : [];
  return [{ intent: "type", el, key: chord }, ...shortcuts.map((each) => activation(each, chord))];
}

/**
 * @param {Element} el
 * @param {string} [button]
 * @returns {Impact[]}
 */
function clickImpacts(el, button) {
  const impact = activation(el);
  if (button === "right") return [{ ...impact, submits: false }];
  // The middle button pastes.
  return button === "middle" && takesText(impact.el) ? [impact, { intent: "type", el: impact.el }] : [impact];
}

/**
 * @param {Element} el
 * @returns {Facts}
 */
function factsOf(el) {
  const role = roleOf(el);
  const isPage = !role && (el === document.body || el === document.documentElement);
  const link = closest(el, (each) => matches(each, "a[href],area[href]"));
  const typed = el instanceof HTMLInputElement || el instanceof HTMLButtonElement || el instanceof HTMLSelectElement || el instanceof HTMLTextAreaElement;
  return {
    ref: refOf(el),
    role: role || (isPage ? "document" : refNumbers.has(el) ? scriptedRole(el) : "generic"),
    name: isPage ? "" : (role ? nameOf(el, role) : scriptedName(el)).slice(0, MAX_FIELD),
    type: isPassword(el) ? "password" : typed ? el.type : "",
    href: (link && URL.parse(attr(link, "href") ?? "", document.baseURI)?.href) || embeddedPDF(el),
    autocomplete: tidy(attr(el, "autocomplete")).toLowerCase(),
  };
}

/**
 * @param {Impact} impact
 * @returns {Effect}
 */
function effectOf({ intent, el, key = "", submits = false }) {
  const form = formOf(el);
  const button = submits && (el instanceof HTMLButtonElement || el instanceof HTMLInputElement) ? el : null;
  const action = form && (button?.hasAttribute("formaction") ? button.formAction : formAction(form));
  const method = form && (button?.formMethod || formMethod(form));
  return { intent, key, element: factsOf(el), form: { submits, action: action ?? "", method: method ?? "" } };
}

/**
 * What a form would send, as a person would read it.
 * @param {Element} submitter
 * @param {{el: Element, value: string}} [typed] a value that is yet to be typed
 */
function sendsOf(submitter, typed) {
  const form = formOf(submitter);
  if (!form) return [];
  const inShadows = everywhere("input,select,textarea").filter((el) => rootOf(el) !== rootOf(form) && formOf(el) === form);
  return [.../** @type {Element[]} */ (formElements(form)), ...inShadows].flatMap((el) => {
    const role = roleOf(el);
    const isButton = role === "button" && !isFileInput(el);
    if (!matches(el, "input,select,textarea") || isButton || isDisabled(el) || (CHECKABLE.has(role) && !isChecked(el))) return [];
    const label = (role && nameOf(el, role)) || tidy(attr(el, "name"));
    const isToken = !role && /token|csrf|nonce|secret|passw|state|session|key/i.test(label);
    const value = isToken ? MASK : el === typed?.el ? (isSecret(el) ? MASK : typed.value) : CHECKABLE.has(role) ? (attr(el, "value") ?? "yes") : valueOf(el, role);
    return label ? [{ label, value: value.slice(0, MAX_FIELD) }] : [];
  });
}

/**
 * The values of the text fields in an element's form or, if it has none, outside any form.
 * @param {Element} member
 * @param {Element} target the element whose index is wanted
 */
function inputsAround(member, target) {
  const longestNumber = 64;
  const form = formOf(member);
  const fields = everywhere("input,textarea").filter(isTextField).filter((el) => formOf(el) === form);
  const values = fields.map((el) => (isSecret(el) || el.value.length > longestNumber ? MASK : el.value));
  return { values, at: fields.findIndex((el) => el === target) };
}

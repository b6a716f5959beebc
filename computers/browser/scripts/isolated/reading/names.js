// Accessible names, by the W3C's accname and HTML-AAM rules.

/**
 * What is worked out once for each root during one call. Asking each field for its labels, or each of
 * many nested controls for its content, takes quadratic time.
 * Its generators are known once a walk of the whole root has looked for them, if its style sheets can tell.
 * @typedef {object} RootIndex
 * @property {Map<Element, HTMLLabelElement[]>} labels
 * @property {Map<Element, string>} contents
 * @property {Set<Element>} [generators]
 */

/** @type {Map<Document | ShadowRoot, RootIndex>} */
const rootIndexes = new Map();

/** @param {Node} node */
function indexOf(node) {
  const root = rootOf(node);
  let index = rootIndexes.get(root);
  if (!index) {
    index = { labels: new Map(), contents: new Map(), generators: undefined };
    for (const label of root.querySelectorAll("label")) {
      const control = label.control;
      const others = (control && index.labels.get(control)) || [];
      // A label inside another of the same control adds no words.
      if (control && !others.at(-1)?.contains(label)) index.labels.set(control, [...others, label]);
    }
    rootIndexes.set(root, index);
  }
  return index;
}

/** @type {(el: Element) => HTMLLabelElement[]} */
const labelsOf = (el) => (tagOf(el) === "a" ? [] : (indexOf(el).labels.get(el) ?? []));

/**
 * The element being named; whether aria-labelledby has been followed; whether hidden text counts.
 * @typedef {{from: Element, referred?: boolean, hidden?: boolean}} Naming
 */

/** The roles of controls that are often only an icon. */
const ICONIC = new Set(["button", "link", "tab", "menuitem"]);

/** @type {(el: Element, role: string) => string} */
function nameOf(el, role) {
  const name = accessibleName(el, role);
  if (ICONIC.has(role)) return name || guessedName(el);
  // A widget that stands in for a select often goes by its value.
  const unnamed = name ? role === "combobox" && name === tidy(el.textContent) : /^(textbox|combobox)$/.test(role);
  return (unnamed && strayLabel(el)) || name;
}

/**
 * The text of a label that is near a field and belongs to no other that shows, as that of the input behind an editor.
 * @param {Element} el
 */
function strayLabel(el) {
  const fields = "input,select,textarea,[role=textbox],[role=combobox],[contenteditable=true]";
  const isOther = (/** @type {Element} */ each) =>
    !each.contains(el) && !el.contains(each) && isShown(each) && attr(each, "aria-hidden") !== "true";
  const within = (/** @type {Element} */ box, /** @type {string} */ selector) => [
    ...Element.prototype.querySelectorAll.call(box, selector),
  ];
  for (let box = parentOf(el), depth = 0; box && box !== document.body && depth < 12; box = parentOf(box), depth++) {
    if (Element.prototype.getElementsByTagName.call(box, "*").item(500) || within(box, fields).some(isOther)) break;
    const labels = within(box, "label");
    if (labels.length) return labels.length === 1 ? tidy(contentOf(labels[0], { from: el })) : "";
  }
  return "";
}

/**
 * @param {Element} el
 * @param {string} role
 */
function accessibleName(el, role) {
  const naming = { from: el };
  return (
    tidy(givenName(el, naming)) ||
    (NAMED_BY_CONTENT.has(role) ? tidy(contentOf(el, naming)) : "") ||
    tidy(attr(el, "title") || attr(el, "placeholder") || attr(el, "aria-placeholder")) ||
    hostName(el)
  );
}

/**
 * A field inside a custom element goes by the name that the page gave to that element.
 * @param {Element} el
 */
function hostName(el) {
  const root = rootOf(el);
  return root instanceof ShadowRoot ? tidy(givenName(root.host, { from: root.host })) : "";
}

/**
 * The name that ARIA or HTML gives an element, apart from its content.
 * @param {Element} el
 * @param {Naming} naming
 * @returns {string}
 */
function givenName(el, naming) {
  const byAria =
    hasAttributes(el) &&
    ((!naming.referred && textOfLabels(referenced(el, "aria-labelledby"), naming)) || attr(el, "aria-label")?.trim());
  if (byAria) return byAria;
  const byLabel = el === naming.from && !naming.referred && textOfLabels(labelsOf(el), naming);
  if (byLabel) return byLabel;
  if (el instanceof HTMLInputElement) {
    if (el.type === "image") return el.alt || el.value || el.title || "Submit";
    if (el.type === "file") return el.title || "Choose file";
    return INPUT_ROLES[el.type] === "button" ? el.value || { submit: "Submit", reset: "Reset" }[el.type] || "" : "";
  }
  if (el instanceof HTMLImageElement || el instanceof HTMLAreaElement) return el.alt;
  if (el instanceof SVGElement) return el.querySelector(":scope > title")?.textContent ?? "";
  return embeddedPDF(el) && (attr(el, "title") || "PDF document");
}

/** @type {(labels: Element[], naming: Naming) => string} */
function textOfLabels(labels, { from }) {
  let text = "";
  for (const label of labels) text += ` ${partOf(label, { from, referred: true, hidden: !isShown(label) }, true)}`;
  return text.trim();
}

/**
 * What an element adds to the name of another.
 * @param {Element} el
 * @param {Naming} naming
 * @param {boolean} [named] whether it was named as a label, and so counts even if it is hidden
 * @returns {string}
 */
function partOf(el, naming, named) {
  if ((el === naming.from && !named) || UNREAD.has(tagOf(el))) return "";
  const style = getComputedStyle(el);
  const display = style.display;
  if (
    !named &&
    !naming.hidden &&
    (display === "none" || style.visibility !== "visible" || attr(el, "aria-hidden") === "true")
  )
    return "";
  const role = roleOf(el);
  const embedded = role && !NAMED_BY_CONTENT.has(role) && el !== naming.from;
  let text = embedded ? valueOf(el, role) : givenName(el, naming) || contentOf(el, naming) || (attr(el, "title") ?? "");
  const runsOn = (display === "inline" || display === "contents") && !matches(el, "br,img,svg");
  if (named || !text.trim()) return runsOn ? text : ` ${text} `;

  const tag = tagOf(el);
  const shift = runsOn ? shiftOf(el, tag, style) : "";
  if (shift) text = shifted(el, shift, text);
  if (isStruck(tag, style)) text = text.replaceAll("~~", "").replace(/\S(.*\S)?/s, "~~$&~~");
  const [before, after] = runsOn ? spacesAround(el, style, shift) : [" ", " "];
  return before + text + after;
}

/**
 * @param {Element} el
 * @param {Naming} naming
 * @returns {string}
 */
function contentOf(el, naming) {
  const index = indexOf(el);
  const { contents } = index;
  // Content depends on whose name it is for only once a label or a reference has been followed.
  const known = naming.referred ? undefined : contents.get(el);
  if (known !== undefined) return known;
  let text = "";
  for (const child of childrenOf(el))
    text += child instanceof Text ? child.data : child instanceof Element ? partOf(child, naming) : "";
  text = generatedAround(el, index)?.join(text) ?? text;
  text = text.replace(/\s{2,}/g, " ");
  if (!naming.referred) contents.set(el, text);
  return text;
}

/**
 * An element in a few words, for a message.
 * @param {Element} el
 */
function describe(el) {
  const role = roleOf(el);
  const name = role ? nameOf(el, role) : scriptedName(el);
  return [refOf(el), role || tidy(attr(el, "role")) || tagOf(el), `"${name.slice(0, MAX_FIELD)}"`].join(" ").trim();
}

/** @type {(control: Element, role: string) => boolean} */
const needsStandIn = (control, role) => (CHECKABLE.has(role) || isFileInput(control)) && !isShown(control);

/**
 * Whether a label's text is read as its control's name.
 * @type {(label: Element, control: Element) => boolean}
 */
function isInName(label, control) {
  const role = roleOf(control);
  if (!role || matches(control, "[aria-label],[aria-hidden=true]")) return false;
  return (isShown(control) || needsStandIn(control, role)) && (label.textContent ?? "").length <= MAX_NAME;
}

/**
 * Whether a control shows words that its name leaves out.
 * @param {Element} el
 * @param {string} name
 */
function hasOtherText(el, name) {
  const text = tidy(contentOf(el, { from: el }));
  return /[\p{L}\p{N}]/u.test(text) && !name.toLowerCase().includes(text.toLowerCase());
}

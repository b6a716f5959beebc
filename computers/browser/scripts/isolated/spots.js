// A control as a person would point it out: by role and name, and by its row, heading or form.

/** @typedef {{el: Element, role: string, name: string, heading: string}} Listed */

/** The walk of a rendering, which lists the controls as it writes them. */
class Listing extends Rendering {
  /** @type {Listed[]} */
  listed = [];
  heading = "";

  /** @type {Rendering["marker"]} */
  marker(el, role, name, state, style) {
    this.listed.push({ el, role, name, heading: this.heading });
    return super.marker(el, role, name, state, style);
  }

  /** @type {(el: Element, tag: string, setting: Setting) => string} */
  prefixOf(el, tag, setting) {
    const prefix = super.prefixOf(el, tag, setting);
    if (prefix.startsWith("#")) this.heading = field(contentOf(el, { from: el }));
    return prefix;
  }
}

/** A listing that gives out no refs. */
class Census extends Listing {
  marksPlaces = false;

  /** @type {(el: Element, role: string, name: string) => string} */
  marker(el, role, name) {
    this.controls++;
    this.listed.push({ el, role, name, heading: this.heading });
    return " \x01 \x01 ";
  }
}

function census() {
  const walk = new Census();
  walk.page();
  return walk.listed;
}

/** The controls of the last rendering, until the document changes or an action begins. @type {Listed[] | undefined} */
let lastListed;
const listingChanges = new MutationObserver(forgetListing);

function forgetListing() {
  lastListed = undefined;
  listingChanges.disconnect();
}

/**
 * Saves the next action a second walk of the page.
 * @param {Listing} listing
 */
function keepListing({ listed, generators }) {
  forgetListing();
  lastListed = listed;
  for (const root of generators.keys()) listingChanges.observe(root, ANY_CHANGE);
}

/**
 * The names by which earlier versions listed the controls of a role, by ref. Saved playbooks may still use them.
 * @param {string} role
 */
function formerNames(role) {
  const listed = census().filter((each) => each.role === role || (role === "button" && !roleOf(each.el)));
  const formerName = (/** @type {Element} */ el) =>
    accessibleName(el, role) || (roleOf(el) ? "" : tidy(attr(el, "id") || attr(el, "class")) || tagOf(el));
  return Object.fromEntries(listed.map(({ el }) => [refOf(el), formerName(el).slice(0, MAX_FIELD)]));
}

/**
 * The texts of the other cells of a control's row, or of the other parts of its list item.
 * @param {Element} el
 */
function cellsBeside(el) {
  const row = closest(parentOf(el), (each) => matches(each, "tr,[role=row],li,[role=listitem],article"));
  // A larger one lays out a page, and reading it for each of its controls would take quadratic time.
  if (!row || row.getElementsByTagName("*").item(300)) return [];
  /** @type {(node: Node) => string[]} */
  const texts = (node) => {
    if (!(node instanceof Element)) return node instanceof Text ? [field(node.data)] : [];
    if (node === el || (roleOf(node) && roleOf(node) !== "link")) return [];
    const isCell = matches(node, "td,th,[role$=cell],[role$=header]");
    return isWithin(el, node) || (!isCell && firstIn(node, "div,p,h1,h2,h3,h4")) ? childrenOf(node).flatMap(texts) : [field(partOf(node, { from: el }))];
  };
  return texts(row).filter(Boolean);
}

/**
 * The names of the forms, field sets and dialogs around a control, from the inside out.
 * @param {Element} el
 */
function formsAround(el) {
  const names = [];
  for (let each = parentOf(el); each; each = parentOf(each)) {
    if (!matches(each, "form,fieldset,dialog,nav,section,[role=form],[role$=group],[role$=dialog]")) continue;
    const legend = firstIn(each, ":scope > legend");
    names.push(field(givenName(each, { from: each }) || (legend ? contentOf(legend, { from: each }) : (attr(each, "name") ?? ""))));
  }
  return names.filter(Boolean);
}

/** @param {Listed} control */
const surroundingsOf = ({ el, heading }) => ({ row: cellsBeside(el), heading: heading ? [heading] : [], form: formsAround(el) });

/** @param {string[]} refs */
function surroundings(refs) {
  const wanted = new Set(refs);
  return Object.fromEntries(census().filter(({ el }) => wanted.has(refOf(el))).map((control) => [refOf(control.el), surroundingsOf(control)]));
}

const CODE_NAMES = /one.?time.?(code|pass)|\bt?otp|\b[2m]fa|passcode|^(enter )?(the |your )?code\W*$|(verification|authenticat\w+|sms|login|sign.?in|digit).?code/i;

/**
 * Whether a text field takes a secret, also where the page does not mark it as one.
 * @param {Element} el
 * @param {string} name
 */
function secretKind(el, name) {
  if (attr(el, "maxlength") === "1" || [name, attr(el, "name"), attr(el, "autocomplete")].some((hint) => CODE_NAMES.test(hint ?? ""))) return "code";
  return isSecret(el) || /pass(word|phrase)/i.test(name) ? "password" : "";
}

/**
 * Describes the control that an element is, or is part of, with no more of its surroundings than tells it from its like.
 * What is pressed in a row always keeps that row: the only Delete of today may be another's tomorrow.
 * @param {Element} target
 * @param {Listed[]} [listed]
 */
function sight(target, listed = census()) {
  const byElement = new Map(listed.map((control) => [control.el, control]));
  const el = closest(target, (each) => byElement.has(each));
  const control = el && byElement.get(el);
  if (!el || !control) return undefined;
  const { role, name } = control;
  const own = surroundingsOf(control);
  let twins = listed.filter((other) => other !== control && other.role === role && other.name.toLowerCase() === name.toLowerCase()).map(surroundingsOf);
  const spot = { role, name, row: "", heading: "", form: "" };
  for (const kind of /** @type {const} */ (["row", "form", "heading"])) {
    /** @type {(text: string) => typeof twins} */
    const sharing = (text) => twins.filter((twin) => twin[kind].includes(text));
    const worded = (/** @type {string} */ text) => Number(/\p{L}/u.test(text));
    const [best] = own[kind].slice(0, 20).sort((a, b) => sharing(a).length - sharing(b).length || worded(b) - worded(a));
    const always = kind === "row" && NAMED_BY_CONTENT.has(role) && (role !== "link" || !!closest(el, (each) => matches(each, "tr,[role=row]")));
    if (best && (always || sharing(best).length < twins.length)) [spot[kind], twins] = [best, sharing(best)];
  }
  const secret = takesText(el) ? secretKind(el, name) : "";
  const settable = takesText(el) || el instanceof HTMLSelectElement || (el instanceof HTMLInputElement && role !== "button");
  const chosen = el instanceof HTMLSelectElement && [...el.selectedOptions].map((option) => option.label).join("\n");
  const multiline = el instanceof HTMLTextAreaElement || isRichText(el);
  return { ...spot, secret, settable, multiline, value: secret || !settable ? "" : CHECKABLE.has(role) ? String(isChecked(el)) : chosen || valueOf(el, role) };
}

/** The fields that were changed by hand since the last `edits`, in order. @type {Set<Element>} */
const edited = new Set();

/** @param {Event} event */
function noteEdit(event) {
  const [el] = event.composedPath();
  if (el instanceof Element && (event.isTrusted || el === openSelect) && edited.size < 200) edited.add(el);
}

function edits() {
  const listed = edited.size ? census() : [];
  const sights = [...edited].flatMap((el) => sight(el, listed) ?? []).filter((each) => each.settable);
  edited.clear();
  return sights;
}

// The page as it is rendered: through shadow roots and slots. The files of this
// folder are joined into one script, which runs in a world that pages cannot reach.

/**
 * A form's fields shadow its properties even in this world, so nodes that may be forms are read through their prototypes.
 * @type {(prototype: object, name: string) => (self: any, ...args: any[]) => any}
 */
const native = (prototype, name) => {
  const property = Object.getOwnPropertyDescriptor(prototype, name);
  return Function.prototype.call.bind(property?.get ?? property?.value);
};

/** @type {(el: Element, name: string) => string | null} */
const attr = native(Element.prototype, "getAttribute");
/** @type {(el: Element) => string} */
const tagOf = native(Element.prototype, "localName");
/** @type {(el: Element) => boolean} */
const hasAttributes = native(Element.prototype, "hasAttributes");
/** @type {(el: Element, selector: string) => boolean} */
const matches = native(Element.prototype, "matches");
/** @type {(el: Element, selector: string) => Element | null} */
const firstIn = native(Element.prototype, "querySelector");
/** @type {(el: Element) => DOMRect} */
const boxOf = native(Element.prototype, "getBoundingClientRect");
/** @type {(el: Element, options?: object) => boolean} */
const checkVisibility = native(Element.prototype, "checkVisibility");
/** @type {(node: Node) => Document | ShadowRoot} */
const rootOf = native(Node.prototype, "getRootNode");
const openRootOf = native(Element.prototype, "shadowRoot");
const slotOf = native(Element.prototype, "assignedSlot");
const parentNodeOf = native(Node.prototype, "parentNode");
const firstChildOf = native(Node.prototype, "firstChild");
const firstElementOf = native(Element.prototype, "firstElementChild");
const previousSiblingOf = native(Node.prototype, "previousSibling");
const nextSiblingOf = native(Node.prototype, "nextSibling");

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();

/** @type {(el: Element) => ShadowRoot | undefined} */
const shadowOf = (el) => openRootOf(el) ?? closedRoots.get(el);

/** @type {(el: Element) => boolean} */
const isShown = (el) => checkVisibility(el, { visibilityProperty: true });

/**
 * @param {Element} el
 * @returns {Node[]}
 */
function childrenOf(el) {
  if (el instanceof HTMLSlotElement && el.assignedNodes().length) return el.assignedNodes();
  const children = [];
  for (let child = firstChildOf(shadowOf(el) ?? el); child; child = nextSiblingOf(child)) children.push(child);
  return el instanceof HTMLDetailsElement && !el.open ? children.filter((child) => child.localName === "summary") : children;
}

/**
 * @param {Element} el
 * @returns {Element | null}
 */
function parentOf(el) {
  const parent = parentNodeOf(el);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = [...(closedRoots.get(parent)?.querySelectorAll("slot") ?? [])];
  return slotOf(el) ?? slots.find((slot) => slot.assignedElements().includes(el)) ?? parent;
}

/**
 * The element itself or its nearest ancestor that passes a test.
 * @param {Element | null} el
 * @param {(el: Element) => unknown} test
 */
function closest(el, test) {
  while (el && !test(el)) el = parentOf(el);
  return el;
}

/** @type {(el: Element | null, ancestor: Element) => boolean} */
const isWithin = (el, ancestor) => !!closest(el, (each) => each === ancestor);

/**
 * Every element below a root that matches, also inside shadow roots.
 * @param {string} selector
 * @param {Document | ShadowRoot} root
 * @returns {Element[]}
 */
function everywhere(selector, root = document) {
  const all = root.querySelectorAll("*");
  const own = selector === "*" ? all : root.querySelectorAll(selector);
  const found = [];
  // Both lists are in the document's order.
  for (let i = 0, next = 0, count = all.length; i < count; i++) {
    const el = all[i];
    if (el === own[next]) found.push(own[next++]);
    const shadow = shadowOf(el);
    if (shadow) for (const inner of everywhere(selector, shadow)) found.push(inner);
  }
  return found;
}

/** The document and every shadow root in it. */
const allRoots = () => [document, ...everywhere("*").flatMap((el) => shadowOf(el) ?? [])];

const ANY_CHANGE = { subtree: true, childList: true, characterData: true, attributes: true };

/**
 * Has an observer hear of every change to the document and the shadow trees in it.
 * @param {MutationObserver} observer
 */
function observeEverywhere(observer) {
  for (const root of allRoots()) observer.observe(root, ANY_CHANGE);
}

/**
 * Asks the document for an element, and then each shadow root that it leads into.
 * @param {(root: Document | ShadowRoot) => Element | null} pick
 */
function deepest(pick) {
  let el = pick(document);
  for (let shadow; el && (shadow = shadowOf(el)); ) {
    const inner = pick(shadow);
    if (!inner || rootOf(inner) !== shadow) break;
    el = inner;
  }
  return el;
}

const focused = () => deepest((root) => root.activeElement);

/**
 * The elements that an attribute such as aria-labelledby names.
 * @type {(el: Element, name: string) => Element[]}
 */
const referenced = (el, name) => attr(el, name)?.split(/\s+/).flatMap((id) => rootOf(el).getElementById(id) ?? []) ?? [];

/**
 * The value that a map has for a key, which is worked out the first time.
 * @type {<K, V>(known: Map<K, V>, key: K, find: (key: K) => V) => V}
 */
function remembered(known, key, find) {
  let value = known.get(key);
  if (value === undefined) known.set(key, (value = find(key)));
  return value;
}

/** Control characters, which delimit our own output, and characters that show nothing. */
const UNPRINTED = /[\0-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\ue000-\uf8ff]/g;

/** @type {(text: string) => string} */
const collapse = (text) => text.replace(UNPRINTED, "").replace(/\s+/g, " ");

/** @type {(text: string | null | undefined) => string} */
const tidy = (text) => (text ? collapse(text).trim() : "");

/** An error for the model to read. Its code is one of the link's. */
class Fault extends Error {
  /**
   * @param {"failed" | "invalid" | "stale"} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** The fault of an element that something lies over. */
class Covered extends Fault {}

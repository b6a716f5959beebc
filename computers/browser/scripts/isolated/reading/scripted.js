// Plain elements that script makes controls: cards, the rows of a sortable list, shapes and the cells of a grid.

const ACTIVE_CURSORS = new Set(["pointer", "grab", "move"]);

/**
 * Whether script makes a control of a plain element: "surely", or "maybe", which counts only if it holds no other.
 * @param {Element} el
 * @param {string} cursor
 * @param {string} parentCursor
 */
function scripted(el, cursor, parentCursor) {
  if (el === document.body || el === document.documentElement || heard.delegates.has(el)) return "";
  if ((cursor !== parentCursor && ACTIVE_CURSORS.has(cursor)) || heard.takesDrops.has(el)) return "surely";
  const attributed = hasAttributes(el);
  if (attributed && matches(el, "[onclick],[ondrop],[draggable=true]")) return "surely";
  const hints =
    "[ondblclick],[oncontextmenu],[onmousedown],[onmouseenter],[onmouseover],[aria-haspopup],[tabindex='0']";
  const hinted = attributed && matches(el, hints);
  return (hinted || heard.listens.has(el)) && tagOf(el) !== "label" ? "maybe" : "";
}

/**
 * Whether an element listens on behalf of its children, as a sortable list does: "surely", "maybe" or "".
 * @type {(el: Element, tag: string) => string}
 */
function listensForItems(el, tag) {
  if (!heard.listens.has(el) || heard.delegates.has(el) || el === document.body || isPageRoot(el)) return "";
  const isList = LISTS.has(tag) || tag === "tbody" || tag === "svg" || attr(el, "role") === "list";
  const presses = heard.presses.has(el);
  if (!isList && !presses) return "";
  const children = childrenOf(el);
  if (children.some((child) => child instanceof Text && child.data.trim())) return "";
  if (isList && tag !== "svg") return presses ? "surely" : "maybe";
  const items = children.filter((child) => child instanceof Element).filter(isShown);
  const kinds = new Set(items.map((item) => `${tagOf(item)}.${item.classList[0]}`));
  if (heard.takesDrops.has(el) && presses && kinds.size <= 2) return "surely";
  return items.length > 1 && kinds.size === 1 && items.every((item) => tag === "svg" || hasText(item)) ? "maybe" : "";
}

/** The cells that were listed as a grid's. @type {WeakSet<Element>} */
const gridCells = new WeakSet();

/**
 * The role under which a plain element is listed.
 * @param {Element} el
 */
function scriptedRole(el) {
  if (gridCells.has(el)) return "gridcell";
  return tagOf(el) === "canvas" ? "canvas" : "button";
}

/**
 * The name of an element that only script makes a control: its text, or failing that whatever tells it from others.
 * @param {Element} el
 */
function scriptedName(el) {
  if (gridCells.has(el)) return nameOf(el, "option");
  const name = nameOf(el, "button");
  if (name) return name;
  return el instanceof SVGElement ? shapeName(el) : kindOf(el) || tagOf(el);
}

/** @type {(el: Element) => string} */
const kindOf = (el) => wordsIn(attr(el, "class")?.trim().split(/\s+/).at(-1));

/**
 * A shape goes by the text of its group, and a small part of the group also by what it is.
 * @param {Element} el
 */
function shapeName(el) {
  const group = closest(el, (each) => matches(each, "svg,g:has(text)"));
  const label = group && tagOf(group) === "g" ? tidy(group.textContent) : "";
  const wrapper = parentOf(el);
  const kind = (wrapper && wrapper !== group && tagOf(wrapper) === "g" && kindOf(wrapper)) || kindOf(el) || tagOf(el);
  if (!group || !label || label.length > MAX_NAME) return kind;
  return isMainShape(el, group) ? label : `${kind} of ${label}`;
}

/** @type {(shape: Element, group: Element) => boolean} */
const isMainShape = (shape, group) =>
  boxOf(shape).width * boxOf(shape).height > (boxOf(group).width * boxOf(group).height) / 2;

/** @type {(group: Element) => boolean} */
const hasListedMainShape = (group) =>
  group instanceof SVGElement &&
  [...group.children].some((shape) => refNumbers.has(shape) && isMainShape(shape, group));

/**
 * Finds the first run of a card's own words among the pieces that were written for it. They become its name.
 * @param {string[]} pieces
 * @param {number} start
 * @returns {{from: number, to: number} | undefined}
 */
function firstWords(pieces, start) {
  const isWords = (/** @type {string} */ piece) =>
    !/[\n\x01\x04\x05\x06\u200b]|^(-|#+|\w+\.) $|^ \(image: /.test(piece);
  for (let from = start; from < pieces.length; from++) {
    if (pieces[from].includes("\x02link\x02")) return undefined;
    if (!isWords(pieces[from]) || !/[\p{L}\p{N}]/u.test(pieces[from])) continue;
    let to = from;
    while (to < pieces.length && isWords(pieces[to])) to++;
    return { from, to };
  }
  return undefined;
}

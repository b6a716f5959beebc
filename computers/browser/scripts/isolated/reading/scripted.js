// Plain elements that script makes controls: cards, the rows of a sortable list, shapes and the cells of a grid.

const ACTIVE_CURSORS = new Set(["pointer", "grab", "move"]);
/** The most pieces that a card is written in. Anything larger is a part of the page. */
const MAX_CARD_PIECES = 300;
/** The state of a control whose name is text of the page, and goes on after the marker where it is cut. */
const SPILLS = " spills";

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

/** @type {(tag: string, role: string, setting: Setting) => boolean} */
const isGridCell = (tag, role, { inGrid, cursor }) =>
  role === "gridcell" || (tag === "td" && !role && (!!inGrid || cursor === "cell"));

/**
 * Whether an element is a control by its own listeners or by its parent's.
 * @type {(el: Element, setting: Setting, outer: Setting) => string}
 */
function certaintyOf(el, setting, outer) {
  // Some grids put a handle for resizing after every cell.
  if (outer.amongCells && !firstChildOf(el) && !matches(el, CELLS)) return "";
  if (el instanceof SVGElement && setting.style?.pointerEvents === "none") return "";
  const own = scripted(el, setting.cursor, outer.cursor);
  // A box that scrolls takes the focus for its keys alone.
  if (own === "maybe" && setting.pane?.el === el && hasScrollBar(el)) return "";
  if (!outer.items || !(hasText(el) || el instanceof SVGElement || firstIn(el, MEDIA))) return own;
  return outer.items === "surely" ? "item" : own || "maybe";
}

/**
 * Gives a plain element that has just been written its marker, if it counts as a control.
 * @param {Rendering} out
 * @param {Element} el
 * @param {Setting} setting
 * @param {{certainty: string, start: number, held: number}} written its first piece, and how many controls it holds
 */
function markScripted(out, el, setting, { certainty, start, held }) {
  out.pieces[start - 1] = "";
  const text = out.pieces.length - start > MAX_CARD_PIECES ? undefined : out.pieces.slice(start).join("");
  const words = text === undefined ? "…" : tidy(text.replace(/\x01[^\x01]*\x01/g, ""));
  const isLeaf = !held && text !== undefined && text.length <= MAX_NAME && !/[\x01\x04]/.test(text);
  const isMoved = held > 1 && (certainty === "item" || matches(el, `[draggable=true],${LABELLED}`));
  const wraps = held > 0 && !words && (certainty === "cell" || !(isMoved || heard.takesDrops.has(el)));
  const isCovered = held > 0 && (setting.amongCells ? !!firstIn(el, "[role=gridcell]") : hasListedMainShape(el));
  const standsAside = certainty === "maybe" ? !isLeaf : wraps || isCovered;
  if (standsAside || boxOf(el).width + boxOf(el).height === 0) return;
  if (certainty === "cell") gridCells.add(el);

  const role = scriptedRole(el);
  if (certainty === "cell" && isLeaf) {
    out.pieces.length = start;
    out.pieces[start - 1] = out.marker(el, role, text.replace(/\s+/g, " ").trim() || iconInside(el));
  } else if (matches(el, LABELLED)) {
    out.pieces[start - 1] = out.marker(el, role, scriptedName(el));
  } else if (isLeaf && !text.includes(CELL_MARK)) {
    out.pieces.length = start;
    out.pieces[start - 1] = out.marker(el, role, scriptedName(el));
  } else {
    nameByFirstWords(out, el, role, start);
  }
}

/**
 * Lists a control that holds more than a name can. Its marker takes the place of its first words, so that these
 * are read once. What is too large to be a card, or begins with a link, is named before its text.
 * @type {(out: Rendering, el: Element, role: string, start: number) => void}
 */
function nameByFirstWords(out, el, role, start) {
  const run = firstWords(out.pieces, start);
  const words = run ? out.pieces.slice(run.from, run.to).join("").replace(/ +/g, " ").trim() : "";
  const isCard = out.pieces.length - start <= MAX_CARD_PIECES && !firstIn(el, "tr ~ tr, [role=row]");
  if (!run || !isCard || words.length > MAX_FIELD) {
    const title = firstIn(el, "h1,h2,h3,h4,a[href]");
    out.pieces[start - 1] = out.marker(el, role, title ? scriptedName(title) : words || scriptedName(el));
    return;
  }
  out.pieces.fill("", run.from, run.to);
  out.pieces[start - 1] = "";
  out.pieces[run.from] = out.marker(el, role, words, words.length > MAX_NAME ? SPILLS : "");
}

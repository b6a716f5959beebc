// Where elements and frames are, and whether a click can reach them.

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 */

/** The ids by which the browser knows the frames that these elements hold. @type {WeakMap<Element, string>} */
const frameIDs = new WeakMap();
/** @type {Map<string, WeakRef<Element>>} */
const frameElements = new Map();

/**
 * @param {Element} el
 * @param {string} id
 */
function adoptFrame(el, id) {
  frameIDs.set(el, id);
  frameElements.set(id, new WeakRef(el));
}

/** @type {(box: Box) => Box} */
const plainBox = ({ x, y, width, height }) => ({ x, y, width, height });

/** @type {(point: Point) => Element | null} */
const hitAt = ({ x, y }) => deepest((root) => root.elementFromPoint(x, y));

/**
 * The box in which a frame shows its document, and by how much that is scaled.
 * @param {string} id
 */
function frameBox(id) {
  const el = frameElements.get(id)?.deref();
  if (!(el instanceof HTMLElement) || !el.isConnected) throw new Fault("stale", "That frame is no longer on the page.");
  const { x, y, width, height } = boxOf(el);
  const style = getComputedStyle(el);
  const scale = el.offsetWidth ? width / el.offsetWidth : 1;
  const left = (el.clientLeft + parseFloat(style.paddingLeft)) * scale;
  const top = (el.clientTop + parseFloat(style.paddingTop)) * scale;
  return { x: x + left, y: y + top, width: Math.max(0, width - left), height: Math.max(0, height - top), scale };
}

/**
 * Turns a point of a child frame into one of this frame, scrolling until a click there would reach the child.
 * @param {{id: string, point: Point}} child
 */
async function reachFrame({ id, point }) {
  const here = () => {
    const { x, y, scale } = frameBox(id);
    return { x: x + point.x * scale, y: y + point.y * scale };
  };
  const el = /** @type {Element} */ (frameElements.get(id)?.deref());
  if (hitAt(here()) === el) return here();
  scrollToward(el, "center");
  if (hitAt(here()) !== el) scrollBy({ left: here().x - innerWidth / 2, top: here().y - innerHeight / 2, behavior: "instant" });
  await painted();
  if (hitAt(here()) !== el) throw covered("The frame that holds it", el, hitAt(here()));
  return here();
}

/** @type {(el: Element, block: ScrollLogicalPosition) => void} */
const scrollToward = (el, block) => Element.prototype.scrollIntoView.call(el, { block, inline: "center", behavior: "instant" });

/** Where to try a click within a box: its middle first. */
const SPOTS = [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.15], [0.5, 0.85], [0.03, 0.1], [0.97, 0.9]];

/**
 * The points of an element that are in the viewport.
 * @param {Element} el
 * @returns {Point[]}
 */
function pointsOn(el) {
  return [...Element.prototype.getClientRects.call(el)].slice(0, 4).flatMap((box) => {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    return right > left && bottom > top ? SPOTS.map(([x, y]) => ({ x: left + (right - left) * x, y: top + (bottom - top) * y })) : [];
  });
}

/**
 * Whether a click on hit works el and nothing else. Widgets often lay a plain sibling, such as a placeholder, over their field.
 * @param {Element | null} hit
 * @param {Element} el
 */
function reaches(hit, el) {
  if (!hit || frameIDs.has(hit)) return false;
  const subject = subjectOf(hit);
  if (subject === subjectOf(el)) return true;
  if (roleOf(subject) || isSubmitButton(subject) || (refNumbers.has(subject) && !isWithin(el, subject))) return false;
  const root = rootOf(el);
  // Text that is slotted into a control is hit as the control's host.
  if (isWithin(hit, el) || (root instanceof ShadowRoot && hit === root.host && !!firstIn(el, "slot"))) return true;
  return wrappersOf(el).some((wrapper) => isWithin(hit, wrapper));
}

/**
 * The box that a combobox's own element is only a small part of, if there is one.
 * @param {Element} el
 */
function wrappersOf(el) {
  const parent = roleOf(el) === "combobox" && el instanceof HTMLInputElement && parentOf(el);
  return parent && boxOf(parent).height < 120 ? [parent] : [];
}

/**
 * Finds a point at which a click reaches an element, scrolling if need be.
 * @param {Element} el
 */
function reach(el) {
  const surfaces = [el, ...wrappersOf(el), ...labelsOf(el), ...(getComputedStyle(el).display === "contents" ? el.children : [])];
  for (const block of /** @type {const} */ ([null, "center", "start", "end"])) {
    for (const surface of surfaces) {
      if (block) scrollToward(surface, block);
      const point = pointsOn(surface).find((each) => reaches(hitAt(each), el));
      if (point) return point;
    }
  }
  const [point] = surfaces.filter(isShown).flatMap(pointsOn);
  throw covered(describe(el), el, point ? hitAt(point) : null);
}

/**
 * @param {string} what
 * @param {Element} el
 * @param {Element | null} hit what a click would fall on instead
 */
function covered(what, el, hit) {
  if (!hit || isWithin(el, hit)) return new Fault("invalid", `${what} is hidden or takes no clicks, so nothing was done.`);
  const layer = closest(hit, (each) => !isWithin(el, each) && (/fixed|sticky/.test(getComputedStyle(each).position) || matches(each, "dialog,[role$=dialog]")));
  // A backdrop says nothing, but the dialog that it belongs to does.
  const dialog = !nameOf(layer ?? hit, "button") && everywhere("dialog[open],[role$=dialog]").findLast(isShown);
  const blocker = dialog || (layer ?? hit);
  const controls = everywhere("*").filter((each) => refNumbers.has(each) && each !== blocker && isWithin(each, blocker) && isShown(each));
  const offer = controls.length ? `, which has ${controls.slice(-5).map(describe).join(", ")}` : "";
  return new Covered("invalid", `${what} is covered, so nothing was done. Deal first with what covers it${offer}: ${describe(blocker)}`);
}

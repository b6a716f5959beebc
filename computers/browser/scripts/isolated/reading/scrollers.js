// Boxes that scroll, by a scroll bar or by the wheel alone, and the page itself.

/** @type {(el: Element) => boolean} */
const overflows = (el) => el.scrollHeight > el.clientHeight + 1;

/** @type {(el: Element) => boolean} */
const isPageRoot = (el) => el === document.documentElement || el === document.scrollingElement;

/**
 * Whether an element has a scroll bar of its own. The body's overflow is the page's, unless the root sets one too.
 * @param {Element} el
 */
function hasScrollBar(el) {
  if (isPageRoot(el) || !/auto|scroll/.test(getComputedStyle(el).overflowY) || !overflows(el)) return false;
  return el !== document.body || getComputedStyle(document.documentElement).overflowY !== "visible";
}

/** @type {(el: Element) => boolean} */
const hearsWheel = (el) => heard.wheels.has(el) && !heard.delegates.has(el) && el !== document.body && !isPageRoot(el);

/** @type {(el: Element) => boolean} */
const hasText = (el) => /\S/.test(el.textContent ?? "");

/**
 * How much of a box lies out of view, in words.
 * @param {Element} el
 */
function scrollState(el) {
  const above = Math.round(Math.abs(el.scrollTop));
  return `${above} px above, ${Math.max(0, el.scrollHeight - el.clientHeight - above)} px below`;
}

class Scroller {
  /** @param {Element} el */
  constructor(el) {
    this.el = el;
  }

  /** The part of the viewport in which its content shows. */
  view() {
    if (isPageRoot(this.el)) return new DOMRect(0, 0, this.el.clientWidth, innerHeight);
    const { x, y } = boxOf(this.el);
    return new DOMRect(x + this.el.clientLeft, y + this.el.clientTop, this.el.clientWidth, this.el.clientHeight);
  }

  position() {
    return this.el.scrollTop;
  }

  /**
   * Scrolls, waits for a frame, and returns how far it got.
   * @param {number} distance
   */
  async moveBy(distance) {
    const from = this.position();
    this.el.scrollBy({ top: distance, behavior: "instant" });
    const moved = this.position() - from;
    if (moved) await painted();
    return moved;
  }
}

/** A box with no scroll bar, whose script moves its content when the wheel turns, as a code editor's does. */
class WheelScroller extends Scroller {
  /** How far the content moves for each unit of the wheel. */
  gearing = 1;

  /**
   * @param {Element} el
   * @param {Element} content an element that is as tall as all of the content, and moves with it
   */
  constructor(el, content) {
    super(el);
    this.content = content;
  }

  position() {
    return this.view().top - boxOf(this.content).top;
  }

  /** @param {number} distance */
  async moveBy(distance) {
    const from = this.position();
    let left = distance;
    for (let turns = 0; turns < 4 && Math.abs(left) > 10 && left * distance > 0; turns++) {
      const deltaY = left / this.gearing;
      const before = this.position();
      const target = rowsIn(this.el)?.holder ?? this.content;
      wire?.dispatchEvent(new Event("gesture"));
      const turn = { deltaY, wheelDeltaY: -deltaY, bubbles: true, cancelable: true, composed: true };
      target.dispatchEvent(new WheelEvent("wheel", turn));
      await painted();
      const moved = this.position() - before;
      if (!moved) break;
      // A move that ends at an edge says nothing of the gearing, and falls far short.
      if (moved / deltaY > 0.2) this.gearing = moved / deltaY;
      left -= moved;
    }
    return this.position() - from;
  }
}

/**
 * What scrolls an element into view.
 * @param {Element} el
 * @returns {Scroller}
 */
function scrollerAround(el) {
  for (let each = parentOf(el); each; each = parentOf(each)) {
    const bar = hasScrollBar(each);
    if (bar && hasText(each)) return new Scroller(each);
    // An empty box with a scroll bar stands in for content that is drawn beside it.
    const clips = bar || (/hidden|clip/.test(getComputedStyle(each).overflowY) && overflows(each));
    const listener = clips && closest(each, (outer) => hearsWheel(outer) && hasText(outer));
    if (listener) return new WheelScroller(listener, el);
  }
  return new Scroller(document.scrollingElement ?? document.documentElement);
}

/**
 * Scrolls what holds an element, or else the page or its main pane, and says where that now is.
 * @param {Element | null} el
 * @param {number} distance
 */
async function scrollPane(el, distance) {
  const editor = undrawn.find((each) => each.list?.scroller instanceof WheelScroller && isWithin(el, each.el));
  if (editor?.list) return `Scrolled by ${Math.round(await editor.list.scroller.moveBy(distance))} pixels.`;
  const page = document.scrollingElement;
  const area = (/** @type {Element} */ each) => each.clientWidth * each.clientHeight;
  const largest = () =>
    everywhere("*")
      .filter(hasScrollBar)
      .sort((a, b) => area(b) - area(a))[0];
  const pane = closest(el, hasScrollBar) ?? (page && overflows(page) ? page : largest());
  if (!pane) return "";
  pane.scrollBy({ top: distance, behavior: "instant" });
  const [at, most] = [Math.round(pane.scrollTop), pane.scrollHeight - pane.clientHeight];
  return `Scrolled to ${at >= most - 1 ? "the bottom" : at <= 0 ? "the top" : `${at} of ${most} pixels`}.`;
}

/** @type {(el: Element) => boolean} */
const scrollsSideways = (el) =>
  el.scrollWidth > el.clientWidth + 1 && (isPageRoot(el) || /auto|scroll/.test(getComputedStyle(el).overflowX));

/**
 * Scrolls sideways what holds an element or the element's own table, or else the page's, and says where that now is.
 * @param {Element | null} el
 * @param {number} distance
 */
function scrollAcross(el, distance) {
  const table = undrawn.find((each) => each.table && (!el || each.el === el))?.table;
  const pane =
    (table && sidewaysScroller(table)) ?? closest(el, scrollsSideways) ?? everywhere("*").find(scrollsSideways);
  if (!pane) return "";
  pane.scrollBy({ left: distance, behavior: "instant" });
  return `Scrolled across to ${Math.abs(Math.round(pane.scrollLeft))} of ${pane.scrollWidth - pane.clientWidth} pixels.`;
}

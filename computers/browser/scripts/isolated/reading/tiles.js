// Pictures of more than the viewport, which are made of tiles, and the places of the refs in a picture.

/** What the picture that is under way has changed, and must put back. @type {(() => void)[]} */
let afterPicture = [];

/** @type {(a: DOMRect, b: DOMRect) => DOMRect} */
function intersection(a, b) {
  const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  const [right, bottom] = [Math.min(a.right, b.right), Math.min(a.bottom, b.bottom)];
  return new DOMRect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
}

/**
 * Makes the bars that stay in place transparent, so that they are not in every tile. The DOM is not touched.
 * @param {Element} subject
 */
function hideFloatingBars(subject) {
  for (const el of everywhere("*")) {
    const { position } = getComputedStyle(el);
    const floats = position === "fixed" || (position === "sticky" && boxOf(el).top < innerHeight / 2);
    // A table keeps its own frozen columns.
    const belongs = isWithin(subject, el) || (!isPageRoot(subject) && isWithin(el, subject));
    if (!floats || belongs || getComputedStyle(el).opacity === "0") continue;
    const animation = Element.prototype.animate.call(el, { opacity: [0, 0] }, { fill: "forwards" });
    afterPicture.push(() => animation.cancel());
  }
}

/**
 * Scrolls until an element, or the page, shows from a height on. It gives the part that then shows, and the whole size.
 * @param {{ref: string, from: number, index: number}} tile
 */
async function showTile({ ref, from, index }) {
  const page = document.scrollingElement ?? document.documentElement;
  const el = ref ? elementAt(ref) : page;
  const scrollsItself = el === page || hasScrollBar(el);
  const scroller = scrollsItself ? new Scroller(el) : scrollerAround(el);
  const viewport = new DOMRect(0, 0, innerWidth, innerHeight);
  const content = () => {
    if (!scrollsItself) return boxOf(el);
    const { x, y, width } = scroller.view();
    return new DOMRect(x, y - el.scrollTop, width, el.scrollHeight);
  };
  if (index === 0) {
    const top = el.scrollTop;
    if (scrollsItself) afterPicture.push(() => el.scrollTo({ top, behavior: "instant" }));
    if (el !== page) scrollToward(el, boxOf(el).height > innerHeight ? "start" : "center");
    await painted();
  }
  const view = () => intersection(scroller.view(), viewport);
  const start = () => content().top + from;
  if (start() < view().top - 1 || content().bottom > view().bottom + 1) await scroller.moveBy(start() - view().top);
  if (el === page ? from > 0 : content().height > innerHeight / 2) hideFloatingBars(el);
  await workDone(LIMITS.late); // for pictures and rows that load as they come into view
  const { x, width, height } = content();
  const shown = intersection(new DOMRect(x, start(), width, Math.max(0, height - from)), view());
  const pane =
    el === page && !overflows(page) ? everywhere("*").find((each) => refOf(each) && hasScrollBar(each)) : null;
  return { box: plainBox(shown), skipped: shown.top - start(), width, height, pane: pane ? refOf(pane) : "" };
}

function endTiles() {
  for (const undo of afterPicture) undo();
  afterPicture = [];
}

/** The refs of what is in view and not covered, with their boxes. */
function refsInView() {
  return [...refElements].flatMap(([number, held]) => {
    const el = held.deref();
    const surface =
      el?.isConnected && [el, ...labelsOf(el)].find((each) => pointsOn(each).some((at) => isWithin(hitAt(at), each)));
    return surface ? [{ ref: `e${number}`, box: plainBox(boxOf(surface)) }] : [];
  });
}

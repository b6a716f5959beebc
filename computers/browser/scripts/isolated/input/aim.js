// Following a control that moves, or is drawn anew, as the pointer arrives.

/**
 * Where a click is aimed, and what tells its element from others.
 * @typedef {{point: Point, role: string, name: string, states: string, row: string}} Aim
 */

/** @type {(el: Element) => string} */
const rowTextOf = (el) =>
  closest(el, (each) => matches(each, "tr,[role=row],li,[role=listitem],article"))?.textContent ?? "";

/** @type {(el: Element, point: Point) => Aim} */
function aimAt(el, point) {
  const role = roleOf(el);
  return { point, role, name: scriptedName(el), states: statesOf(el, role), row: rowTextOf(el) };
}

/**
 * The new element that has taken the place of the one that was aimed at. One with a ref was there before it.
 * @param {Aim} aim
 */
function twinAt({ point, role, name, row }) {
  /** @type {(each: Element) => boolean} */
  const isTwin = (each) => !refOf(each) && roleOf(each) === role && scriptedName(each) === name;
  const twin = closest(hitAt(point), isTwin);
  return twin && rowTextOf(twin) === row ? twin : null;
}

/** Prepares the last click again, for where its element is now. */
function aimAgain() {
  const { el, action, effects, aim } = /** @type {Guarded} */ (lastGesture);
  const next = el.isConnected && isShown(el) ? el : aim && twinAt(aim);
  if (!next || essenceOf(planOf(next, action).impacts.map(effectOf)) !== essenceOf(effects)) {
    throw new Fault("stale", "The element changed as the pointer arrived, so nothing was done. Read the page again.");
  }
  return { ...prepareOn(next, action), effects };
}

/**
 * Whether a button was pressed, and then moved or was drawn anew before it could be clicked.
 * @param {Guarded} gesture
 */
function wasLost({ el, action, aim, verdict, clicked }) {
  if (!aim || verdict !== "hit" || clicked || action.Kind !== "click" || action.Button !== "left") return false;
  const role = roleOf(subjectOf(el));
  if (role !== "button" && role !== "link" && !CHECKABLE.has(role)) return false;
  // One that acts as soon as it is pressed goes away or shows its new state.
  const now = el.isConnected ? el : twinAt(aim);
  if (!now || !isShown(now) || statesOf(now, aim.role) !== aim.states) return false;
  const { left, right, top, bottom } = boxOf(now);
  const { x, y } = aim.point;
  return now !== el || (!labelsOf(el).length && (x < left || x > right || y < top || y > bottom));
}

/** Waits until what a drag has set in motion is at rest. */
async function rested() {
  const brief = document.getAnimations().filter(({ effect }) =>
    Number(effect?.getComputedTiming().endTime) <= LIMITS.animation);
  await within(LIMITS.animation, (done) => Promise.allSettled(brief.map((each) => each.finished)).then(done));
  await painted();
}

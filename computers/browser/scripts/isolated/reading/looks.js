// Changes in how a page looks that are not changes in its text: colours, shapes, canvases and fades.

/** How many changes of one action are kept, and how long a fade is waited for, in ms and in frames. */
const LOOKS = { kept: 300, fade: 1200, frames: 40 };

/**
 * The attributes that changed since the action began, with their first values.
 * @type {Map<Element, Map<string, string>>}
 */
const restyled = new Map();
/** The elements whose style never comes to rest, which are not waited for again. @type {WeakSet<Element>} */
const restless = new WeakSet();
let canvasDrawn = false;
let shapesChanged = false;

const lookChanges = new MutationObserver((changes) => {
  for (const { target, attributeName, oldValue } of changes) {
    if (!(target instanceof Element) || restyled.size >= LOOKS.kept) continue;
    shapesChanged ||= !attributeName && target instanceof SVGElement;
    const before = restyled.get(target) ?? new Map();
    if (attributeName && !before.has(attributeName)) restyled.set(target, before.set(attributeName, oldValue ?? ""));
  }
});

function watchLooks() {
  restyled.clear();
  canvasDrawn = shapesChanged = false;
  lookChanges.observe(document, { subtree: true, childList: true, attributes: true, attributeOldValue: true });
}

/**
 * Whether a change of an attribute shows, and is more than a sign of the pointer or the focus.
 * @type {(el: Element, name: string, before: string) => boolean}
 */
function altersLook(el, name, before) {
  const now = attr(el, name) ?? "";
  const essence = (/** @type {string} */ value) => tidy(value.replace(/\S*(focus|hover|ripple)\S*/gi, ""));
  const styles =
    el instanceof SVGElement || /^(class|style|src|srcset|bgcolor|data-(state|.*theme|.*mode))$/.test(name);
  return styles && essence(now) !== essence(before) && isShown(el) && !restless.has(el);
}

/** What has changed in looks since the action began: "canvas", "style" or "". It is told once. */
function changeOfLooks() {
  const styled = () =>
    [...restyled].some(([el, before]) => [...before].some(([name, value]) => altersLook(el, name, value)));
  const change = canvasDrawn ? "canvas" : shapesChanged || styled() ? "style" : "";
  lookChanges.disconnect();
  restyled.clear();
  canvasDrawn = shapesChanged = false;
  return change;
}

/** @type {(style: string | null | undefined) => string} */
const motionIn = (style) => String(style?.match(/\b(opacity|transform|height):[^;]*/g) ?? "");

/** The elements with text whose opacity, place or height a script has set since the action began. */
function movedByScript() {
  const moved = [...restyled].filter(
    ([el, before]) => before.has("style") && motionIn(before.get("style")) !== motionIn(attr(el, "style")),
  );
  return moved.map(([el]) => el);
}

/** The elements that a script has made less than opaque, as at the start of a fade. */
const fadedByScript = () =>
  [...document.querySelectorAll("[style*=opacity]")].filter((el) => Number(getComputedStyle(el).opacity) < 1);

/**
 * Waits while a script moves or fades some elements, frame by frame.
 * @param {Element[]} candidates
 */
async function scriptedMotionDone(candidates) {
  let moving = candidates.filter((el) => !restless.has(el) && hasText(el));
  const until = performance.now() + LOOKS.fade;
  let frames = 0;
  // On a busy machine frames are far apart.
  const hasTime = () => performance.now() < until + (frames < LOOKS.frames ? LOOKS.fade : 0);
  for (; moving.length && hasTime(); frames += 2) {
    const before = moving.map((el) => attr(el, "style"));
    await within(LOOKS.fade, (done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    moving = moving.filter((el, i) => el.isConnected && attr(el, "style") !== before[i]);
  }
  for (const el of moving) restless.add(el);
  // The end of one fade often begins the next step.
  if (frames > 2 && !moving.length) await workDone(LIMITS.animation);
}

/** The repeating animations that are paused while nobody uses the page. @type {Animation[]} */
let restingAnimations = [];

/** @param {boolean} resting */
function setResting(resting) {
  // To play one that the page has since cancelled would bring it back.
  for (const each of restingAnimations) if (each.playState === "paused") each.play();
  const all = resting ? allRoots().flatMap((root) => root.getAnimations()) : [];
  restingAnimations = all.filter(
    (each) => each.playState === "running" && Number(each.effect?.getComputedTiming().iterations) > 1,
  );
  for (const each of restingAnimations) each.pause();
}

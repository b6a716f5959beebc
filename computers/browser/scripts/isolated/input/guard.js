// A page can change between a check and the input that follows it. These listeners
// come before any of the page's own, and swallow a gesture that would miss.

const POINTER_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
const KEY_EVENTS = ["keydown", "keypress", "beforeinput", "keyup"];

/**
 * @typedef {object} Guarded
 * @property {Element} el
 * @property {Action} action
 * @property {Plan} plan
 * @property {Effect[]} effects
 * @property {() => boolean} unchanged
 * @property {boolean} submits
 * @property {Aim} [aim]
 * @property {boolean} [clicked]
 * @property {unknown} [work] what its commit returned
 * @property {"hit" | "missed" | "cut" | "lost"} [verdict]
 */

/** @type {Guarded | undefined} */
let guarded;
/** The last gesture, also once it is over. @type {Guarded | undefined} */
let lastGesture;

/** Ends the guard, and says what became of its gesture. */
function release() {
  if (guarded && wasLost(guarded)) guarded.verdict = "lost";
  const verdict = guarded?.verdict;
  guarded = undefined;
  return { verdict };
}

/** @type {(gesture: Guarded) => boolean} */
const isUnchanged = (gesture) => {
  rootIndexes.clear();
  try {
    return gesture.unchanged();
  } catch {
    return false;
  }
};

/** @param {Event} event */
function checkGesture(event) {
  if (!guarded || !event.isTrusted) return;
  const { el, plan } = guarded;
  const byPointer = POINTER_EVENTS.includes(event.type);
  if (!(byPointer ? ["click", "drag", "cell"] : ["key", "keys"]).includes(plan.by)) return;
  const hit = event instanceof MouseEvent ? hitAt({ x: event.clientX, y: event.clientY }) : null;
  if (!guarded.verdict) {
    const onTarget = byPointer ? reaches(hit, el) : (focused() ?? document.documentElement) === el;
    guarded.verdict = onTarget && isUnchanged(guarded) ? "hit" : "missed";
  } else if (guarded.verdict === "hit" && !guarded.submits) {
    // The first event of a gesture may put a submit button under the last.
    const under = event.type === "click" ? hit && isWithin(hit, /** @type {Element} */ (event.target)) && hit : event.type === "keypress" && focused();
    const key = event instanceof KeyboardEvent && { Enter: "Enter", " ": "Space" }[event.key];
    if (under && (key ? keyImpacts(under, key) : byPointer ? [activation(under)] : []).some((impact) => impact.submits)) guarded.verdict = "cut";
  }
  if (event.type === "click" && reaches(hit, el)) guarded.clicked = true;
  if (guarded.verdict === "hit") return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Does the work of a plan that needs no input from the browser. */
function commit() {
  if (!guarded) return;
  wire?.dispatchEvent(new Event("gesture"));
  if (isUnchanged(guarded)) guarded.work = guarded.plan.commit?.();
  else guarded.verdict = "missed";
  return guarded?.work;
}

/** The element of the prepared gesture, for the browser to hand files to. */
const guardedElement = () => guarded?.el;

/**
 * Says how the result of a gesture differs from what was asked, and whether to type it again.
 * @param {Guarded} [gesture]
 */
async function mismatchOf(gesture) {
  const mismatch = (gesture?.verdict !== "missed" && (await gesture?.plan.check?.())) || "";
  return { mismatch, retype: mismatch && gesture?.plan.retype?.() ? gesture.plan.text : "" };
}

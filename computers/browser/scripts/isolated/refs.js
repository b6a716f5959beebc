// Refs name elements for as long as they live. Their numbers come from the thread, so that no two frames share one.

/** @type {WeakMap<Element, number>} */
const refNumbers = new WeakMap();
/**
 * The refs of scroll boxes and pictures. They are no controls, so a click inside one is not put down to it.
 * @type {WeakMap<Element, number>}
 */
const placeNumbers = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const refElements = new Map();
const collectedRefs = new FinalizationRegistry((/** @type {number} */ number) => refElements.get(number)?.deref() || refElements.delete(number));
let nextRef = 0;

/**
 * Starts numbering at first. Refs from known on were given in an answer that never arrived, and are taken back.
 * @param {number} first
 * @param {number} known
 */
function numberFrom(first, known) {
  if (nextRef > known) {
    dropCachedPlans();
    for (const [number, held] of refElements) {
      if (number < known) continue;
      const el = held.deref();
      if (el) refNumbers.delete(el);
      if (el) placeNumbers.delete(el);
      refElements.delete(number);
    }
  }
  nextRef = first;
}

/** @param {Element} el */
function refOf(el) {
  const number = refNumbers.get(el) ?? placeNumbers.get(el);
  return number === undefined ? "" : `e${number}`;
}

/** @param {Element} el */
function giveRef(el, numbers = refNumbers) {
  let number = refNumbers.get(el) ?? placeNumbers.get(el);
  if (number === undefined) {
    number = nextRef++;
    refElements.set(number, new WeakRef(el));
    collectedRefs.register(el, number);
  }
  numbers.set(el, number);
  return `e${number}`;
}

/** @param {string} ref */
function elementAt(ref) {
  const el = refElements.get(Number(ref.slice(1)))?.deref();
  if (!el || !closest(el, (each) => each === document.documentElement)) {
    throw new Fault("stale", `${ref} is no longer on the page. Read the page again for current refs.`);
  }
  return el;
}

// Waiting for what an action or a load has set off.

/** The longest waits, in ms: for an action's work, a new page's, a late script's, for images and frames, and for an animation. */
const LIMITS = { action: 5000, page: 3000, late: 1000, load: 1500, animation: 500, cover: 1000 };

/** The private line to hooks.js. @type {HTMLElement | undefined} */
let wire;
let downloadAsked = false;
let requestsBegun = 0;
/** Animations that started earlier are not an action's doing. */
let actionStart = 0;

/** @param {Event} hello */
function connectHooks(hello) {
  const line = /** @type {SubmitEvent} */ (hello).submitter;
  if (!line || wire) return;
  hello.preventDefault();
  hello.stopImmediatePropagation();
  wire = line;
  for (const [meaning, elements] of Object.entries(heard)) {
    line.addEventListener(meaning, (event) => {
      const { submitter, relatedTarget } = /** @type {SubmitEvent & FocusEvent} */ (event);
      elements.add(submitter ?? relatedTarget ?? line);
    });
  }
  line.addEventListener("drew", () => (canvasDrawn = true));
  line.addEventListener("request", (event) => {
    requestsBegun++;
    const address = URL.parse(String(/** @type {CustomEvent} */ (event).detail), document.baseURI);
    if (address) notify({ kind: "request", value: address.href.replace(/#.*/, "") });
  });
  line.addEventListener("insideRoot", () => {
    const root = line.getRootNode();
    if (root instanceof ShadowRoot) closedRoots.set(root.host, root);
  });
}

function beginAction() {
  downloadAsked = false;
  actionStart = performance.now();
  forgetListing();
  dropCachedPlans();
  watchAlerts();
  watchLooks();
  wire?.dispatchEvent(new Event("act"));
}

/**
 * Waits until `start` calls back, or for at most limit ms.
 * @param {number} limit
 * @param {(done: () => void) => void} start
 * @returns {Promise<void>}
 */
function within(limit, start) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, limit);
    start(() => resolve(clearTimeout(timer)));
  });
}

/** Waits for a whole frame, by which time scroll handlers and observers have run. */
const painted = () => within(200, (done) => requestAnimationFrame(() => requestAnimationFrame(done)));

/** Waits for a new document's first frame, which its style sheets hold up. */
const drawn = () => within(LIMITS.action, (done) => requestAnimationFrame(done));

/** @param {number} limit */
async function workDone(limit) {
  const start = performance.now();
  await within(limit, (done) => {
    wire?.addEventListener("settled", done, { once: true });
    // The hooks cancel this event to promise an answer. Where scripts may not run, there is none.
    if (wire?.dispatchEvent(new Event("settle", { cancelable: true })) !== false) done();
  });
  // What outlasts the limit, such as a long poll, is not waited for again.
  if (performance.now() - start > limit - 5) wire?.dispatchEvent(new Event("act"));
}

/** The short animations by which something with content comes, goes or moves. */
function passingAnimations() {
  return document.getAnimations().filter(({ effect, playState, startTime }) => {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || (startTime !== null && Number(startTime) < actionStart - 20)) return false;
    if (Number(effect.getComputedTiming().endTime) > LIMITS.animation || effect.pseudoElement || !effect.target) return false;
    const moves = effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => /^(opacity|transform|translate|scale|visibility|left|right|top|bottom)$|height/i.test(name)));
    return moves && !roleOf(effect.target) && !!effect.target.textContent?.trim();
  });
}

/**
 * Waits for the consequences of the prepared gesture, and reports on it.
 * @param {{first: number, known: number} | null} refs if given, the page is rendered too
 */
async function settle(refs) {
  const gesture = guarded;
  await gesture?.work;
  release();
  await workDone(LIMITS.action);
  await scriptedMotionDone(movedByScript());
  const animations = passingAnimations();
  if (animations.length) {
    // The page hears of each one's end as usual, with the next frame.
    for (const each of animations) if (each.playbackRate) each.finish();
    await painted();
    await workDone(LIMITS.animation);
  }
  rootIndexes.clear();
  if (gesture && isSecret(gesture.el)) keepSecret(gesture.el, "entered");
  const result = { verdict: gesture?.verdict, ...(await mismatchOf(gesture)), note: invalidField(gesture) };
  if (gesture) cacheNextField(gesture);
  const page = refs && { url: location.href, value: render(refs) };
  return { ...result, download: downloadAsked, closing: window.closed, page };
}

/** The first field that the browser itself objected to, whose bubble is not part of the page. @type {Element | undefined} */
let objectedTo;

/** @param {Guarded} [gesture] */
function invalidField(gesture) {
  const el = objectedTo;
  objectedTo = undefined;
  if (!gesture?.submits || !el || !("validationMessage" in el)) return "";
  return `The form was not sent. ${describe(el)}: ${isSecret(el) ? "its value is missing or not valid." : el.validationMessage}`;
}

const navigationTiming = () => /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0]);

/** Whether more of the document is to come. One that its opener writes may never be finished, and does not count. */
const isArriving = () => document.readyState === "loading" && !!navigationTiming()?.name.startsWith("http");

/** Ends the wait for a document whose connection broke: Chromium leaves it loading for good. */
let stopWaiting = () => {};
const brokeOff = () => stopWaiting();

/**
 * Waits until a new document has been parsed and has done what it started with.
 * @param {boolean} cutOff whether no more of it will come
 */
async function loaded(cutOff) {
  if (isArriving() && !cutOff) {
    await new Promise((done) => {
      stopWaiting = () => done(undefined);
      document.addEventListener("readystatechange", done, { once: true });
    });
  }
  const age = () => performance.now() - Math.max(actionStart, navigationTiming()?.domInteractive ?? 0);
  if (document.readyState !== "complete") await within(LIMITS.load - age(), (done) => addEventListener("load", done, { once: true }));
  // The first reading needs the style sheets searched, which can be done while the page waits.
  requestIdleCallback(() => [...document.styleSheets].forEach(selectorsOfSheet));
  await workDone(Math.max(LIMITS.late, LIMITS.page - age()));
  await scriptedMotionDone(fadedByScript());
  return { closing: window.closed };
}

const nextChange = new MutationObserver(() => {
  nextChange.disconnect();
  notify({ kind: "changed" });
});

/** Tells the browser, once, when the document or a shadow tree in it changes. */
const announceNextChange = () => observeEverywhere(nextChange);

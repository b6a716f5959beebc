// The calls that the browser's process makes, and the listeners that are set before the page runs.

/** This world's globals: `openbotNotify` is a DevTools binding. @type {any} */
const world = globalThis;

/** @param {{kind: string, value?: string, choices?: object[], plans?: object[], alert?: object}} notice */
function notify(notice) {
  world.openbotNotify?.(JSON.stringify(notice));
}

/** @param {Action} action */
async function scrollAndPaint(action) {
  const el = action.Ref ? elementAt(action.Ref) : null;
  const across = action.DeltaX ? scrollAcross(el, action.DeltaX) : "";
  const note = tidy(`${across} ${action.DeltaY ? await scrollPane(el, action.DeltaY) : ""}`);
  await painted();
  return note;
}

/** @type {Record<string, (argument: any) => unknown>} */
const calls = {
  render, inspect, prepare, enter, commit, settle, loaded, choose,
  findOption, scrollOptions, leaveSearch, findEditor, aimAgain, rested,
  isComplete: () => document.readyState === "complete",
  frameBox, reachFrame, findSecrets, secretBoxes, painted, drawn, announceNextChange, surroundings, edits,
  begin: beginAction,
  shownText,
  transcribe, listTables, beginGathering, gatherMore, endGathering, showCell, isSpent, showTile, endTiles, refsInView,
  undrawnOf, formerNames,
  release,
  brokeOff,
  stopAwaiting,
  setResting,
  scroll: scrollAndPaint,
};

/**
 * Runs a call. The answer has the URL at which it was made, so that this can be judged before the answer is used.
 * @param {string} name
 * @param {unknown} argument
 */
async function call(name, argument) {
  const url = location.href;
  if (!wire) dispatchEvent(new Event("openbot-ask"));
  if (wire && wire.ownerDocument !== document) document.adoptNode(wire);
  listenFirst();
  rootIndexes.clear();
  try {
    return { url, value: await calls[name](argument) };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { url, fault: { code: error.code, message: error.message } };
  }
}

const titleChanges = new MutationObserver(reportTitle);

function reportTitle() {
  if (window !== top) return;
  notify({ kind: "title", value: field(document.title) });
  const title = document.querySelector("title");
  if (title) titleChanges.observe(title, { childList: true, characterData: true, subtree: true });
}

/** @param {Event} event */
function noteInvalid(event) {
  if (guarded) objectedTo ??= /** @type {Element} */ (event.target);
}

/**
 * A blinking caret would keep the live screen sending. An animation stills it without touching the DOM.
 * That restyles the whole page, so it waits until the action is over and the first blink is due.
 */
function stillCaret() {
  const still = () => document.documentElement.animate({ caretAnimation: ["manual", "manual"] }, { fill: "forwards" });
  setTimeout(still, 400);
}

/** The root at the time of the last listenFirst: document.open() replaces it, and drops all listeners. @type {Element | null | undefined} */
let listeningTo;

function listenFirst() {
  if (listeningTo === document.documentElement) return;
  listeningTo = document.documentElement;
  for (const type of [...POINTER_EVENTS, ...KEY_EVENTS]) addEventListener(type, checkGesture, true);
  for (const type of ["input", "change", "focusin", "focusout", "copy", "cut", "dragstart"]) addEventListener(type, watchSecrets, true);
  for (const type of ["mousedown", "keydown"]) addEventListener(type, offerChoices, true);
  for (const type of ["copy", "cut"]) addEventListener(type, followCopy, true);
  addEventListener("input", noteEdit, true);
  addEventListener("input", dropCachedPlans, true);
  addEventListener("invalid", noteInvalid, true);
  addEventListener("focusin", stillCaret, { capture: true, once: true });
  addEventListener("DOMContentLoaded", reportTitle, true);
  typeChanges.observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
}

// A popup keeps its world when its first page loads, and then this script runs twice.
if (!Object.hasOwn(world, "openbot")) {
  world.openbot = { call, adoptFrame, guardedElement };
  // A listener for one event would be used up, unheard, while a popup is held at its start.
  addEventListener("openbot", connectHooks);
  addEventListener("openbot-platform", connectPlatform);
  world.navigation?.addEventListener("navigate", (/** @type {{downloadRequest: string | null}} */ event) => {
    downloadAsked ||= event.downloadRequest !== null;
  });
  listenFirst();
}

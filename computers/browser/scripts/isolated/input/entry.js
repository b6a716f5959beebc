// Putting text into inputs and text areas.

/** The longest text that is typed key by key, where the page listens for keys. */
const KEYED_LENGTH = 100;
/** Chromium types line by line and lays the field out each time, so longer text is pasted. */
const TYPED_LINES = 50;

/** @typedef {HTMLInputElement | HTMLTextAreaElement} TextField */

/**
 * The field itself or, if a code is split over a row of one-character boxes that begins with it, the boxes.
 * @param {TextField} el
 * @param {number} length
 * @returns {TextField[]}
 */
function boxesFrom(el, length) {
  if (!(el instanceof HTMLInputElement) || el.maxLength !== 1 || length < 2) return [el];
  const inputs = everywhere("input").filter(isShown).filter(isTextField);
  const row = inputs.slice(inputs.indexOf(el)).slice(0, length);
  const fits = row.every((each) => each.maxLength === 1 && each.type === el.type && each.form === el.form);
  return row.length === length && fits ? row : [el];
}

/**
 * @param {TextField} el
 * @param {string} value
 * @param {Action} action
 * @returns {Way}
 */
function wayToEnter(el, value, { Mode: mode, Secret: secret }) {
  // A line break in a one-line field would submit its form.
  const oneLine = el instanceof HTMLInputElement;
  const text = oneLine ? value.replace(/[\r\n]+$/, "").replace(/[\r\n]+/g, " ") : value.replace(/\r\n?/g, "\n");
  const boxes = mode ? [el] : boxesFrom(el, [...text].length);
  const before = el.value;
  const now = () => boxes.map(textIn).join("");
  const holds = wantedIn(el, text, mode);
  const madeTags = /[,; ]/.test(text) && !secret ? watchForTags(el, text) : () => false;
  const check = () => (!el.isConnected || holds(now()) || madeTags() ? "" : didNotStick(el));
  if (secret || boxes.length > 1) return { by: "insert", commit: () => fillBoxes(boxes, text, secret), check };

  // A field that took the text and then emptied itself has used it, and must not get it twice.
  let changed = false;
  const retype = () => (mode ? !changed : !changed || !!now());
  const keyed = text.length <= KEYED_LENGTH && !text.includes("\n") && listensForKeys(el);
  const commit = async () => {
    el.addEventListener("input", () => (changed = true), { once: true });
    await (keyed ? typeKeys(el, text, mode) : enterAtOnce(el, text, mode));
    changed ||= el.value !== before;
  };
  return { by: "insert", text, commit, check, retype };
}

/**
 * Returns a test of whether a field has since turned the parts of a text into tags beside it.
 * @param {Element} el
 * @param {string} text
 */
function watchForTags(el, text) {
  const box = parentOf(parentOf(el) ?? el) ?? el;
  const shown = () => (box.getElementsByTagName("*").item(300) ? "" : (box.textContent ?? "").toLowerCase());
  const before = shown();
  return () => {
    const left = textIn(el);
    const parts = text.slice(0, text.length - left.length).toLowerCase().split(/[,;\s<>"]+/).filter(Boolean);
    const isNew = (/** @type {string} */ part) => shown().split(part).length > before.split(part).length;
    return text.endsWith(left) && parts.length > 0 && parts.every(isNew);
  };
}

/** @type {(el: Element) => boolean} */
const listensForKeys = (el) => isHeard(el, heard.hearsKeys, "[onkeydown],[onkeypress],[onkeyup]");

/**
 * The test of whether a field holds what typing into it now should leave there.
 * @param {TextField} el
 * @param {string} text
 * @param {string} [mode]
 * @returns {(value: string) => boolean}
 */
function wantedIn(el, text, mode) {
  const { value: before, selectionStart: start, selectionEnd: end } = el;
  // An email or number field does not tell where its cursor is.
  if (mode === "insert" && start === null) return (value) => value.includes(text) && (value !== before || !text);
  let wanted = text;
  if (mode === "append") wanted = before + text;
  if (mode === "insert") wanted = before.slice(0, start ?? 0) + text + before.slice(end ?? 0);
  if (el instanceof HTMLInputElement || !wanted.includes("\n")) return (value) => sameValue(value, wanted);
  return (value) => value.trim() === wanted.trim();
}

/**
 * Selects what the text replaces, or moves the cursor to where it goes.
 * @type {(el: TextField, mode?: string) => void}
 */
function placeCursor(el, mode) {
  if (!mode) el.select();
  if (mode === "append") getSelection()?.modify("move", "forward", "documentboundary");
}

/**
 * Gives each of several boxes one character, or a single field all of them.
 * @param {TextField[]} boxes
 * @param {string} text
 * @param {boolean} [secret]
 */
async function fillBoxes(boxes, text, secret) {
  for (const [i, el] of boxes.entries()) {
    if (secret) secretFields.add(el);
    el.focus();
    el.select();
    insertText(el, boxes.length > 1 ? [...text][i] : text);
    emitKey(el, "keyup", "Unidentified");
    await undefined; // lets the page draw the next box
  }
}

/** @type {(el: TextField, text: string, mode?: string) => void} */
function enterAtOnce(el, text, mode) {
  placeCursor(el, mode);
  if (text.split("\n").length > TYPED_LINES) paste(el, text);
  else if (text) insertText(el, text);
  else if (!mode) deleteSelection(el);
  // Older pages filter and validate when a key comes up.
  emitKey(el, "keyup", "Unidentified");
}

/** @type {(el: TextField, text: string, mode?: string) => Promise<void>} */
async function typeKeys(el, text, mode) {
  await caughtUp(); // a mask places the cursor just after it gets the focus
  const masked = /_/.test(el.value);
  placeCursor(el, mode);
  if (!mode && el.value && (masked || !text)) {
    deleteSelection(el);
    await caughtUp();
  }
  for (const character of text) {
    if (focused() !== el) return;
    const { value, selectionStart: start, selectionEnd: end } = el;
    typeCharacter(el, character);
    await undefined;
    const asTyped = value.slice(0, start ?? value.length) + character + value.slice(end ?? value.length);
    if (el.value !== asTyped) await caughtUp();
  }
}

/**
 * Pastes text at the cursor, without the clipboard.
 * @type {(el: Element, text: string) => void}
 */
function paste(el, text) {
  const dataTransfer = new DataTransfer();
  dataTransfer.setData("text/plain", text);
  if (!emit(el, new ClipboardEvent("paste", { ...BUBBLING, clipboardData: dataTransfer }))) return;
  // Some editors answer by moving the focus to a hidden box, which they then read.
  const receiver = focused();
  if (!receiver || !takesText(receiver) || isSecret(receiver)) return;
  const announcement = { inputType: "insertFromPaste", dataTransfer };
  if (text.split("\n").length <= TYPED_LINES) return edit(receiver, announcement, "insertText", text);
  if (!(receiver instanceof HTMLTextAreaElement)) {
    const lines = Object.assign(document.createElement("div"), { innerText: text });
    return edit(receiver, announcement, "insertHTML", lines.innerHTML);
  }
  // The last character is typed, so that the page hears of it all from the browser.
  const { maxLength, value, selectionStart: start, selectionEnd: end } = receiver;
  const characters = [...(maxLength < 0 ? text : text.slice(0, maxLength - value.length + end - start))];
  receiver.setRangeText(characters.slice(0, -1).join(""), start, end, "end");
  edit(receiver, announcement, "insertText", characters.at(-1) ?? "");
}

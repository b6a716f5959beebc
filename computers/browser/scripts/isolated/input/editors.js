// Rich-text and code editors. They keep a document of their own and only draw it, so they are worked by what all of
// them understand: the keys that select and move, a paste, and a copy to read the document back.

/**
 * Whether an element only catches the keys of an editor that draws its text elsewhere.
 * @param {Element} el
 */
function catchesKeys(el) {
  if (hasEditContext(el)) return true;
  if (!(el instanceof HTMLTextAreaElement)) return false;
  const { opacity, zIndex } = getComputedStyle(el);
  /** @type {(each: Element | null) => boolean} */
  const isSliver = (each) => !!each && Math.min(boxOf(each).width, boxOf(each).height) < 4;
  const parent = parentOf(el);
  const clipped = isSliver(parent) && !!parent && getComputedStyle(parent).overflow === "hidden";
  return opacity === "0" || Number(zIndex) < 0 || isSliver(el) || clipped;
}

/**
 * The element that an editor draws its text in.
 * @param {Element} el
 */
function surfaceOf(el) {
  if (isRichText(el)) return el;
  return closest(parentOf(el), (each) => boxOf(each).width > 20 && boxOf(each).height > 10) ?? el;
}

/**
 * The text that an editor has drawn. An empty one may draw a placeholder.
 * @param {Element} el
 */
function drawnText(el) {
  const surface = surfaceOf(el);
  const placeholder = firstIn(surface, "[contenteditable=false][aria-hidden=true]");
  return placeholder && tidy(textIn(placeholder)) === tidy(textIn(surface)) ? "" : textIn(surface);
}

/**
 * Presses a key that selects or moves the cursor, and lets the editor hear of the new selection.
 * @param {Element} el
 * @param {string} key
 * @param {KeyboardEventInit} modifiers
 * @param {(selection: Selection) => unknown} byDefault
 */
async function moveCursor(el, key, modifiers, byDefault) {
  const selection = getSelection();
  pressKey(el, key, modifiers, () => {
    if (selection) byDefault(selection);
    // The browser's own event is queued. An editor that had not got it would paste over the selection before.
    EventTarget.prototype.dispatchEvent.call(document, new Event("selectionchange"));
  });
  await caughtUp();
}

/** @type {(el: Element) => Promise<void>} */
const selectAll = (el) =>
  moveCursor(el, "a", { ctrlKey: true }, () => Document.prototype.execCommand.call(document, "selectAll"));

/** @type {(el: Element) => Promise<void>} */
const moveToEnd = (el) =>
  moveCursor(el, "End", { ctrlKey: true }, (selection) => selection.modify("move", "forward", "documentboundary"));

/**
 * What an editor would put on the clipboard.
 * @param {Element} el
 */
function copied(el) {
  const clipboardData = new DataTransfer();
  const byDefault = el.dispatchEvent(new ClipboardEvent("copy", { ...BUBBLING, clipboardData }));
  const selected = isTextField(el) ? el.value.slice(el.selectionStart ?? 0, el.selectionEnd ?? 0) : getSelection();
  return (byDefault ? String(selected) : clipboardData.getData("text/plain")).replace(/\r\n?/g, "\n");
}

/**
 * An editor's whole document, also what it has not drawn. The cursor is left at its end.
 * @param {Element} el
 */
async function wholeText(el) {
  await selectAll(el);
  const text = copied(el);
  await moveToEnd(el);
  return text;
}

/**
 * An editor's document up to its cursor, which stays where it is.
 * @param {Element} el
 */
async function textBeforeCursor(el) {
  await moveCursor(el, "Home", { ctrlKey: true, shiftKey: true },
    (selection) => selection.modify("extend", "backward", "documentboundary"));
  const text = copied(el);
  await moveCursor(el, "ArrowRight", {}, (selection) => selection.collapseToEnd());
  return text;
}

/**
 * Rich text has paragraphs in place of blank lines, and spaces of several kinds.
 * @type {(text: string) => string}
 */
const asParagraphs = (text) => text.split("\n").map(tidy).filter(Boolean).join("\n");

/**
 * Code must keep its spaces and blank lines, but an editor may indent with tabs or end the last line.
 * @type {(text: string) => string}
 */
const asCode = (text) => text.replaceAll("\t", "    ").trimEnd();

/**
 * @param {Element} el
 * @param {string} value
 * @param {Action} action
 * @returns {Way}
 */
function wayToEdit(el, value, { Mode: mode, Secret: secret }) {
  const text = value.replace(/\r\n?/g, "\n");
  const rich = isRichText(el);
  const comparable = rich ? asParagraphs : asCode;
  const squeezed = (/** @type {string} */ each) => collapse(each).replaceAll(" ", "");
  let drawnBefore = "";
  let before = "";

  const commit = async () => {
    await caughtUp();
    drawnBefore = drawnText(el);
    // A paste would pass through the page's own clipboard history.
    const enter = secret ? insertText : paste;
    if (mode === "append") before = await wholeText(el);
    if (!mode) await selectAll(el);
    // An address that is pasted over a selection would turn that into a link, so the old text goes first.
    if (!mode && (!rich || tidy(drawnBefore) || firstIn(el, "img"))) {
      deleteSelection(el);
      await caughtUp();
    }
    if (text && focused() === el) enter(el, text);
    if (!text && !mode && rich && tidy(drawnText(el))) edit(el, { inputType: "deleteByCut" }, "delete");
  };

  /** @type {(now: string) => boolean} */
  const holds = (now) => {
    if (!mode) return comparable(now) === comparable(text);
    const ends = comparable(now).endsWith(comparable(text));
    return mode === "insert" ? ends : ends && squeezed(now) === squeezed(before + text);
  };
  const untouched = () => drawnText(el) === drawnBefore;
  const isDrawn = () => {
    if (mode !== "insert") return rich && holds(drawnText(el));
    return !untouched() && asParagraphs(drawnText(el)).includes(asParagraphs(text));
  };
  const check = async () => {
    if (!el.isConnected || isDrawn()) return "";
    await painted();
    if (isDrawn()) return "";
    if (focused() !== el) return didNotStick(el);
    const now = await (mode === "insert" ? textBeforeCursor(el) : wholeText(el));
    if (holds(now)) return "";
    const shown = isSecret(el) ? MASK : now.slice(0, MAX_FIELD);
    return `The text did not stick: ${describe(el)} now holds ${JSON.stringify(shown)}.`;
  };
  const retype = () => !secret && (untouched() || (!mode && !tidy(drawnText(el))));
  return { by: "work", text, commit, check, retype };
}

// A grid's cell is edited as a person would: a double click opens an editor over it, and Enter closes that.

/** @type {(el: Element) => boolean} */
const editsAsCell = (el) => matches(el, "td,th,[role$=cell]") && !takesText(el);

/** @type {(el: Element) => boolean} */
const isSettable = (el) => takesText(el) || CHECKABLE.has(roleOf(el)) || /^(combobox|listbox|slider)$/.test(roleOf(el));

/**
 * The only field inside an element that is not a field itself, or else the element.
 * @param {Element} el
 */
function fieldIn(el) {
  if (isSettable(el)) return widgetOver(el) ?? el;
  const inside = Element.prototype.querySelectorAll.call(el, "input,textarea,select,[contenteditable],[role]");
  const fields = [...inside].filter((each) => isSettable(each) && isShown(each));
  // A text field in a grid's cell is its open editor, which has yet to be closed.
  const isEditor = matches(el, "[role=gridcell]") && fields.some(takesText);
  return fields.length === 1 && !isEditor ? fields[0] : el;
}

/**
 * The field that a page shows in place of one that it keeps out of sight beside it, for its form to send.
 * @param {Element} el
 */
function widgetOver(el) {
  if (attr(el, "tabindex") !== "-1" || !matches(el, "select,input,textarea") || isSecret(el)) return undefined;
  if (boxOf(el).width > 2 && checkVisibility(el, { opacityProperty: true })) return undefined;
  const selector = el instanceof HTMLSelectElement ? "[role=combobox]" : "input";
  const beside = [el.nextElementSibling, el.previousElementSibling].map((each) => each && firstIn(each, selector));
  return beside.find((each) => each && isSettable(each) && isShown(each) && !isSecret(each));
}

/** The cell that is being edited, over several calls. @type {{cell: Element, editor?: Element, took: () => string}} */
let cellEdit;

/**
 * @param {Element} cell
 * @param {string} value
 * @param {Action} action
 * @returns {Way}
 */
function wayToEditCell(cell, value, { Mode: mode, Secret: secret }) {
  if (secret) throw new Fault("invalid", `${describe(cell)} is a cell, and takes no secret.`);
  if (attr(cell, "aria-readonly") === "true") throw new Fault("invalid", `${describe(cell)} is read-only.`);
  const begin = () => {
    const grid = closest(cell, (each) => matches(each, "table,[role$=grid],[role=table]")) ?? cell;
    /** @type {(each: Element) => boolean} */
    const shows = (each) => {
      // A cell may draw an arrow or another sign beside its value.
      const texts = [textIn(each), textIn(each).replace(/\p{So}/gu, "")];
      return texts.some((text) => (mode ? tidy(text).includes(tidy(value)) : sameValue(text, value)));
    };
    const cells = () => [...grid.querySelectorAll("td,th,[role$=cell]")];
    const count = cells().filter(shows).length;
    const { x, y, width, height } = boxOf(cell);
    const took = () => {
      const now = cell.isConnected ? cell : closest(hitAt({ x: x + width / 2, y: y + height / 2 }), editsAsCell);
      // A sorted grid moves the row, and draws it with other elements.
      if ((now && shows(now)) || cells().filter(shows).length > count) return "";
      return `The value did not stick: the cell now shows "${field(now ? textIn(now) : "")}".`;
    };
    cellEdit = { cell, took };
  };
  return { by: "cell", begin };
}

/** Looks for the editor that has opened in or over the cell, and says how it is set: by "type" or by "fill". */
function findEditor() {
  const { cell } = cellEdit;
  const place = boxOf(cell);
  /** @type {(el: Element) => boolean} */
  const edits = (el) => {
    if (!isSettable(el) || isSecret(el) || !checkVisibility(el, { opacityProperty: true })) return false;
    const box = boxOf(el);
    const overlaps = box.left < place.right && box.right > place.left &&
      box.top < place.bottom && box.bottom > place.top;
    return isWithin(el, cell) || (overlaps && pointsOn(el).some((point) => isWithin(hitAt(point), el)));
  };
  const candidates = [focused(), ...cell.querySelectorAll("input,textarea,select,[role]")];
  const editor = candidates.find((each) => !!each && edits(each)) ?? undefined;
  cellEdit.editor = editor;
  return editor ? (takesText(editor) && attr(editor, "readonly") === null ? "type" : "fill") : "";
}

/**
 * The key that closes a cell's editor, if that is still open.
 * @returns {Plan}
 */
function planToCloseEditor() {
  const { cell, editor, took } = cellEdit;
  const open = !!editor && editor === focused() && findEditor() !== "";
  // In a form, Enter would submit.
  const key = editor && keyImpacts(editor, "Enter").some((impact) => impact.submits) ? "Tab" : "Enter";
  return { impacts: [{ intent: "type", el: cell }], by: open ? "key" : "nothing", text: key, check: took };
}

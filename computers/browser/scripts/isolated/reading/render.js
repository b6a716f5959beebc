// One walk that writes the frame in reading order.

/** Elements whose content is not text for a reader. */
const UNREAD = new Set(["head", "script", "style", "noscript", "template", "datalist", "title", "desc", "defs"]);
/** Elements whose children are only a fallback, or are shown as the control's value. */
const LEAVES = new Set(["select", "textarea", "input", "video", "audio", "iframe", "frame"]);
/** The longest text that is shown only as a control's name. */
const MAX_NAME = 200;
const LABELLED = "[aria-label],[aria-labelledby]";

/** The most levels of lists that are indented. */
const MAX_INDENT = 8;

/**
 * What an element passes down.
 * @typedef {object} Setting
 * @property {CSSStyleDeclaration | null} style
 * @property {string} display
 * @property {string} cursor
 * @property {boolean} visible
 * @property {boolean} muted its text is already in a name
 * @property {boolean} inRow blocks do not break the line
 * @property {boolean} amongCells it is in a row, and not yet in a cell
 * @property {boolean} inCode it is in a pre element
 * @property {boolean} struck
 * @property {Set<Element>} generators the elements of its root that may have generated text
 * @property {RowGroup} rows
 * @property {List} [list]
 * @property {Written[]} [numbered] the numbered rows of its table
 * @property {boolean} [inCanvasTable] it is in the table by which a canvas says what it has drawn
 * @property {boolean} [inGrid] its table's cells can be selected or edited
 * @property {string} [items] whether its children are controls, because it listens for them
 * @property {Pane} [pane] the nearest box that scrolls or clips it
 * @property {"" | "flow" | "overflow" | "whole"} [hiding] what an ancestor hides: all that is not positioned, all that
 *   is not fixed, or everything
 */

class Rendering extends Output {
  rows = 0;
  /** Whether scroll boxes and pictures get refs. */
  marksPlaces = true;
  /** Whether a label's text is left to its control's name. */
  mutesLabels = true;
  /** The elements that reserve room, and the tables that count their columns. @type {Element[]} */
  sizers = [];
  /** @type {Element[]} */
  countedTables = [];
  /** How much of the viewport pictures fill, in square pixels. */
  pictured = 0;
  visibility = new Visibility();
  /** @type {Map<Document | ShadowRoot, Set<Element>>} */
  generators = new Map();

  /** Walks the whole document. */
  page() {
    if (!document.documentElement) return;
    this.element(document.documentElement, this.settingAround(document.documentElement));
  }

  /**
   * The setting in which a walk begins at an element.
   * @param {Element} el
   * @returns {Setting}
   */
  settingAround(el) {
    return {
      style: null,
      display: "",
      cursor: "auto",
      visible: true,
      muted: false,
      inRow: false,
      amongCells: false,
      inCode: false,
      struck: false,
      generators: this.generatorsOf(rootOf(el)),
      rows: new RowGroup(),
      pane: paneAround(el),
      inCanvasTable: isInCanvas(el),
      // Copying a setting is much quicker when all have the same properties.
      list: undefined,
      numbered: undefined,
      inGrid: false,
      items: "",
      hiding: "",
    };
  }

  /** @param {Document | ShadowRoot} root */
  generatorsOf(root) {
    return remembered(this.generators, root, generatorsIn);
  }

  /** @type {(el: Element, setting: Setting) => void} */
  children(el, setting) {
    if (setting.muted && !firstElementOf(el) && !shadowOf(el) && !(el instanceof HTMLSlotElement)) return;
    const speaks = setting.visible && !setting.muted && !setting.hiding;
    const generates = speaks && setting.generators.has(el);
    if (generates) this.words(shownGeneratedText(el, "::before"), setting);
    // The children of a host or a slot belong to another root.
    const root = shadowOf(el) ?? (el instanceof HTMLSlotElement && rootOf(el.assignedNodes()[0] ?? el));
    const inner = root ? { ...setting, generators: this.generatorsOf(root) } : setting;
    for (const child of setting.amongCells ? inColumnOrder(childrenOf(el)) : inDrawnOrder(childrenOf(el))) {
      if (child instanceof Element) this.element(child, inner);
      else if (child instanceof Text && speaks) this.text(this.seenOf(child, el, setting), setting);
    }
    if (generates) this.words(shownGeneratedText(el, "::after"), setting);
  }

  /**
   * A node's text if it can be seen, and else only the room that it takes.
   * @type {(node: Text, el: Element, setting: Setting) => string}
   */
  seenOf(node, el, setting) {
    const text = node.data;
    return !/\S/.test(text) || setting.inCanvasTable || this.visibility.shows(node, el, setting)
      ? text
      : text.replace(/\S+/g, "");
  }

  /** @type {(el: Element, outer: Setting) => void} */
  element(el, outer) {
    const tag = tagOf(el);
    if (UNREAD.has(tag)) return;
    if (tag === "input" && isSecret(el)) keepSecret(el, "found");
    const style = getComputedStyle(el);
    const display = style.display;
    const role = roleOf(el, tag);
    const attributed = hasAttributes(el);
    if (display === "none" || (attributed && attr(el, "hidden") === "until-found")) {
      // Sites hide their file inputs behind buttons of their own, but an upload needs no click.
      if (isFileInput(el) && !labelsOf(el).some(isShown)) this.write(this.marker(el, role, nameOf(el, role)));
      return;
    }
    if (attributed && attr(el, "aria-hidden") === "true" && isLineNumbers(el)) return;
    const setting = { ...outer, style, display, cursor: style.cursor, visible: style.visibility === "visible" };
    const stated = attributed ? (attr(el, "role") ?? "") : "";
    const boxed = display.startsWith("inline-");
    setting.struck = outer.struck && !boxed;
    const labelled = tag === "label" && el instanceof HTMLLabelElement ? el.control : null;
    // Most controls and labels have all their text in a name, so how it looks is asked only when they do not.
    if (!outer.muted && !LEAVES.has(tag) && !(setting.visible && (role || labelled))) this.lookAt(el, setting);
    setting.inCode ||= tag === "pre";
    if (groupsRows(tag, stated)) setting.rows = new RowGroup();
    const isTable =
      attributed && (tag === "table" ? !/^(presentation|none)$/.test(stated) : /^(table|(tree)?grid)$/.test(stated));
    if (isTable) this.beginTable(el, stated, setting);
    if (attributed && reservedBy(el)) this.sizers.push(el);
    setting.items = outer.muted ? "" : listensForItems(el, tag);
    if (LISTS.has(tag)) setting.list = new List(el, outer.list);

    const inline = display.startsWith("inline") || display === "contents" || display.startsWith("ruby");
    // Measuring the room around an element is slow, and needless for a label whose text is not written here.
    const inName = !!labelled && this.mutesLabels && setting.visible && !role && isInName(el, labelled);
    const edge = inline && tag !== "br" ? (boxed || inName ? " " : "") : outer.inRow || outer.muted ? " " : "\n";
    const runsOn = display === "inline" && !edge && !role && !outer.muted;
    const shift = runsOn || ((tag === "sup" || tag === "sub") && !outer.muted) ? shiftOf(el, tag, style) : "";
    const [before, after] = runsOn ? spacesAround(el, style, shift) : [edge, edge];
    const row = !outer.inRow && !outer.muted && isRow(tag, stated, display);
    const cell = outer.amongCells && !outer.muted && isCell(tag, stated, display);
    this.pieces.push(row ? "\n" : before);

    const rowStart = this.pieces.length;
    const scrolls =
      this.marksPlaces && !role && !outer.muted && setting.pane?.el === el && !setting.hiding && hasScrollBar(el);
    if (scrolls && setting.visible && (hasText(el) || firstIn(el, `${MEDIA},input,slot`))) {
      this.pieces.push(this.placeMarker(el, "scrollbox", givenName(el, { from: el }), scrollState(el)), edge);
    }
    const waiting = this.prefix;
    const prefix = outer.muted ? "" : row ? this.beginRow(el, setting) : this.prefixOf(el, tag, setting);
    // An item's number stays in front of a heading or a list that the item begins with.
    if (prefix) this.prefix = waiting.endsWith(". ") && !row ? waiting + prefix.replaceAll(INDENT, "") : prefix;
    if (cell) {
      setting.amongCells = false;
      this.pieces.push(this.prefix, outer.rows.beginCell(el));
      this.prefix = "";
    }
    const start = this.pieces.length;
    const rows = this.rows;

    if (!setting.visible) LEAVES.has(tag) || this.children(el, setting);
    else if (role) this.control(el, role, setting);
    else if (labelled) this.label(el, labelled, setting, inName);
    else if (frameIDs.has(el)) this.frame(el);
    else if (outer.muted) this.plain(el, tag, setting, "");
    else if (cell && isGridCell(tag, stated, setting)) this.plain(el, tag, setting, "cell");
    else this.plain(el, tag, setting, certaintyOf(el, setting, outer));
    if (cell && setting.visible) this.iconInCell(el, start);

    if (shift) this.reword(start, (text) => shifted(el, shift, text));
    if (tag === "ins") this.reword(start, (text) => text.replace(/\S(.*\S)?/, "(inserted: $&)"));
    if (cell) this.write(outer.rows.endCell(el, () => this.pieces.slice(start).join("")));
    if (row && setting.inRow) this.write(setting.rows.endRow());
    if (prefix && this.prefix) this.prefix = waiting;
    const index = row && attributed && setting.inRow && Number(attr(el, "aria-rowindex"));
    if (index) outer.numbered?.push({ index, from: rowStart, to: this.pieces.length });
    if (isTable && this.rows > rows) this.endTable(el, setting.numbered ?? [], this.rows - rows);
    this.pieces.push(row ? "\n" : after);
  }

  /**
   * Works out whether the text within an element is struck out or hidden.
   * @type {(el: Element, setting: Setting) => void}
   */
  lookAt(el, setting) {
    const { style } = setting;
    if (!style || setting.muted) return;
    const tag = tagOf(el);
    setting.struck ||= isStruck(tag, style);
    this.visibility.enter(el, tag, style, setting);
  }

  /** @type {(el: Element, role: string, setting: Setting) => void} */
  beginTable(el, role, setting) {
    setting.numbered = [];
    setting.inCanvasTable = isInCanvas(el);
    setting.inGrid = role.endsWith("grid");
    if (attr(el, "aria-colcount")) this.countedTables.push(el);
  }

  /** @type {(el: Element, numbered: Written[], rows: number) => void} */
  endTable(el, numbered, rows) {
    const shown = numbered.length ? rows - numbered.length + orderRows(this.pieces, numbered) : rows;
    if (attr(el, "aria-rowcount")) this.pieces.push(`\n${missingRows(el, shown)}`);
  }

  /**
   * Names the icon of a cell that has nothing else, such as a tick.
   * @type {(el: Element, start: number) => void}
   */
  iconInCell(el, start) {
    if (!el.firstElementChild || this.pieces.length > start + 12 || this.pieces.slice(start).join("").trim()) return;
    const name = !matches(el, "th,[role$=header]") && iconInside(el);
    if (name) this.write(` (icon: ${name}) `);
  }

  /**
   * How a row's line begins. A table that only lays out a page has no rows.
   * @type {(el: Element, setting: Setting) => string}
   */
  beginRow(el, setting) {
    this.rows++;
    setting.rows.beginRow();
    setting.inRow = setting.amongCells = !laysOutPage(el);
    return setting.inRow ? `${CELL_MARK} ` : "";
  }

  /**
   * How the line of a heading or a list item begins.
   * @type {(el: Element, tag: string, setting: Setting) => string}
   */
  prefixOf(el, tag, { list, style, inRow }) {
    const role = hasAttributes(el) ? attr(el, "role") : null;
    if (tag === "li" && (!role || role === "listitem")) {
      const number = list && style ? list.numberOf(el, style) : "";
      if (inRow) return number && `${number}. `;
      return INDENT.repeat(2 * Math.min(list?.depth ?? 0, MAX_INDENT)) + (number ? `${number}. ` : "- ");
    }
    if (inRow) return "";
    if (/^h[1-6]$/.test(tag)) return `${"#".repeat(Number(tag[1]))} `;
    return role === "heading" ? "## " : "";
  }

  /** @type {(el: Element, role: string, setting: Setting) => void} */
  control(el, role, setting) {
    // Widget libraries keep such twins of their controls for forms to submit.
    if (attr(el, "aria-hidden") === "true" && attr(el, "tabindex") === "-1" && !isFileInput(el)) return;
    const name = nameOf(el, role);
    const isLeaf = LEAVES.has(tagOf(el));
    const labelled = !isLeaf && matches(el, LABELLED);
    // A menu's item that only wraps its button is that button, and one with nothing in it is a spacer.
    const inner = role === "menuitem" && el.childElementCount === 1 && el.firstElementChild;
    const isWrapper = inner && roleOf(inner) && nameOf(inner, roleOf(inner)) === name && !statesOf(el, role);
    if (isWrapper || (role === "menuitem" && !name && !firstIn(el, MEDIA))) {
      this.lookAt(el, setting);
      return this.children(el, setting);
    }
    if (name.length > MAX_NAME && !labelled && NAMED_BY_CONTENT.has(role) && !setting.muted && !isLeaf) {
      this.write("\u200b");
      const start = this.pieces.length;
      this.lookAt(el, setting);
      this.children(el, setting);
      return nameByFirstWords(this, el, role, start);
    }
    this.write(this.marker(el, role, name, "", setting.style));
    if (isLeaf) return;
    const saysMore = NAMED_BY_CONTENT.has(role) && labelled && hasOtherText(el, name);
    setting.muted = role !== "listbox" && (setting.muted || !saysMore);
    this.lookAt(el, setting);
    this.children(el, setting);
  }

  /**
   * A label's text is in its control's name. If the control itself is hidden, the label stands for it.
   * @type {(el: Element, control: Element, setting: Setting, inName: boolean) => void}
   */
  label(el, control, setting, inName) {
    const role = roleOf(control);
    if (needsStandIn(control, role)) this.write(this.marker(control, role, nameOf(control, role)));
    setting.muted ||= inName;
    this.lookAt(el, setting);
    this.children(el, setting);
  }

  /** @param {Element} el */
  frame(el) {
    const { width, height } = boxOf(el);
    if (width > 1 && height > 1) this.pieces.push(`\n\x04${frameIDs.get(el)}\n`);
  }

  /**
   * Writes an element with no role. If script may make it a control, a piece before it is kept for its marker.
   * @type {(el: Element, tag: string, setting: Setting, certainty: string) => void}
   */
  plain(el, tag, setting, certainty) {
    if (certainty) this.write("\u200b");
    const start = this.pieces.length;
    const controls = this.controls;
    const kind = setting.muted || setting.hiding ? "" : pictureKind(el, tag);
    if (kind) writePicture(this, el, kind, !!certainty);
    if (!LEAVES.has(tag)) this.children(el, setting);
    if (certainty) markScripted(this, el, setting, { certainty, start, held: this.controls - controls });
  }
}

/** @param {{first: number, known: number, addresses?: boolean}} options */
function render({ first, known, addresses = false }) {
  numberFrom(first, known);
  const rendering = new Listing();
  rendering.showsAddresses = addresses;
  rendering.page();
  if (rendering.visibility.awaitsScroll) {
    rendering.write("\n(Text further down is transparent, and may appear once it is scrolled to.)");
  }
  keepListing(rendering);
  cachePlansAtRest();
  const partial = findUndrawn(rendering.sizers, rendering.countedTables);
  return {
    text: String(rendering),
    title: field(document.title),
    status: navigationTiming()?.responseStatus ?? 0,
    loading: isArriving(),
    alerts: recentAlerts(),
    undrawn: partial.map(({ el, amount }) => ({ ref: giveRef(el, placeNumbers), amount })),
    pictured: rendering.pictured,
    looks: changeOfLooks(),
    next: nextRef,
  };
}

// One walk that writes the frame in reading order, in the form that the pagetext package parses.

/** Elements whose content is not text for a reader. */
const UNREAD = new Set(["head", "script", "style", "noscript", "template", "datalist", "title", "desc", "defs"]);
/** Elements whose children are only a fallback, or are shown as the control's value. */
const LEAVES = new Set(["select", "textarea", "input", "video", "audio", "iframe", "frame"]);
/** Longer than anything that is shown: the cut is made once secrets are hidden. */
const MAX_FIELD = 8000;
/** The longest text that is shown only as a control's name. */
const MAX_NAME = 200;
/** The most pieces that a card is written in. Anything larger is a part of the page. */
const MAX_CARD_PIECES = 300;
/** The state of a control whose name is text of the page, and goes on after the marker where it is cut. */
const SPILLS = " spills";
const LABELLED = "[aria-label],[aria-labelledby]";

/** @type {(text: string) => string} */
const field = (text) => tidy(text).slice(0, MAX_FIELD);

/** A space of indentation, which the pagetext package keeps. */
const INDENT = "\x06";
/** The most levels of lists that are indented. */
const MAX_INDENT = 8;
/** The start and the end of struck text, until adjoining runs have been joined. */
const STRUCK = { start: "\x0e", end: "\x0f" };

/**
 * What an element passes down.
 * @typedef {object} Setting
 * @property {CSSStyleDeclaration | null} style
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

class Rendering {
  /** @type {string[]} */
  pieces = [];
  /** The start of a heading or an item, held back until there is something to put after it. */
  prefix = "";
  controls = 0;
  rows = 0;
  /** Whether scroll boxes and pictures get refs, and whether links show their addresses. */
  marksPlaces = true;
  showsAddresses = false;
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

  toString() {
    return this.pieces
      .join("")
      .replace(/\x0f( *)\x0e/g, "$1")
      .replace(/[\x0e\x0f]/g, "~~")
      .replace(/ {2,}/g, " ")
      .replace(/\x06+(?= ?\n)/g, "")
      .replace(/ ?\n[\n ]*/g, "\n");
  }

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
    const generators = this.generators.get(root) ?? generatorsIn(root);
    this.generators.set(root, generators);
    return generators;
  }

  /** @param {string} piece */
  write(piece) {
    if (this.prefix && piece.trim()) {
      this.pieces.push(this.prefix);
      this.prefix = "";
    }
    this.pieces.push(piece);
  }

  /** @type {(el: Element, role: string, name: string, state?: string, style?: CSSStyleDeclaration | null) => string} */
  marker(el, role, name, state = "", style = null) {
    this.controls++;
    const labels = el instanceof HTMLSelectElement ? optionLabels(el) : "";
    // As JSON, a value keeps its line breaks and spaces.
    const held = role === "gridcell" || role === "canvas" ? "" : exactValueOf(el, role);
    const value = role === "link" && this.showsAddresses ? addressOf(el) : held;
    const encoded = value && JSON.stringify(value).replace(/ (?= )/g, "\\u0020");
    const states = statesOf(el, role, style) + state;
    return ` \x01${giveRef(el)}\x02${role}\x02${name.slice(0, MAX_FIELD)}\x02${encoded}\x02${states}\x02${labels}\x01 `;
  }

  /**
   * The marker of a scroll box or a picture.
   * @type {(el: Element, role: string, name: string, value?: string) => string}
   */
  placeMarker(el, role, name, value) {
    const fields = [giveRef(el, placeNumbers), role, field(name), value ? JSON.stringify(value) : "", "", ""];
    return ` \x01${fields.join("\x02")}\x01 `;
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

  /** @type {(text: string, setting: Setting) => void} */
  text(text, setting) {
    const { style, inRow } = setting;
    // Editors indent with hard spaces.
    const inCode = setting.inCode || (!inRow && text.startsWith("\xa0\xa0"));
    const keepsLines =
      !inRow && text.includes("\n") && (inCode || /\S/.test(text)) && style?.whiteSpace.startsWith("pre");
    if (!keepsLines && !inCode) return this.words(collapse(text), setting);
    for (const [i, line] of (keepsLines ? text.split("\n") : [text]).entries()) {
      if (i) this.pieces.push("\n");
      const indented = inCode && !inRow && !this.prefix && /[\n\x06]$/.test(this.pieces.findLast(Boolean) ?? "");
      const indent = indented ? (/^[ \t\xa0]*/.exec(line)?.[0] ?? "") : "";
      if (indent) this.pieces.push(INDENT.repeat(indent.replaceAll("\t", "    ").length));
      this.words(collapse(line.slice(indent.length)), setting);
    }
  }

  /** @type {(text: string, setting: Setting) => void} */
  words(text, { struck }) {
    this.write(struck ? text.replace(/\S(.*\S)?/, `${STRUCK.start}$&${STRUCK.end}`) : text);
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
    const setting = { ...outer, style, cursor: style.cursor, visible: style.visibility === "visible" };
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
   * Changes what has been written since start, if that is only words on one line.
   * @type {(start: number, change: (text: string) => string) => void}
   */
  reword(start, change) {
    // The line's own prefix may have been written with the first of them.
    while (start < this.pieces.length && /^(\x06*(-|#+|-?\w+\.) )*$/.test(this.pieces[start])) start++;
    const text = this.pieces.slice(start).join("");
    if (!text.trim() || /[\x01\x04\x05\n]/.test(text)) return;
    this.pieces.length = start;
    const struck = text.startsWith(STRUCK.start) && text.endsWith(STRUCK.end);
    this.pieces.push(struck ? STRUCK.start + change(text.replace(/[\x0e\x0f]/g, "")) + STRUCK.end : change(text));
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
      return this.nameByFirstWords(el, role, start);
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
    if (kind) this.picture(el, kind, !!certainty);
    if (!LEAVES.has(tag)) this.children(el, setting);
    if (!certainty) return;

    this.pieces[start - 1] = "";
    const held = this.controls - controls;
    const text = this.pieces.length - start > MAX_CARD_PIECES ? undefined : this.pieces.slice(start).join("");
    const words = text === undefined ? "…" : tidy(text.replace(/\x01[^\x01]*\x01/g, ""));
    const isLeaf = !held && text !== undefined && text.length <= MAX_NAME && !/[\x01\x04]/.test(text);
    const isMoved = held > 1 && (certainty === "item" || matches(el, `[draggable=true],${LABELLED}`));
    const wraps = held > 0 && !words && (certainty === "cell" || !(isMoved || heard.takesDrops.has(el)));
    const isCovered = held > 0 && (setting.amongCells ? !!firstIn(el, "[role=gridcell]") : hasListedMainShape(el));
    const standsAside = certainty === "maybe" ? !isLeaf : wraps || isCovered;
    if (standsAside || boxOf(el).width + boxOf(el).height === 0) return;
    if (certainty === "cell") gridCells.add(el);

    const role = scriptedRole(el);
    if (certainty === "cell" && isLeaf) {
      this.pieces.length = start;
      this.pieces[start - 1] = this.marker(el, role, text.replace(/\s+/g, " ").trim() || iconInside(el));
    } else if (matches(el, LABELLED)) {
      this.pieces[start - 1] = this.marker(el, role, scriptedName(el));
    } else if (isLeaf && !text.includes(CELL_MARK)) {
      this.pieces.length = start;
      this.pieces[start - 1] = this.marker(el, role, scriptedName(el));
    } else {
      this.nameByFirstWords(el, role, start);
    }
  }

  /**
   * Lists a control that holds more than a name can. Its marker takes the place of its first words, so that these
   * are read once. What is too large to be a card, or begins with a link, is named before its text.
   * @type {(el: Element, role: string, start: number) => void}
   */
  nameByFirstWords(el, role, start) {
    const run = firstWords(this.pieces, start);
    const words = run ? this.pieces.slice(run.from, run.to).join("").replace(/ +/g, " ").trim() : "";
    const isCard = this.pieces.length - start <= MAX_CARD_PIECES && !firstIn(el, "tr ~ tr, [role=row]");
    if (!run || !isCard || words.length > MAX_FIELD) {
      const title = firstIn(el, "h1,h2,h3,h4,a[href]");
      this.pieces[start - 1] = this.marker(el, role, title ? scriptedName(title) : words || scriptedName(el));
      return;
    }
    this.pieces.fill("", run.from, run.to);
    this.pieces[start - 1] = "";
    this.pieces[run.from] = this.marker(el, role, words, words.length > MAX_NAME ? SPILLS : "");
  }

  /**
   * Says that there is a picture. A large one gets a ref, by which it can be looked at.
   * @type {(el: Element, kind: string, isControl: boolean) => void}
   */
  picture(el, kind, isControl) {
    const name = tidy(givenName(el, { from: el }));
    const box = boxOf(el);
    const large = this.marksPlaces && isLargePicture(el, box) && attr(el, "aria-hidden") !== "true";
    if (large) {
      const { width, height } = intersection(box, new DOMRect(0, 0, innerWidth, innerHeight));
      this.pictured += width * height;
    }
    if (large && !isControl) this.write(this.placeMarker(el, kind, name));
    else if (name && !(isControl && matches(el, LABELLED))) this.write(` (image: ${name}) `);
  }
}

/** @type {(control: Element, role: string) => boolean} */
const needsStandIn = (control, role) => (CHECKABLE.has(role) || isFileInput(control)) && !isShown(control);

/**
 * Whether a label's text is read as its control's name.
 * @type {(label: Element, control: Element) => boolean}
 */
function isInName(label, control) {
  const role = roleOf(control);
  if (!role || matches(control, "[aria-label],[aria-hidden=true]")) return false;
  return (isShown(control) || needsStandIn(control, role)) && (label.textContent ?? "").length <= MAX_NAME;
}

/** @param {HTMLSelectElement} select */
function optionLabels(select) {
  const offered = [...select.options].filter((option) => !option.disabled && !option.hidden);
  return offered.map((option) => field(option.label)).join("\x03");
}

/** @type {(tag: string, role: string, setting: Setting) => boolean} */
const isGridCell = (tag, role, { inGrid, cursor }) =>
  role === "gridcell" || (tag === "td" && !role && (!!inGrid || cursor === "cell"));

/**
 * Whether an element is a control by its own listeners or by its parent's.
 * @type {(el: Element, setting: Setting, outer: Setting) => string}
 */
function certaintyOf(el, setting, outer) {
  // Some grids put a handle for resizing after every cell.
  if (outer.amongCells && !firstChildOf(el) && !matches(el, CELLS)) return "";
  if (el instanceof SVGElement && setting.style?.pointerEvents === "none") return "";
  const own = scripted(el, setting.cursor, outer.cursor);
  // A box that scrolls takes the focus for its keys alone.
  if (own === "maybe" && setting.pane?.el === el && hasScrollBar(el)) return "";
  if (!outer.items || !(hasText(el) || el instanceof SVGElement || firstIn(el, MEDIA))) return own;
  return outer.items === "surely" ? "item" : own || "maybe";
}

/** @type {(node: Node) => boolean} */
const isPlaced = (node) => node instanceof Element && /\btop: *\d|translate(Y|3d)?\(/.test(attr(node, "style") ?? "");

/**
 * Puts rows that a script has placed in the order in which they show, which recycling does not keep.
 * @param {Node[]} children
 */
function inDrawnOrder(children) {
  if (children.length < 4 || !isPlaced(children[0]) || !children.slice(0, -1).every(isPlaced)) return children;
  const elements = children.filter((child) => child instanceof Element);
  return elements.length < children.length ? children : fromTopToBottom(elements).map(({ el }) => el);
}

/**
 * Whether a control shows words that its name leaves out.
 * @param {Element} el
 * @param {string} name
 */
function hasOtherText(el, name) {
  const text = tidy(contentOf(el, { from: el }));
  return /[\p{L}\p{N}]/u.test(text) && !name.toLowerCase().includes(text.toLowerCase());
}

/** @param {{first: number, known: number, addresses?: boolean}} options */
function render({ first, known, addresses = false }) {
  numberFrom(first, known);
  const rendering = new Rendering();
  rendering.showsAddresses = addresses;
  rendering.page();
  if (rendering.visibility.awaitsScroll) {
    rendering.write("\n(Text further down is transparent, and may appear once it is scrolled to.)");
  }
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

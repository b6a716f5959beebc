// Virtual lists: lists, grids and editors that draw only the rows in view.
// They are known by their shape: an inline style reserves room, and rows fill only the part of it that is in view.

const TABLES = "table:not([role=presentation],[role=none]),[role=table],[role=grid],[role=treegrid]";
const RESERVED_ROOM = /(?:^|[; ])((?:min-)?height|padding(?:-top|-bottom)?): *([^;]*px)/g;
/** More room than this, in a box that the wheel moves, is a stand-in for "endless". */
const ENDLESS = 1e6;

/** @type {(el: Element) => boolean} */
const showsText = (el) => hasText(el) && !/visibility: *hidden/.test(attr(el, "style") ?? "");

/**
 * The pixels that an element's inline style reserves, or 0 if they are too few to stand for rows.
 * @param {Element} el
 */
function reservedBy(el) {
  const style = attr(el, "style");
  if (!style) return 0;
  // An empty element that is moved far down stretches its box too.
  const moved = Number(/translate(?:Y\(|(?:3d)?\([^,]*, *)([\d.]+)px/.exec(style)?.[1]);
  let most = moved >= 300 && !el.firstElementChild && !showsText(el) ? moved : 0;
  for (const [, property, values] of style.matchAll(RESERVED_ROOM)) {
    const size = Math.max(...values.split(" ").map((value) => parseFloat(value) || 0));
    const least = property === "min-height" ? 2000 : property === "height" && firstChildOf(el) ? 100 : 30;
    if (size >= least) most = Math.max(most, size);
  }
  return most;
}

/** @typedef {{el: Element, box: DOMRect}} Placed */

/** @type {(elements: Iterable<Element>) => Placed[]} */
const fromTopToBottom = (elements) =>
  [...elements].map((el) => ({ el, box: boxOf(el) })).sort((a, b) => a.box.top - b.box.top || a.box.left - b.box.left);

/** @type {(children: Placed[], pitch: number) => Placed[]} */
const withoutSpacers = (children, pitch) =>
  children.filter(({ el, box: { height } }) => {
    const isEmptyRow = height === pitch || (!!firstChildOf(el) && Math.abs(height - pitch) < pitch / 2);
    return height > 0 && (showsText(el) || isEmptyRow);
  });

/**
 * The outermost stack of rows within an element, without the spacers among them.
 * @param {Element} root
 * @returns {{holder: Element, rows: Placed[], pitch: number} | undefined}
 */
function rowsIn(root) {
  for (let holder = root, depth = 0; holder && depth < 20 && !matches(holder, "tr,[role=row]"); depth++) {
    const children = fromTopToBottom(childrenOf(holder).filter((child) => child instanceof Element));
    const isRead = (/** @type {Element} */ el) =>
      !UNREAD.has(tagOf(el)) && getComputedStyle(el).visibility === "visible";
    const worded = children.filter(({ el }) => showsText(el) && isRead(el));
    const heights = worded
      .map(({ box }) => box.height)
      .filter(Boolean)
      .sort((a, b) => a - b);
    const pitch = heights[heights.length >> 1];
    const stacked = new Set(worded.map(({ box }) => box.top)).size >= 3 && heights.length >= 3;
    if (stacked && heights[heights.length - 1] < 0.7 * heights.reduce((sum, height) => sum + height)) {
      return { holder, rows: withoutSpacers(children, pitch), pitch };
    }
    const lengths = worded.map(({ el }) => el.textContent?.length ?? 0);
    holder = worded[lengths.indexOf(Math.max(...lengths))]?.el;
  }
  return undefined;
}

/**
 * The unbroken run of rows that is nearest to the view. A list may also keep a far row drawn, for its focus.
 * @type {(rows: Placed[], pitch: number, view: DOMRect) => Placed[]}
 */
function runInView(rows, pitch, view) {
  /** @type {Placed[][]} */
  const runs = [];
  for (const [i, row] of rows.entries()) {
    if (!i || row.box.top - rows[i - 1].box.bottom > 1.5 * pitch) runs.push([]);
    runs[runs.length - 1].push(row);
  }
  const shown = (/** @type {Placed[]} */ run) =>
    Math.min(run[run.length - 1].box.bottom, view.bottom) - Math.max(run[0].box.top, view.top);
  return runs.reduce((best, run) => (shown(run) > shown(best) ? run : best));
}

class VirtualList {
  /** @type {{holder: Element, pitch: number} | undefined} */
  stack;

  /**
   * @param {Scroller} scroller
   * @param {Element} root holds the rows and what reserves their room
   * @param {Element[]} sizers the elements that reserve room within the scroller
   */
  constructor(scroller, root, sizers) {
    this.sizers = sizers;
    this.scroller = scroller;
    this.root = root;
  }

  /** The rows that are drawn in and around the view. */
  drawn() {
    // Once the stack is known, it counts however few rows it shows.
    if (!this.stack?.holder.isConnected) this.stack = rowsIn(this.root);
    if (!this.stack) return undefined;
    const { holder, pitch } = this.stack;
    const rows = withoutSpacers(fromTopToBottom(childrenOf(holder).filter((child) => child instanceof Element)), pitch);
    return rows.length ? { holder, pitch, rows: runInView(rows, pitch, this.scroller.view()) } : undefined;
  }

  /** Estimates how many rows there are, if the reserved room is for more than are drawn. */
  measure() {
    const drawn = this.drawn();
    if (!drawn) return undefined;
    const { holder, rows, pitch } = drawn;
    const [first, last] = [rows[0].box.top, rows[rows.length - 1].box.bottom];
    let [top, bottom] = [first, last];
    for (const sizer of this.sizers) {
      const isSpacer = !showsText(sizer) && !matches(sizer, MEDIA) && !firstIn(sizer, MEDIA);
      if (isSpacer ? !isWithin(sizer, this.root) : !isWithin(holder, sizer)) continue;
      top = Math.min(top, boxOf(sizer).top);
      bottom = Math.max(bottom, boxOf(sizer).bottom);
    }
    // Room that other text fills is not the rows'.
    for (let each = holder; each !== this.root && each.parentElement; each = each.parentElement) {
      for (const { box } of fromTopToBottom([...each.parentElement.children].filter(showsText))) {
        if (box.height && box.top >= last) bottom = Math.min(bottom, box.top);
        if (box.height && box.bottom <= first) top = Math.max(top, box.bottom);
      }
    }
    const view = this.scroller.view();
    const above = first - top >= pitch && top < view.top && first <= view.top + 3 * pitch;
    const below = bottom - last >= pitch && bottom > view.bottom && last >= view.bottom - 3 * pitch;
    if (!above && !below) return undefined;
    const about = Math.round((rows.length * (bottom - top)) / (last - first));
    return { holder, drawn: rows.length, about, rowsBelow: below ? (bottom - last) / pitch : 0 };
  }
}

/**
 * Something that has more than it draws. A list has rows to scroll through, and a table may also have columns.
 * @typedef {{el: Element, list?: VirtualList, holder?: Element, table: Element | null, amount: string}} Undrawn
 */

/** What the last reading found. @type {Undrawn[]} */
let undrawn = [];

/**
 * Finds what draws only part of its data.
 * @param {Element[]} sizers the shown elements that reserve room
 * @param {Element[]} tables the shown tables that state how many columns they have
 */
function findUndrawn(sizers, tables) {
  /** @type {Map<Element, {scroller: Scroller, sizers: Element[]}>} */
  const groups = new Map();
  const tallest = sizers
    .map((el) => ({ el, size: reservedBy(el) }))
    .sort((a, b) => b.size - a.size)
    .slice(0, 40);
  for (const { el, size } of tallest) {
    const scroller = scrollerAround(el);
    if (scroller instanceof WheelScroller && size >= ENDLESS) continue;
    if (!groups.has(scroller.el)) groups.set(scroller.el, { scroller, sizers: [] });
    groups.get(scroller.el)?.sizers.push(el);
  }
  undrawn = [];
  const byWheel = (/** @type {{scroller: Scroller}} */ group) => Number(group.scroller instanceof WheelScroller);
  for (const group of [...groups.values()].sort((a, b) => byWheel(a) - byWheel(b))) {
    // One box may scroll several lists, as a page does.
    const roots = new Set(byWheel(group) ? [group.scroller.el] : group.sizers.map((el) => closest(el, showsText)));
    for (const root of [...roots].slice(0, 6)) {
      if (root) addUndrawnRows(new VirtualList(group.scroller, root, group.sizers));
    }
  }
  for (const table of tables) addUndrawnColumns(table);
  return undrawn;
}

/** @param {VirtualList} list */
function addUndrawnRows(list) {
  const size = list.measure();
  if (!size) return;
  const { holder, drawn, about } = size;
  const table = matches(holder, ":has(> tr, > [role=row])") ? closest(holder, (each) => matches(each, TABLES)) : null;
  // A grid may keep its frozen columns in a second list.
  if (undrawn.some((other) => isWithin(holder, other.table ?? other.holder ?? other.el))) return;
  const stated = table ? statedRows(table) : Number(firstIn(holder, "[aria-setsize]")?.ariaSetSize);
  const amount = `${drawn} of ${stated > drawn ? stated : `about ${about}`} rows`;
  const el = isPageRoot(list.scroller.el) ? (table ?? list.root) : list.scroller.el;
  undrawn.push({ el, list, holder, table, amount });
}

/** @param {Element} table */
function addUndrawnColumns(table) {
  const stated = Number(attr(table, "aria-colcount"));
  const drawn = drawnColumns(table);
  if (!drawn || drawn >= stated || !sidewaysScroller(table)) return;
  const amount = `${drawn} of ${stated} columns`;
  const known = undrawn.find((each) => each.table === table);
  if (known) known.amount += ` and ${amount}`;
  else undrawn.push({ el: table, table, amount });
}

/** @type {(table: Element) => number} */
const drawnColumns = (table) => new Set([...table.querySelectorAll("[aria-colindex]")].map(statedColumn)).size;

/**
 * How many rows of data a table says that it has. It counts its headings among them.
 * @param {Element} table
 */
function statedRows(table) {
  const headings = [...table.querySelectorAll("tr,[role=row]")].filter(isHeadingRow);
  return Number(attr(table, "aria-rowcount")) - new Set(headings.map((row) => row.ariaRowIndex ?? row)).size;
}

const HEADING_ROWS = "thead > *, :has([role=columnheader]), tr:has(> th):not(:has(> td), [role=row])";

/**
 * Whether a row holds headings, or is a row of filters that is the last in their group.
 * @param {Element} row
 */
function isHeadingRow(row) {
  const before = row.previousElementSibling;
  const filters = !!before && !row.nextElementSibling?.matches(ROWS) && !showsText(row) && matches(row, ":has(input)");
  return matches(row, HEADING_ROWS) || (filters && matches(before, "[role=row]:has([role=columnheader])"));
}

/**
 * The box in which a table's cells scroll sideways, if they do.
 * @param {Element} table
 */
function sidewaysScroller(table) {
  const cells = [...table.querySelectorAll("td,[role$=cell]")];
  // The first cells and the last may be frozen.
  const samples = [0.5, 0.25, 0.75, 0].map((part) => cells[Math.floor(cells.length * part)] ?? null);
  const found = samples.map((cell) => closest(cell, scrollsSideways));
  return found.find((el) => el && isWithin(el, table)) ?? found.find(Boolean) ?? null;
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

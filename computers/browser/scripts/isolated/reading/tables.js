// The calls by which the browser's process chooses a table or a list, and has its rows gathered.

/**
 * The tables and lists that the last `listTables` offered.
 * @type {{el: Element, list?: VirtualList, table: Element | null}[]}
 */
let offered = [];

/**
 * Lists what could be saved as a table: all on the page, or the one that a ref is in or around.
 * @param {string} ref
 */
function listTables(ref) {
  const isData = (/** @type {Element} */ table) =>
    (checkVisibility(table, { opacityProperty: true, visibilityProperty: true }) || isInCanvas(table)) &&
    !closest(parentOf(table), (outer) => matches(outer, "[role$=grid]")) &&
    !matches(table, "table:not(:has(> thead, > * > tr > th)):has(table)");
  const tables = everywhere(TABLES).filter((table) => isData(table) && !undrawn.some((each) => each.table === table));
  offered = [...undrawn, ...tables.map((table) => ({ el: table, table }))];
  if (ref) {
    const el = elementAt(ref);
    const around = offered.findLast((each) => isWithin(el, each.table ?? each.el) || el === each.el);
    const inside = offered.filter((each) => isWithin(each.el, el));
    const list = closest(el, (each) => !isPageRoot(each) && !roleOf(each) && rowsIn(each)?.holder === each);
    const holder = rowsIn(el)?.holder ?? list;
    offered = around ? [around] : inside.length || !holder ? inside : [{ el: holder, table: null }];
  }
  return offered.map(({ el, table }) => ({
    text: tidy(textIn(table ?? el)).slice(0, 50000),
    size: undrawn.some((each) => each.el === el) ? GATHERING.rows : (table ?? el).querySelectorAll(CELLS).length,
  }));
}

/** The gathering that is under way. @type {Gathering | undefined} */
let gathering;

/**
 * Begins to gather the rows of what has a ref, or else of a table that was offered.
 * @param {{ref: string, table: number}} which
 */
function beginGathering({ ref, table }) {
  const subject = ref ? undrawn.find((each) => refOf(each.el) === ref) : offered[table];
  if (!subject?.el.isConnected) throw new Fault("stale", "That is no longer on the page. Read the page again.");
  beginAction();
  gathering = new Gathering(subject);
  gatherings.set(subject.el, gathering);
}

/** Gathers for a while, and says whether there is more to do. */
async function gatherMore() {
  const until = performance.now() + GATHERING.slice;
  while (gathering && !gathering.done && performance.now() < until) {
    if (gathering.found.length >= GATHERING.rows) return false;
    rootIndexes.clear();
    gathering.done = !!(await gathering.steps.next()).done;
  }
  return !!gathering && !gathering.done;
}

/**
 * Whether a row is more than empty headings, as a row of filters is.
 * @type {(row: Row) => boolean}
 */
const saysSomething = (row) => !(row.heading && isBlank(row));

/** Scrolls back to where the gathering began, and gives its rows. */
async function endGathering() {
  if (!gathering) throw new Fault("stale", "The page changed while it was being read.");
  const { home, done, doubt, table, el } = gathering;
  await gathering.moveTo(home.top, home.left);
  const all = gathering.rows();
  const rows = all.filter(saysSomething);
  const skips = rows.some((row, i) => i > 0 && !rows[i - 1].heading && row.index > rows[i - 1].index + 1);
  // A column that scrolling sideways has missed in some rows leaves holes in them.
  const widths = rows.filter((row) => !row.heading).map((row) => Object.keys(row.cells).length);
  const holed = gathering.hidesColumns() && widths.some((width) => width !== widths[0]);
  const flaw = skips ? "its row numbers have gaps" : holed ? "some rows have fewer cells than others" : "";
  return {
    rows: rows.map((row) => Array.from(row.cells, (text) => text ?? "")),
    headings: Math.max(
      0,
      rows.findIndex((row) => !row.heading),
    ),
    stated: table ? Number(attr(table, "aria-rowcount")) - (all.length - rows.length) : Number(firstIn(el, "[aria-setsize]")?.ariaSetSize ?? 0),
    doubt: done ? doubt || flaw : "it goes on past what one call reads",
  };
}

/**
 * Scrolls a cell that was gathered into view.
 * @param {{ref: string, row: number, column: number}} cell
 */
async function showCell({ ref, row, column }) {
  const from = gatherings.get(elementAt(ref));
  const { at, lefts } = /** @type {Row & {at?: number}} */ (from?.rows().filter(saysSomething)[row] ?? { lefts: [] });
  if (!from) return;
  const top = at === undefined ? from.home.top : at - from.scroller.view().height / 3;
  const across = from.sideways && lefts[column] - boxOf(from.sideways).left - from.sideways.clientWidth / 2;
  await from.moveTo(top, across || from.home.left);
}

/**
 * Whether a pager's control is switched off by its style alone.
 * @param {string} ref
 */
function isSpent(ref) {
  const el = elementAt(ref);
  const marked = [el, parentOf(el)].some((each) => each && /(^|[-_ ])disabled( |$)/.test(attr(each, "class") ?? ""));
  return marked || getComputedStyle(el).pointerEvents === "none";
}

/**
 * The refs of the virtual list that an element is, and of all those that it is or holds.
 * @param {string} ref
 */
function undrawnOf(ref) {
  const el = elementAt(ref);
  // An editor's text box holds its lines, or lies beside them.
  const isEditor = (/** @type {Undrawn} */ each) =>
    roleOf(el) === "textbox" && !each.table && isWithin(el, each.el) && !each.holder?.contains(parentOf(el));
  const own = undrawn.find((each) => each.el === el || isEditor(each));
  const inner = undrawn.filter((each) => each === own || isWithin(each.el, el));
  return { own: own ? refOf(own.el) : "", inner: inner.map((each) => refOf(each.el)) };
}

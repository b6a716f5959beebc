// Gathering all the rows of a table or a list, by scrolling through it as a person would.

/**
 * How long one call gathers, in ms; how often it waits for rows that are late, for cells
 * that are, and how long it pauses; the most rows.
 */
const GATHERING = { slice: 1000, tries: 4, frames: 10, pause: 120, rows: 100000 };
const CHANGED = "its rows changed while it was being read";

/** The latest gathering of each element. @type {WeakMap<Element, Gathering>} */
const gatherings = new WeakMap();

/** @type {(ms: number) => Promise<void>} */
const pause = (ms) => within(ms, () => {});

class Gathering {
  /** The rows in order, each with the position at which it is in view. @type {(Row & {at: number})[]} */
  found = [];
  /** The rows of a table that has numbered them. @type {Map<number, Row & {at: number}>} */
  numbered = new Map();
  /** A table's rows before and after those that scroll. @type {{head: Row[], foot: Row[]}} */
  fixed = { head: [], foot: [] };
  /** Why rows or columns may be missing. */
  doubt = "";
  done = false;
  /** How far the view has moved since the last row was read. */
  moved = 0;
  /** The way that it last went sideways. */
  direction = -1;

  /** @param {{el: Element, list?: VirtualList, table: Element | null}} subject */
  constructor({ el, list, table }) {
    this.el = el;
    this.list = list;
    this.table = table;
    this.scroller = list?.scroller ?? scrollerAround((table && firstIn(table, "td,[role$=cell]")) ?? el);
    this.sideways = table && sidewaysScroller(table);
    this.home = { top: this.scroller.position(), left: this.sideways?.scrollLeft ?? 0 };
    this.steps = list ? this.scrollThrough(list) : this.loadToEnd();
  }

  rows() {
    const numbered = [...this.numbered.values()].sort((a, b) => a.index - b.index);
    const all = numbered.length ? numbered : [...this.fixed.head, ...this.found, ...this.fixed.foot];
    // Headings that stay in view are often a copy.
    return all.filter((row, i) => !(i && row.heading && rowText(row) === rowText(all[i - 1])));
  }

  /** The rows that are drawn now. Those that scroll are the body. */
  sight() {
    const reader = new RowReader(this.list?.root ?? this.table ?? this.el);
    const run = (this.list ? this.list.drawn() : this.table ? undefined : rowsIn(this.el))?.rows.map(({ el }) => el);
    if (!this.table) return { body: (run ?? []).map((el) => reader.listRow(el)), others: [] };
    const all = outermostIn(this.table, ROWS);
    if (!run?.length) return { body: reader.tableRows(all), others: [] };
    const others = all.filter((el) => parentOf(el) !== parentOf(run[0]));
    return { body: reader.tableRows(run), others: reader.tableRows(others) };
  }

  /** Whether the table has columns that only scrolling sideways draws. */
  hidesColumns() {
    const { table, sideways } = this;
    if (!table || !sideways) return false;
    const drawn = drawnColumns(table);
    if (drawn) return !(drawn >= Number(attr(table, "aria-colcount") ?? NaN)) || attr(table, "aria-colcount") === "-1";
    const cells = outermostIn(outermostIn(table, ROWS).findLast(hasText) ?? table, CELLS);
    const covered = cells.reduce((width, cell) => width + boxOf(cell).width, 0);
    if (this.list && isWithin(sideways, table) && covered < sideways.scrollWidth * 0.7) {
      this.doubt = "columns that are out of view may be missing";
    }
    return false;
  }

  /** A sight of the rows once they have stopped growing: a grid may fill its cells some frames after it draws them. */
  async steadySight() {
    const root = this.table ?? this.list?.root ?? this.el;
    const size = () => `${root.getElementsByTagName("*").length} ${root.textContent?.length}`;
    for (let before = "", frames = 0; size() !== before && frames < GATHERING.frames; frames++) {
      before = size();
      await painted();
    }
    return this.sight();
  }

  /** A sight of the rows with all of their columns. It crosses the table from the side where the last one ended. */
  async wideSight() {
    const box = this.sideways;
    if (!box || !this.hidesColumns()) return this.steadySight();
    /** @type {(distance: number) => Promise<boolean>} */
    const slide = async (distance) => {
      const before = box.scrollLeft;
      box.scrollBy({ left: distance, behavior: "instant" });
      if (box.scrollLeft !== before) await painted();
      return box.scrollLeft !== before;
    };
    this.direction = -this.direction;
    await slide(-this.direction * box.scrollWidth);
    /** @type {{body: Row[], others: Row[]}} */
    const whole = { body: [], others: [] };
    do {
      const { body, others } = await this.steadySight();
      // A row at the edge may be drawn on one side only. It is read in the next step.
      if (whole.body.length) whole.body = whole.body.filter((row) => body.some((each) => isSameRow(each, row)));
      const known = whole.body.length ? body.filter((row) => whole.body.some((each) => isSameRow(each, row))) : body;
      for (const row of body) row.lefts = row.lefts.map((left) => left + box.scrollLeft);
      this.mergeRows(whole.body, known);
      this.mergeRows(whole.others, others);
    } while (await slide(this.direction * box.clientWidth * 0.7));
    return whole;
  }

  /**
   * Adds a sight of the same rows from further to one side.
   * @type {(rows: Row[], sight: Row[]) => void}
   */
  mergeRows(rows, sight) {
    for (const row of sight) {
      const same = rows.find((each) => isSameRow(each, row));
      if (same) this.merge(same, row);
      else rows.push(row);
    }
  }

  /** @type {(row: Row, sight: Row) => void} */
  merge(row, sight) {
    if (!mergeInto(row, sight)) this.doubt = CHANGED;
  }

  /**
   * Waits until the view is filled with rows that have loaded.
   * @param {VirtualList} list
   */
  async awaitRows(list, requests = requestsBegun) {
    for (let tries = 0; tries < GATHERING.tries; tries++) {
      const view = this.scroller.view();
      const rows = list.drawn()?.rows ?? [];
      const inView = rows.filter(({ box }) => box.bottom > view.top && box.top < view.bottom);
      const texts = inView.filter(({ el }) => !isCodeLine(el)).map(({ el }) => tidy(el.textContent));
      const filled = inView.length > 0 && rows[rows.length - 1].box.bottom >= view.bottom - 1;
      // Rows that wait for their data are empty, or all say the same.
      const loading = texts.some((text, i) => !text || text === texts[i - 1]) || requestsBegun > requests;
      if ((filled && !loading) || (tries && inView.length && texts.every(Boolean))) return;
      await workDone(LIMITS.action);
      await (tries ? pause(GATHERING.pause) : painted());
    }
  }

  /**
   * Adds the rows that follow those it has. It fails if the two do not join up.
   * @type {(sight: {body: Row[], others: Row[]}, last: boolean) => boolean}
   */
  add({ body, others }, last) {
    const view = this.scroller.view();
    const placed = (/** @type {Row} */ row) => ({ ...row, at: this.scroller.position() + row.top - view.top });
    const previous = this.found.at(-1);
    let rows = last ? body : withoutPlaceholders(body, view);
    if (previous) {
      const distance = (/** @type {Row} */ row) => Math.abs(row.top - (previous.top - this.moved));
      const isSame = (/** @type {Row} */ row) =>
        row.index ? row.index === previous.index : rowText(row) === rowText(previous);
      const [same] = body.filter(isSame).sort((a, b) => distance(a) - distance(b));
      if (!same) return false;
      previous.top = same.top;
      rows = rows.slice(body.indexOf(same) + 1);
    } else if (body.length) {
      this.fixed.head = others.filter((row) => row.heading || row.top < body[0].top);
      this.fixed.foot = others.filter((row) => !this.fixed.head.includes(row));
    }
    this.moved = 0;
    this.found.push(...rows.map(placed));
    for (const row of [...body, ...others].filter((each) => each.index)) {
      const known = this.numbered.get(row.index);
      if (known) this.merge(known, row);
      else this.numbered.set(row.index, placed({ ...row, cells: row.cells.slice(), links: [...row.links] }));
    }
    return true;
  }

  /** @type {(list: VirtualList, distance: number) => Promise<number>} */
  async advance(list, distance) {
    const requests = requestsBegun;
    wire?.dispatchEvent(new Event("act"));
    const moved = await this.scroller.moveBy(distance);
    this.moved += moved;
    await this.awaitRows(list, requests);
    return moved;
  }

  /**
   * Goes from the first row to the last, in steps that overlap.
   * @param {VirtualList} list
   */
  async *scrollThrough(list) {
    const { scroller } = this;
    const toStart = () => (isPageRoot(scroller.el) ? boxOf(list.root).top : -scroller.position());
    await this.advance(list, toStart());
    for (let step = 0, stalls = 0, retreats = 0; stalls < 2; yield) {
      const count = this.found.length;
      if (!this.add(await this.wideSight(), stalls > 0)) {
        if (++retreats > GATHERING.tries) return void (this.doubt = CHANGED);
        step /= 2;
        await this.advance(list, -step);
        continue;
      }
      const last = this.found.at(-1);
      if (!last) return void (this.doubt = "its rows could not be read");
      const view = scroller.view();
      step = Math.max(last.top - view.top - view.height / 8, 0);
      const grew = this.found.length > count;
      if (grew) retreats = 0;
      const moved = await this.advance(list, grew ? step : step + view.height / 8);
      stalls = grew || moved > 1 ? 0 : stalls + 1;
      // At its end a list may fetch more.
      if (stalls === 1) await workDone(LIMITS.action);
    }
    // An editor keeps a little room after its last line.
    if (Number(list.measure()?.rowsBelow) > 2.5) this.doubt = "it has room for further rows, but did not draw them";
  }

  /** Reads what draws all that it has, once scrolling to its end loads no more. */
  async *loadToEnd() {
    const { scroller } = this;
    const size = () => this.el.getElementsByTagName("*").length;
    this.add(await this.wideSight(), true);
    for (let before = -1; size() !== before; yield) {
      before = size();
      const end = isWithin(scroller.el, this.el) ? scroller.el.scrollHeight : boxOf(this.el).bottom + 200;
      if (end <= scroller.view().bottom || !(await scroller.moveBy(end - scroller.view().bottom))) return;
      await workDone(LIMITS.action);
      if (size() === before) return;
      this.found = [];
      this.numbered.clear();
      this.add(await this.wideSight(), true);
    }
  }

  /** @type {(top: number, left: number) => Promise<void>} */
  async moveTo(top, left) {
    this.sideways?.scrollTo({ left, behavior: "instant" });
    await this.scroller.moveBy(top - this.scroller.position());
    await painted();
    if (this.list) await this.awaitRows(this.list);
  }
}

/**
 * Drops the last rows if they are out of view and may be waiting for their data. They are read when they are in view.
 * @type {(rows: Row[], view: DOMRect) => Row[]}
 */
function withoutPlaceholders(rows, view) {
  const waits = (/** @type {Row} */ row, /** @type {number} */ i) =>
    row.top >= view.bottom && (isBlank(row) || (i + 1 < rows.length && rowText(row) === rowText(rows[i + 1])));
  const first = rows.findIndex(waits);
  return first < 0 ? rows : rows.slice(0, first);
}

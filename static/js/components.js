// Components in a page: sorts their tables, and gives their frames the theme and the height that they ask for.

const order = new Intl.Collator([], { numeric: true, sensitivity: "base" });

document.addEventListener("click", ({ target }) => {
  const head = target instanceof Element && target.closest("[data-sort]")?.closest("th");
  const body = head && head.closest("table")?.tBodies[0];
  if (!head || !body) return;
  const sign = head.ariaSort === "ascending" ? -1 : 1;
  for (const other of head.parentElement?.children ?? []) other.ariaSort = null;
  head.ariaSort = sign > 0 ? "ascending" : "descending";
  const rows = [...body.rows].map((row) => {
    // The server has read each amount and date. The value of any other cell is NaN.
    const cell = row.cells[head.cellIndex];
    return { row, text: cell.textContent?.trim() ?? "", value: Number(cell.dataset.value) };
  });
  // Whichever the direction: numbers, then text, then blanks.
  const rank = (/** @type {{text: string, value: number}} */ cell) => Number(isNaN(cell.value)) + Number(!cell.text);
  rows.sort((a, b) => rank(a) - rank(b) || sign * (a.value - b.value || order.compare(a.text, b.text)));
  body.append(...rows.map(({ row }) => row));
});

const variables =
  `background foreground card card-foreground primary primary-foreground secondary muted muted-foreground
  border good warn destructive radius chart-1 chart-2 chart-3 chart-4 chart-5`.split(/\s+/);

const frames = () => /** @type {HTMLIFrameElement[]} */ ([...document.querySelectorAll("iframe[data-component]")]);

function sendTheme() {
  const style = getComputedStyle(document.body);
  const theme = Object.fromEntries(variables.map((name) => [`--${name}`, style.getPropertyValue(`--${name}`)]));
  for (const frame of frames())
    frame.contentWindow?.postMessage({ ...theme, "--font": style.fontFamily, "color-scheme": style.colorScheme }, "*");
}
if (frames().length) sendTheme();
document.addEventListener("load", ({ target }) => target instanceof HTMLIFrameElement && sendTheme(), true);
new MutationObserver(sendTheme).observe(document.documentElement, { attributeFilter: ["class"] });

// A height is all that the page takes from a frame.
addEventListener("message", ({ source, data }) => {
  const frame = frames().find(({ contentWindow }) => contentWindow === source);
  if (frame && Number.isFinite(data)) frame.height = String(Math.min(Math.max(Math.ceil(data), 40), 1200));
});

export {};

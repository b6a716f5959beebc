// The orders that every widget shows. The tests get the same rows from the widget itself, through /truth.

const query = new URLSearchParams(location.search);

export const columns = Array.from({ length: Number(query.get("columns") ?? 4) }, (_, i) => `Field${i}`);

export const rows = Array.from({ length: Number(query.get("rows") ?? 200) }, (_, row) =>
  // Rows 50 to 59 are alike, and some cells are empty.
  columns.map((_, column) => {
    const n = row >= 50 && row < 60 ? 50 : row;
    if (column === 0) return `Order ${n}.`;
    return column === 2 && n % 7 === 0 ? "" : `r${n}c${column}, "x"`;
  }),
);

export const records = rows.map((row) => Object.fromEntries(row.map((text, i) => [columns[i], text])));

export const lines = rows.map(([name], i) => (i % 9 === 8 ? "" : `${"  ".repeat(i % 3)}${name}  = ${i};`));

export const root = document.getElementById("root");

/** Adds a button that sends the widget's own data to the test. */
export function offer(data) {
  const button = Object.assign(document.createElement("button"), { textContent: "Send data" });
  button.onclick = () => fetch("/truth", { method: "POST", body: JSON.stringify(data()) });
  document.body.prepend(button);
}

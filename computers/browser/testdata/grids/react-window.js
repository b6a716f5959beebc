import { createElement as h } from "react";
import { createRoot } from "react-dom/client";
import { List } from "react-window";
import { offer, root, rows } from "./data.js";

const Row = ({ index, style }) =>
  h("div", { style: { ...style, display: "flex" } }, rows[index].map((text, key) => h("div", { key, style: { width: 200 } }, text)));
const rowHeight = (index) => 24 + (index % 3) * 8;
createRoot(root).render(h(List, { rowComponent: Row, rowCount: rows.length, rowHeight, rowProps: {}, style: { height: 400 } }));
offer(() => rows);

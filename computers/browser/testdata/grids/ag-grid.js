import { AllCommunityModule, ModuleRegistry, createGrid } from "ag-grid-community";
import { columns, offer, records, root } from "./data.js";

ModuleRegistry.registerModules([AllCommunityModule]);
const columnDefs = columns.map((field, i) => ({ field, editable: true, pinned: i === 0 }));
if (location.hash === "#rendered") {
  // The grid runs a renderer some frames after it has drawn the row.
  const cellRenderer = ({ value }) => Object.assign(document.createElement("b"), { textContent: value });
  for (const column of columnDefs) Object.assign(column, { cellRenderer, filter: true, floatingFilter: true });
}
const lazy = {
  rowModelType: "infinite",
  cacheBlockSize: 40,
  datasource: {
    async getRows({ startRow, endRow, successCallback }) {
      await fetch("/block");
      successCallback(records.slice(startRow, endRow), endRow >= records.length ? records.length : -1);
    },
  },
};
const paged = { rowData: records, pagination: true, paginationPageSize: 50 };
const grid = createGrid(root, { columnDefs, ...({ "#lazy": lazy, "#paged": paged }[location.hash] ?? { rowData: records }) });
offer(() => {
  const data = [columns];
  grid.forEachNode((node) => data.push(columns.map((field) => node.data[field])));
  return data;
});

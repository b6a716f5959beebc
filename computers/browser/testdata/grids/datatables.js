import DataTable from "datatables.net";
import { columns, offer, root, rows } from "./data.js";

root.style.height = "";
const table = new DataTable(root.appendChild(document.createElement("table")), {
  data: rows, columns: columns.map((title) => ({ title })), pageLength: 25, order: [], scrollY: location.hash ? "200px" : "",
});
offer(() => [columns, ...table.rows().data().toArray()]);

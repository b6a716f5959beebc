import { TabulatorFull } from "tabulator-tables";
import "tabulator-tables/dist/css/tabulator.css";
import { columns, offer, records, root } from "./data.js";

const table = new TabulatorFull(root, { data: records, height: 400, columns: columns.map((field) => ({ field, title: field })) });
offer(() => [columns, ...table.getData().map((record) => columns.map((field) => record[field]))]);

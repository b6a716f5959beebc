import Handsontable from "handsontable";
import { columns, offer, root, rows } from "./data.js";

const size = location.hash === "#page" ? {} : { height: 400, width: 900 };
root.style.height = "";
const sheet = new Handsontable(root, {
  data: rows, colHeaders: columns, rowHeaders: true, colWidths: 150, licenseKey: "non-commercial-and-evaluation", ...size,
});
offer(() => [["", ...columns], ...sheet.getData().map((row, i) => [String(i + 1), ...row])]);

import Sortable from "sortablejs";
import { offer, root } from "./data.js";

root.innerHTML = `<ul aria-label="To do"><li>Wash<li>Dry<li>Fold <button>Skip</button></ul>
  <ul aria-label=Done style="min-height:60px"></ul>`;
const lists = [...root.children].map((list) => Sortable.create(list, { group: "jobs" }));
offer(() => lists.map((list) => [...list.el.children].map((item) => item.firstChild.data.trim())));

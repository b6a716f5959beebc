// A text that streams arrives as changes to the end of its HTML. Only its open block is parsed
// again, and nodes that stay the same are left alone, so that a selection or a scroll survives.
import { on } from "./live.js";

const blockEnd = "<!---->";

/**
 * For each text: the length and the number of nodes of its closed blocks, and the HTML after them.
 * @type {WeakMap<Element, {length: number, nodes: number, open: string}>}
 */
const texts = new WeakMap();

on("text", (/** @type {{id: string, keep: number, html: string}} */ { id, keep, html }) => {
  const target = document.getElementById("item-" + id)?.querySelector("[data-text]");
  const text = target && (keep ? texts.get(target) : { length: 0, nodes: 0, open: "" });
  if (!target || !text) return;
  const blocks = (text.open.slice(0, keep - text.length) + html).split(blockEnd);
  text.open = blocks.pop() ?? "";
  const from = text.nodes;
  const nodes = blocks.flatMap(parse);
  text.nodes += nodes.length;
  for (const block of blocks) text.length += block.length + blockEnd.length;
  patch(target, [...nodes, ...parse(text.open)], from);
  texts.set(target, text);
});

/** @param {string} html */
function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return [...template.content.childNodes];
}

/**
 * Makes a parent's children, from one on, equal to the nodes.
 * @param {Node} parent
 * @param {ChildNode[]} nodes
 */
function patch(parent, nodes, from = 0) {
  for (const [i, node] of nodes.entries()) {
    const old = parent.childNodes[from + i];
    if (!old) parent.appendChild(node);
    else if (old.isEqualNode(node)) continue;
    else if (old instanceof Text && node instanceof Text && node.data.startsWith(old.data))
      old.appendData(node.data.slice(old.length));
    else if (old instanceof Element && old.cloneNode().isEqualNode(node.cloneNode())) patch(old, [...node.childNodes]);
    else old.replaceWith(node);
  }
  while (parent.childNodes.length > from + nodes.length) parent.lastChild?.remove();
}

import { EditorView, basicSetup } from "codemirror";
import { lines, offer, root } from "./data.js";

const theme = EditorView.theme({ "&": { height: location.hash === "#page" ? "auto" : "400px" } });
root.style.height = "";
const view = new EditorView({ doc: lines.join("\n"), extensions: [basicSetup, theme], parent: root });
offer(() => view.state.doc.toJSON().map((line) => [line]));

import { editor } from "./node_modules/monaco-editor/esm/vs/editor/editor.api.js";
import { lines, offer, root } from "./data.js";

const view = editor.create(root, { value: lines.join("\n") });
offer(() => view.getValue().split("\n").map((line) => [line]));

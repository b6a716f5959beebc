// The widgets that come only as modules. Each mounts in an element and returns a function that reads its own state.
import { registerRichText } from "@lexical/rich-text";
import { basicSetup, EditorView as CodeView } from "codemirror";
import { ContentState, Editor, EditorState as DraftState, RichUtils } from "draft-js";
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from "lexical";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import RcSlider from "rc-slider";
import { useState } from "react";
import { Slider, SliderThumb, SliderTrack } from "react-aria-components";
import { createRoot } from "react-dom/client";

window.draft = (host, text) => {
  let latest;
  function Field() {
    const [state, setState] = useState(DraftState.createWithContent(ContentState.createFromText(text)));
    const command = (name, from) => {
      const next = RichUtils.handleKeyCommand(from, name);
      if (next) setState(next);
      return next ? "handled" : "not-handled";
    };
    latest = state;
    return <Editor ariaLabel="Field" editorState={state} onChange={setState} handleKeyCommand={command} />;
  }
  createRoot(host).render(<Field />);
  return () => latest.getCurrentContent().getPlainText();
};

window.lexical = (host, text) => {
  Object.assign(host, { contentEditable: "true", ariaLabel: "Field", style: "white-space: pre-wrap" });
  const editor = createEditor();
  editor.setRootElement(host);
  registerRichText(editor);
  editor.update(() => {
    for (const line of text.split("\n")) $getRoot().append($createParagraphNode().append($createTextNode(line)));
  });
  return () => editor.read(() => $getRoot().getChildren().map((each) => each.getTextContent()).join("\n"));
};

window.prosemirror = (host, text) => {
  const doc = schema.node("doc", null, text.split("\n").map((line) => schema.node("paragraph", null, schema.text(line))));
  const attributes = { "aria-label": "Field", style: "white-space: pre-wrap" };
  const view = new EditorView(host, { state: EditorState.create({ doc }), attributes });
  return () => view.state.doc.textBetween(0, view.state.doc.content.size, "\n");
};

window.codemirror6 = (host, text) => {
  const extensions = [basicSetup, CodeView.contentAttributes.of({ "aria-label": "Field" })];
  const view = new CodeView({ doc: text, extensions, parent: host });
  return () => view.state.doc.toString();
};

// These sliders hand over a value only when it is let go.
window.rcSlider = (host) => {
  let applied;
  const slider = <RcSlider ariaLabelForHandle="Field" max={1000} step={5} onChangeComplete={(value) => (applied = value)} />;
  createRoot(host).render(slider);
  return () => applied;
};

window.ariaSlider = (host) => {
  let applied;
  createRoot(host).render(
    <Slider aria-label="Field" maxValue={1000} step={5} onChangeEnd={(value) => (applied = value)}>
      <SliderTrack style={{ height: 20 }}><SliderThumb style={{ width: 20, height: 20 }} /></SliderTrack>
    </Slider>,
  );
  return () => applied;
};

// Selecting a passage, in a field, an editor or the page.

/**
 * Where the wanted occurrence of a text begins.
 * @param {string} whole
 * @param {string} text
 * @param {Action} action
 */
function occurrenceIn(whole, text, { Text: asked, Nth: nth }) {
  const places = [];
  for (let at = whole.indexOf(text); at >= 0; at = whole.indexOf(text, at + text.length)) places.push(at);
  if (places.length > 1 && !nth) {
    throw new Fault("invalid", `"${field(asked ?? "")}" is there ${places.length} times. Say which with nth.`);
  }
  const place = places[(nth ?? 1) - 1];
  if (place !== undefined) return place;
  const found = places.length ? `there only ${places.length} times` : "not there";
  throw new Fault("invalid", `"${field(asked ?? "")}" is ${found}.`);
}

/**
 * The range of a passage in what an element shows. Spaces and line breaks do not count.
 * @type {(root: Element, action: Action) => Range}
 */
function rangeOfPassage(root, action) {
  /** @type {(text: string) => string} */
  const squeezed = (text) => collapse(text).replaceAll(" ", "");
  let whole = "";
  /** @type {{node: Text, start: number}[]} */
  const nodes = [];
  /** @param {Element} el */
  const visit = (el) => {
    if (UNREAD.has(tagOf(el)) || LEAVES.has(tagOf(el)) || getComputedStyle(el).display === "none") return;
    for (const child of childrenOf(el)) {
      if (child instanceof Element) visit(child);
      if (!(child instanceof Text) || getComputedStyle(el).visibility !== "visible") continue;
      nodes.push({ node: child, start: whole.length });
      whole += squeezed(child.data);
    }
  };
  visit(root);

  /** @type {(index: number) => [Text, number]} */
  const placeOf = (index) => {
    const { node, start } = nodes.findLast((each) => each.start <= index) ?? nodes[0];
    let offset = -1;
    for (let left = index - start; left >= 0; left -= squeezed(node.data[offset]).length) offset++;
    return [node, offset];
  };
  const text = squeezed(action.Text ?? "");
  if (!text) throw new Fault("invalid", "Say what text to select.");
  const first = occurrenceIn(whole, text, action);
  const [lastNode, lastOffset] = placeOf(first + text.length - 1);
  const range = new Range();
  range.setStart(...placeOf(first));
  range.setEnd(lastNode, lastOffset + 1);
  return range;
}

/**
 * Selects by keys, in an editor whose text is not where its focus is.
 * @type {(el: Element, action: Action) => Promise<void>}
 */
async function selectByKeys(el, action) {
  const text = action.Text ?? "";
  const whole = await wholeText(el);
  const start = occurrenceIn(whole, text, action);
  /** @type {(key: string, times: number, modifiers?: KeyboardEventInit) => void} */
  const repeat = (key, times, modifiers) => {
    for (let left = times; left > 0; left--) pressKey(el, key, modifiers);
  };
  let at = whole.length;
  if (!whole.slice(0, start).includes("\n")) {
    pressKey(el, "Home", { ctrlKey: true });
    at = 0;
  }
  // Lines wrap, and one key may pass several spaces, so the cursor is asked where it has got to.
  for (let tries = 0; at !== start && tries < 10; tries++) {
    const lines = whole.slice(start, at).split("\n").length - 1;
    if (lines) repeat("ArrowUp", lines);
    else repeat(at < start ? "ArrowRight" : "ArrowLeft", Math.abs(start - at));
    at = (await textBeforeCursor(el)).length;
  }
  repeat("ArrowRight", [...text].length, { shiftKey: true });
  for (let extra = copied(el).length - text.length; extra > 0 && copied(el) !== text; extra--) {
    pressKey(el, "ArrowLeft", { shiftKey: true });
  }
}

/**
 * @param {Element} el
 * @param {Action} action
 * @returns {Way}
 */
function wayToSelectText(el, action) {
  if (isSecret(el)) throw new Fault("invalid", `${describe(el)} holds a secret, which cannot be selected.`);
  const text = action.Text ?? "";
  const commit = async () => {
    if (takesText(el)) takeFocus(el);
    await caughtUp();
    if (catchesKeys(el)) return selectByKeys(el, action);
    if (isTextField(el)) {
      if (el.selectionStart === null) {
        throw new Fault("invalid", `Only all of ${describe(el)} can be selected: press Control+a.`);
      }
      const start = occurrenceIn(el.value, text, action);
      return el.setSelectionRange(start, start + text.length);
    }
    const { startContainer, startOffset, endContainer, endOffset } = rangeOfPassage(el, action);
    const holder = startContainer.parentElement ?? el;
    scrollToward(holder, "nearest");
    getSelection()?.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
    // Toolbars for a selection appear when the mouse is let go.
    emit(holder, new MouseEvent("mouseup", BUBBLING));
  };
  const check = () => {
    const now = catchesKeys(el) || isTextField(el) ? copied(el) : String(getSelection());
    const holds = lettersAndDigits(now) === lettersAndDigits(text);
    return holds ? "" : `The page did not let that be selected. The selection is "${field(now)}".`;
  };
  return { by: "select", commit, check };
}

// Suggests coworkers after @, and skills after a / that starts the message.

/** @typedef {{text: string, hint: string}} Completion */

/** @param {HTMLTextAreaElement} box */
export function complete(box) {
  const list = /** @type {HTMLElement} */ (document.getElementById("completions"));
  /** @type {Promise<Completion[]> | undefined} */
  let known;
  /** @type {Completion[]} */
  let shown = [];
  let active = 0;

  function typed() {
    const before = box.value.slice(0, box.selectionStart);
    return (
      (/^\s*(?:@[^/\n]{1,120}\s)?(\/[\w-]*)$/.exec(before) ??
        /\s(@[^@\n]{0,80})$/.exec(" " + before.slice(-100)))?.[1] ?? ""
    );
  }

  async function suggest() {
    if (!typed()) return show([]);
    const query = new URLSearchParams({
      channel: list.dataset.channel ?? "",
      agent: box.form?.querySelector("select")?.value ?? "",
    });
    const all = await (known ??= fetch(`/completions?${query}`, { headers: { Accept: "application/json" } })
      .then((response) => (response.ok ? response.json() : []))
      .catch(() => []));
    const word = typed().toLowerCase();
    const starts = (/** @type {Completion} */ { text }) => text.toLowerCase().startsWith(word);
    const holds = (/** @type {Completion} */ { text }) =>
      text[0] === word[0] &&
      text
        .toLowerCase()
        .replaceAll("-", " ")
        .includes(" " + word.slice(1));
    active = 0;
    show(word ? [...new Set([...all.filter(starts), ...all.filter(holds)])].slice(0, 50) : []);
  }

  /** @param {Completion[]} completions */
  function show(completions) {
    shown = completions;
    list.hidden = !shown.length;
    list.replaceChildren(
      ...shown.map(({ text, hint }, i) => {
        const option = Object.assign(document.createElement("li"), {
          id: `completion-${i}`,
          role: "option",
          ariaSelected: `${i === active}`,
        });
        option.append(
          Object.assign(document.createElement("strong"), { textContent: text }),
          Object.assign(document.createElement("span"), { className: "hint truncate", textContent: hint }),
        );
        option.onclick = () => accept(text);
        return option;
      }),
    );
    box.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} text */
  function accept(text) {
    box.setRangeText(text + " ", box.selectionStart - typed().length, box.selectionStart, "end");
    show([]);
  }

  box.addEventListener("input", suggest);
  box.addEventListener("blur", () => {
    known = undefined;
    show([]);
  });
  box.form?.addEventListener("submit", () => show([]));
  list.addEventListener("mousedown", (event) => event.preventDefault());
  box.addEventListener("keydown", (event) => {
    if (!shown.length || event.isComposing || event.shiftKey) return;
    if (!typed()) return show([]);
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      active = (active + shown.length + (event.key === "ArrowUp" ? -1 : 1)) % shown.length;
      show(shown);
    } else if (event.key === "Tab" || event.key === "Enter") accept(shown[active].text);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });
}

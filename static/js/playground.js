// The playground: previews the form as it is typed in, and warns before unsaved work is left.
const editor = /** @type {HTMLFormElement} */ (document.getElementById("playground"));
let timer = 0;
let unsaved = false;

function preview() {
  // A new frame adds no entry to the history, and ends whatever the last draft was running.
  const old = /** @type {HTMLIFrameElement} */ (editor.querySelector("iframe"));
  old.replaceWith(old.cloneNode());
  const form = Object.assign(document.createElement("form"), {
    method: "post",
    action: "/admin/playground/preview",
    target: old.name,
    hidden: true,
  });
  for (const [name, value] of new FormData(editor))
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  document.getElementById("preview-request")?.remove();
  document.body.append(Object.assign(form, { id: "preview-request" }));
  form.submit();
}

editor.addEventListener("input", () => {
  unsaved = true;
  clearTimeout(timer);
  timer = setTimeout(preview, 350);
});
editor.addEventListener("submit", () => (unsaved = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
preview();

export {};

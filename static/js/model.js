// Fits the model form to the chosen provider, so that no address or model of another is left in it.
const form = /** @type {HTMLFormElement | null} */ (document.getElementById("model-form"));
const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form?.elements.namedItem(name));

function fit() {
  const provider = form?.querySelector("[name=provider]:checked");
  if (!provider) return;
  field("baseUrl").placeholder = provider.getAttribute("data-base") ?? "";
  const hint = /** @type {HTMLElement} */ (document.getElementById("provider-hint"));
  hint.textContent = provider.getAttribute("data-hint");
  hint.hidden = !hint.textContent;
  field("key").placeholder = provider.hasAttribute("data-needs-key") ? "" : "Optional";
}

fit();
form?.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || target.name !== "provider") return;
  field("baseUrl").value = field("contextTokens").value = "";
  field("model").replaceWith(
    Object.assign(document.createElement("input"), {
      id: "model",
      name: "model",
      placeholder: "List the models, or type a name",
    }),
  );
  fit();
});

export {};

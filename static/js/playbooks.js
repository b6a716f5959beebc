// Shows a step's fields again once another kind of step has been chosen for it.

const form = /** @type {HTMLFormElement} */ (document.getElementById("playbook"));

form.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement && target.name === "do")
    form.requestSubmit(/** @type {HTMLButtonElement} */ (target.nextElementSibling));
});

// The page comes back at the step that changed; so does the keyboard.
document.getElementById(location.hash.slice(1))?.querySelector("select")?.focus();

export {};

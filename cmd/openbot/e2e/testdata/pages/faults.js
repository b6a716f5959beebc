/**
 * Lists what is wrong with the page in a theme: all that axe-core finds, and whatever scrolls sideways.
 * @param {boolean} dark
 * @returns {Promise<string[]>}
 */
async function faults(dark) {
  document.documentElement.classList.toggle("dark", dark);
  // Frames hold only what administrators wrote, and run no script of ours.
  const { violations } = await axe.run({ iframes: false, resultTypes: ["violations"] });
  // A table of data may scroll within a region of its own.
  const boxes = document.querySelectorAll("html, main, .transcript, .pane, .card:not([role=region])");
  return [
    ...violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`)),
    ...[...boxes].filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => `${box.localName}.${box.className} scrolls sideways`),
  ];
}

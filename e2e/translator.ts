/**
 * Does to a page what Chrome's translator does: it replaces each text node outside `translate="no"` with two nested
 * `font` elements, as the text appears. The words stay, so that a test can read them. The function that it gives lists
 * the texts that had siblings, which React could no longer change or remove.
 */
export async function installTranslator(page) {
  const looseTexts = new Set();
  await page.exposeFunction("reportLooseText", (text) => void looseTexts.add(text));
  await page.addInitScript(() => {
    function translate() {
      const root = document.getElementById("root");
      if (!root) return;
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      const nodes = [];
      while (walker.nextNode()) nodes.push(walker.currentNode);
      for (const node of nodes) {
        if (!node.data.trim() || node.parentElement.closest('font, textarea, [translate="no"]')) continue;
        if (node.parentElement.childNodes.length > 1) window.reportLooseText(node.data);
        const outer = document.createElement("font");
        outer.appendChild(document.createElement("font")).textContent = node.data;
        node.replaceWith(outer);
      }
    }
    new MutationObserver(translate).observe(document, {
      childList: true,
      characterData: true,
      subtree: true,
    });
  });
  return () => [...looseTexts];
}

// axe-core, run in the real window.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Runs in the page. A desktop's theme is fixed at launch, so the style sheet's own switch is thrown instead. */
async function auditBothThemes() {
  const switches = [...document.styleSheets]
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule) => /prefers-color-scheme:\s*dark/.test(rule.media?.mediaText));
  if (switches.length === 0) throw new Error("The page has no dark theme.");
  const found = [];
  for (const [theme, query, options] of [
    ["light", "not all", {}],
    // Only colours differ.
    ["dark", "all", { runOnly: ["color-contrast", "link-in-text-block"] }],
  ]) {
    for (const { media } of switches) media.mediaText = query;
    document.documentElement.style.colorScheme = theme;
    // A button that is fading in would be measured half way.
    for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
    const { violations } = await window.axe.run({ ...options, resultTypes: ["violations"], preload: false });
    for (const { id, nodes } of violations)
      for (const { html, failureSummary } of nodes) found.push(`${theme}: ${id}: ${html} ${failureSummary}`);
  }
  for (const { media } of switches) media.mediaText = "(prefers-color-scheme: dark)";
  document.documentElement.style.colorScheme = "";
  return found;
}

/** What axe-core finds wrong with what the page now shows, in the light theme and the dark. */
export async function violationsIn(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(`function () { ${AXE}\n}`);
  return page.evaluate(auditBothThemes);
}

import { hash } from 'node:crypto';
import { Cascade } from '../css/cascade.ts';
import { BROWSER_RULES, CUSTOMARY_RULES } from '../css/defaults.ts';
import { sheetOf } from '../css/sheet.ts';
import type { DrawnStyles, Template } from '../document.ts';
import type { Spend } from '../limits.ts';
import { ownStyles } from './template.ts';
import type { Page } from './tree.ts';

/** The styles that a browser has shown for this template, or failing that what the page itself has of them. */
export function cascadeFor(
  page: Page,
  template: Template | undefined,
  drawn: DrawnStyles | undefined,
  work: Spend,
): Cascade {
  const html = page.root.outer;
  if (!drawn) {
    const css = BROWSER_RULES + (template ? CUSTOMARY_RULES : '') + ownStyles(page);
    return new Cascade(sheetOf(css), template !== undefined, work);
  }
  const { added, removed } = drawn.rootClasses;
  if (html)
    html.className = [...html.className.split(/\s+/).filter((name) => !removed.includes(name)), ...added].join(' ');
  return new Cascade(sheetOf(drawn.css), false, work);
}

/** Makes what a browser shows of a page's styles fit for reading others of its template. */
export function drawnStyles(template: Template, rules: string, classes: string): DrawnStyles {
  const [before, after] = [template.rootClasses.split(/\s+/), classes.split(/\s+/)];
  const css = BROWSER_RULES + rules + (template.hasScripts ? 'noscript { display: none !important }' : '');
  const rootClasses = {
    added: after.filter((name) => !before.includes(name)),
    removed: before.filter((name) => !after.includes(name)),
  };
  return { id: hash('sha256', css + JSON.stringify(rootClasses), 'base64url'), css, rootClasses };
}

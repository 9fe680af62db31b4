import type { Drawing } from '../../meaning/emphasis.ts';
import type { Placement } from '../../meaning/markup.ts';
import type { Spacing } from '../../meaning/white-space.ts';
import type { FramePlaceholder } from '../outline.ts';
import { isCodeEditor } from './code-editors.ts';
import { noteHost, ownerIdOf } from './embedded.ts';
import { textOfField } from './field-text.ts';
import { escapedFrom, hidesOwnText, isOutOfSight, type Layout, layoutOf, presenceOf } from './layout.ts';
import { fillsCell, generatedAt, isPaintedBox, isWordless } from './meaning.ts';
import { Labels } from './names.ts';
import { isSecretField } from './secret-fields.ts';
import { Generators } from './sheets.ts';
import type { Survey } from './survey.ts';
import { isRendered } from './visible.ts';

const LEFT_OUT = /^(?:style|hidden|href|src|srcset|value|checked|selected|on.*|data-(?:before|after)-text|d|points)$/;
const VOID = new Set('area br col embed hr img input source track wbr'.split(' '));
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '"': '&quot;' };
const LONGEST_ATTRIBUTE = 2000;
const LONGEST_SPOKEN = 100;

const DISPLAYS: Record<Placement, string> = { inline: 'inline', box: 'inline-block', block: 'block' };
const SPACINGS: Record<Spacing, string> = { collapsed: 'normal', lines: 'pre-line', kept: 'pre-wrap' };
const DRAWINGS: Record<Drawing, string> = {
  struck: 'text-decoration:line-through;',
  inserted: '',
  raised: 'vertical-align:super;',
  lowered: 'vertical-align:sub;',
  nudged: 'vertical-align:top;',
};
/** Stands for a picture that a style sheet draws. */
const GLYPH = '\ue000';

/** What is folded away is read, and marked as such, since an agent that fetches cannot open it. */
const FOLDED = 'details:not([open]), [hidden=until-found]';
const UNFOLD = new CSSStyleSheet();
UNFOLD.replaceSync('details::details-content, [hidden=until-found] { content-visibility: visible !important }');

/** HTML, with a placeholder for each frame. */
export type Html = (string | FramePlaceholder)[];

function escaped(text: string): string {
  return text.replace(/[&<"]/g, (sign) => ENTITIES[sign] as string);
}

/**
 * What a document shows, as HTML. What its style sheets mean for the text is written
 * into each element, so that the reader of HTML applies the same rules to it as to a page that a GET brought.
 */
export function serialise(root: Element, survey: Survey<Html>): Html {
  const adopted = [...document.adoptedStyleSheets];
  const hasClosed = document.querySelector(FOLDED) !== null;
  if (hasClosed) document.adoptedStyleSheets = [...adopted, UNFOLD];
  try {
    return serialiseRow([root], survey);
  } finally {
    if (hasClosed) document.adoptedStyleSheets = adopted;
  }
}

/** Some elements that stand together, as HTML. */
export function serialiseRow(elements: Element[], survey: Survey<Html>, around?: Layout): Html {
  const parts: Html = [];
  const labels = new Labels();
  const generators = new Generators();
  let html = '';

  function visit(element: Element, parent?: Layout): void {
    if (isTickOfLabel(element)) {
      html += `<input${attributesOf(element)}>`;
      return;
    }
    const presence = presenceOf(element);
    if (presence !== 'shown') survey.unseen.push(element);
    if (presence === 'hidden') return;
    const layout = layoutOf(element, parent);
    if (layout.needsMeasuring && isOutOfSight(element)) writeOutOfSight(element);
    else if (presence === 'invisible' && !element.matches('td, th')) writeChildren(element, layout, false);
    else if (element.matches('iframe, frame')) writeFrame(element);
    else if (element.hasAttribute('class') && isCodeEditor(element)) writeEditor(element);
    else if (element.localName === 'svg' && isWordless(element)) writeIcon(element);
    else writeElement(element, layout, parent, presence === 'shown');
  }

  /** Sites hide a checkbox and draw their own in its label. */
  function isTickOfLabel(element: Element): boolean {
    if (!(element instanceof HTMLInputElement) || (element.type !== 'checkbox' && element.type !== 'radio'))
      return false;
    return [element.parentElement, element.nextElementSibling].some(
      (near) => near?.localName === 'label' && isRendered(near),
    );
  }

  function writeOutOfSight(element: Element): void {
    const spoken = element.closest('a, button, td, th') ? element.textContent.trim() : '';
    if (spoken !== '' && spoken.length < LONGEST_SPOKEN)
      html += `<span style="position:absolute;left:-9999px">${escaped(spoken)}</span>`;
    for (const inner of escapedFrom(element)) visit(inner);
  }

  function writeFrame(owner: Element): void {
    parts.push(`${html}<div data-frame>`, { frame: ownerIdOf(owner) });
    html = '</div>';
  }

  function writeEditor(editor: Element): void {
    const text = textOfField(editor)?.read();
    html +=
      text === undefined
        ? '<p>(The text of this editor could not be read.)</p>'
        : `<pre style="display:block;white-space:pre-wrap;font-family:monospace">\n${escaped(text)}</pre>`;
  }

  function writeIcon(svg: Element): void {
    const use = svg.querySelector('use');
    const sprite = use ? `<use href="${escaped(use.href.baseVal)}"/>` : '';
    html += `<svg${attributesOf(svg)}><title>${escaped(svg.querySelector('title')?.textContent ?? '')}</title>${sprite}</svg>`;
  }

  function writeElement(element: Element, layout: Layout, parent: Layout | undefined, isShown: boolean): void {
    noteHost(element);
    const tag = tagFor(element);
    const generated =
      isShown && !layout.hidesText && generators.mayWriteFor(element, layout) ? generatedAttributes(element) : '';
    html += `<${tag}${attributesOf(element)}${generated} style="${styleFor(element, layout, parent)}">`;
    if (VOID.has(tag)) return;
    // A parser drops the first line break in these.
    if (tag === 'pre' || tag === 'textarea') html += '\n';
    if (element instanceof HTMLTextAreaElement) html += escaped(element.value);
    else if (element instanceof HTMLSelectElement) writeOptions(element);
    else writeChildren(element, layout, isShown);
    html += `</${tag}>`;
  }

  function writeChildren(element: Element, layout: Layout, isShown: boolean): void {
    const readsText = isShown && !layout.hidesText && (!hidesOwnText(element) || element.matches(FOLDED));
    if (layout.needsMeasuring) survey.panes.push(element);
    const writeChild = (child: Node): void => {
      if (child instanceof Element) visit(child, layout);
      else if (child instanceof Text && readsText) html += escaped(child.data);
    };
    survey.eachChild(element, writeChild, writeRows);
  }

  function writeRows(rows: Html[]): void {
    html += rows.flatMap((row) => row.filter((part) => typeof part === 'string')).join('');
  }

  function writeOptions(select: HTMLSelectElement): void {
    for (const { selected, label } of select.options)
      html += `<option${selected ? ' selected' : ''}>${escaped(label)}</option>`;
  }

  function attributesOf(element: Element): string {
    let written = '';
    const write = (name: string, value: string): void => {
      if (value.length <= LONGEST_ATTRIBUTE || name === 'href' || name === 'value')
        written += ` ${name}="${escaped(value)}"`;
    };
    for (const name of element.getAttributeNames())
      if (!LEFT_OUT.test(name) && /^[\w:-]+$/.test(name)) write(name, element.getAttribute(name) ?? '');
    if (element instanceof HTMLAnchorElement && element.href) write('href', element.href);
    if (element instanceof HTMLImageElement && !element.src.startsWith('data:')) write('src', element.src);
    if (element instanceof HTMLInputElement && !isSecretField(element, labels)) write('value', element.value);
    if (element instanceof HTMLInputElement && element.checked) write('checked', '');
    if (element.matches('progress[value], meter, li[value]')) write('value', element.getAttribute('value') ?? '');
    return written;
  }

  for (const element of elements) visit(element, around);
  return [...parts, html];
}

function generatedAttributes(element: Element): string {
  const written = (['before', 'after'] as const).map((side) => {
    const generated = generatedAt(element, `::${side}`);
    return generated
      ? ` data-${side}-text="${escaped(generated.glyph === undefined ? generated.text : generated.glyph || GLYPH)}"`
      : '';
  });
  return written.join('');
}

function styleFor(element: Element, layout: Layout, parent: Layout | undefined): string {
  let style = `display:${layout.isRow ? 'flex' : DISPLAYS[layout.flow]};`;
  if (layout.isRow && layout.flow === 'box') style = 'display:inline-flex;';
  if (layout.tableRole) style = `display:${layout.tableRole === 'table' ? 'table' : `table-${layout.tableRole}`};`;
  if (layout.spacing !== (parent?.spacing ?? 'collapsed') || element.localName === 'pre')
    style += `white-space:${SPACINGS[layout.spacing]};`;
  if (layout.isCode) style += 'font-family:monospace;';
  if (layout.drawing) style += DRAWINGS[layout.drawing];
  else if (element.localName === 's') style += 'text-decoration:none;';
  const { width } = (element as HTMLElement).style ?? {};
  if (width?.endsWith('%')) style += `width:${escaped(width)};`;
  if (!element.firstChild && fillsCell(element) && isPaintedBox(element)) style += 'background-image:url(x);';
  return style;
}

function tagFor(element: Element): string {
  const tag = element.localName;
  if (element instanceof SVGElement) return tag === 'text' ? 'div' : 'span';
  if (tag === 'body' || tag === 'frameset') return 'div';
  // A script can put a block into a paragraph, which no parser does.
  return tag === 'p' && element.querySelector('div, table, ul, ol, p') ? 'div' : tag;
}

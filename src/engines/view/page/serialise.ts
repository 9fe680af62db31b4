import type { FramePlaceholder } from '../outline.ts';
import { eachChild } from './deep.ts';
import { noteHost, ownerIdOf } from './embedded.ts';
import { hidesOwnText, isOutOfSight, type Layout, layoutOf, presenceOf } from './layout.ts';
import { Labels } from './names.ts';
import { isSecretField } from './secret-fields.ts';

const KEPT_ATTRIBUTE =
  /^(?:id|class|role|aria-label\w*|aria-level|aria-checked|alt|title|type|name|for|placeholder|autocomplete|colspan|rowspan|scope|start|open|multiple|disabled|lang|rel|itemprop|datetime|action)$/;
const VOID = new Set('area br col embed hr img input source track wbr'.split(' '));
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '"': '&quot;' };

function escaped(text: string): string {
  return text.replace(/[&<"]/g, (sign) => ENTITIES[sign] as string);
}

/** What a document shows, as HTML with a placeholder for each frame. */
export function serialise(root: Element): (string | FramePlaceholder)[] {
  const parts: (string | FramePlaceholder)[] = [];
  const labels = new Labels();
  let html = '';

  function visit(element: Element, parent?: Layout): void {
    const presence = presenceOf(element);
    if (presence === 'hidden') return;
    const layout = layoutOf(element, parent);
    if (layout.needsMeasuring && isOutOfSight(element)) return;
    if (presence === 'invisible') writeChildren(element, layout, false);
    else if (element.matches('iframe, frame')) writeFrame(element);
    else writeElement(element, layout);
  }

  function writeFrame(owner: Element): void {
    parts.push(html, { frame: ownerIdOf(owner) });
    html = '';
  }

  function writeElement(element: Element, layout: Layout): void {
    noteHost(element);
    const tag = tagFor(element, layout);
    html += `<${tag}${attributesOf(element)}>`;
    if (VOID.has(tag)) return;
    if (element instanceof HTMLTextAreaElement) html += escaped(element.value);
    else if (element instanceof HTMLSelectElement) writeOptions(element);
    else writeChildren(element, layout, true);
    html += `</${tag}>`;
  }

  function writeChildren(element: Element, layout: Layout, isShown: boolean): void {
    const readsText = isShown && !layout.hasTinyText && !hidesOwnText(element);
    eachChild(element, (child) => {
      if (child instanceof Element) visit(child, layout);
      else if (child instanceof Text && readsText) html += escaped(child.data);
    });
  }

  function writeOptions(select: HTMLSelectElement): void {
    for (const { selected, label } of select.options)
      html += `<option${selected ? ' selected' : ''}>${escaped(label)}</option>`;
  }

  function attributesOf(element: Element): string {
    let written = '';
    const write = (name: string, value: string): void => {
      written += ` ${name}="${escaped(value)}"`;
    };
    for (const name of element.getAttributeNames())
      if (KEPT_ATTRIBUTE.test(name)) write(name, element.getAttribute(name) ?? '');
    if (element instanceof HTMLAnchorElement && element.href) write('href', element.href);
    if (element instanceof HTMLImageElement && !element.src.startsWith('data:')) write('src', element.src);
    if (element instanceof HTMLInputElement && !isSecretField(element, labels)) write('value', element.value);
    if (element instanceof HTMLInputElement && element.checked) write('checked', '');
    return written;
  }

  visit(root);
  return [...parts, html];
}

/** A reader of HTML knows no styles, so an element that says nothing by its tag gets one that says how it flows. */
function tagFor(element: Element, layout: Layout): string {
  const tag = element.localName;
  if (element instanceof SVGElement) return tag === 'text' ? 'div' : 'span';
  if (tag === 'body' || tag === 'frameset') return 'div';
  if (tag !== 'span' && tag !== 'slot' && !tag.includes('-')) return tag;
  return layout.flow === 'block' && !element.parentElement?.closest('p') ? 'div' : 'span';
}

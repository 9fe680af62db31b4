import type { Span } from '../../../core/redact/span.ts';
import { Layout } from '../../readable/credentials/layout.ts';
import type { Piece } from '../../readable/pieces.ts';
import { askEditor, isCodeEditor } from './code-editors.ts';
import { eachChild } from './deep.ts';
import { codePictureName, enterLayout } from './drawn-layout.ts';
import { earlierText, readByKeys } from './editor-keys.ts';
import { notePossibleHost } from './embedded.ts';
import { fieldName, Labels } from './names.ts';
import { painted } from './pointer.ts';
import { isSecretField } from './secret-fields.ts';

/** Every text that a document may draw. The gateway looks for secrets in it and answers with places only. */
export interface Drawn {
  pieces: Piece[];
  /** Field names, by the place of their values in `pieces`. */
  fields: Record<number, string>;
  /** The markup of each picture that could be a QR code, by its place in `pieces`. */
  pictures: Record<number, string>;
  /** The same texts, as a `Layout` writes them. */
  layout: string;
}

const HIGHLIGHT = 'keyporter-cover';
/** A selection is painted over a highlight, so it must not bring a colour of its own. */
const RULES = `::highlight(${HIGHLIGHT}) { color: #000 !important; background: #000 !important; text-shadow: none !important }
  ::selection, ::target-text { color: currentColor !important; background: transparent !important }`;
/** The shadow is for a field that the browser draws see-through whatever its colours, as it does a disabled one. */
const BLACK: Keyframe = {
  filter: 'brightness(0)',
  backgroundColor: '#000',
  color: 'transparent',
  boxShadow: 'inset 0 0 0 100vmax #000',
};

let sources: (Node | undefined)[] = [];
let secretFields: Element[] = [];
let undo: (() => void)[] = [];
let covered = new Set<Node>();

function attributeTexts(element: Element): string[] {
  if (element instanceof HTMLSelectElement) return Array.from(element.options, (option) => option.label);
  const texts = [element.getAttribute('placeholder'), element.getAttribute('alt')];
  const mayGenerate = element.getAttributeNames().some((name) => /^(?:data-|title|aria-label|style|href)/.test(name));
  if (mayGenerate) for (const pseudo of ['::before', '::after']) texts.push(getComputedStyle(element, pseudo).content);
  return texts.filter((text): text is string => Boolean(text) && text !== 'none');
}

/** Lists what the document draws. It errs towards too much: covering what nobody sees costs nothing. */
export function listDrawn(): Drawn {
  const drawn: Omit<Drawn, 'layout'> = { pieces: [], fields: {}, pictures: {} };
  const layout = new Layout();
  const labels = new Labels();
  const apart: [Element, string][] = [];
  [sources, secretFields] = [[], []];
  const add = (source: Node | undefined, text: Piece): void => {
    sources.push(source);
    drawn.pieces.push(text);
  };
  const visit = (node: Node, keepsLines: boolean): void => {
    if (node instanceof Text) {
      add(node, node.data);
      layout.text(node.data, keepsLines);
    }
    if (!(node instanceof Element)) return;
    const style = getComputedStyle(node);
    const { display } = style;
    if (display === 'none') return;
    notePossibleHost(node);
    for (const text of attributeTexts(node)) apart.push([node, text]);
    const breaks = node.localName === 'br' || !/^(?:inline|contents)/.test(display);
    if (breaks) add(undefined, null);
    const leaveLayout = enterLayout(node, breaks, layout);
    const markup = codePictureName(node, style);
    if (markup !== undefined) {
      drawn.pictures[sources.length] = markup;
      add(node, '');
    }
    // An editor may wrap a secret over two lines, or have half of it in view.
    if (isCodeEditor(node)) {
      const text = askEditor(node)?.text ?? earlierText(node) ?? readByKeys(node) ?? '';
      apart.push([node, text]);
      layout.field([], text);
    }
    if (isSecretField(node, labels)) secretFields.push(node);
    else if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) {
      drawn.fields[sources.length] = node.name;
      add(node, node.value);
      layout.field([fieldName(node, labels.of(node)), node.name], node.value);
    } else {
      const isPreformatted = style.whiteSpaceCollapse !== 'collapse';
      eachChild(node, (child) => visit(child, isPreformatted));
    }
    leaveLayout();
    if (breaks) add(undefined, null);
  };
  visit(document.documentElement, false);
  for (const [element, text] of apart) add(element, ` ${text} `);
  return { ...drawn, layout: layout.toString() };
}

/** Where a node's text is in the last `listDrawn`. */
export function placeOfSource(source: Node): number {
  return sources.indexOf(source);
}

/** The secret fields that are filled, and the nodes that have the given pieces of the last `listDrawn`. */
export function secretNodes(pieces: number[]): Node[] {
  const filled = secretFields.filter((field) => (field as HTMLInputElement).value !== '');
  return [...filled, ...pieces.flatMap((piece) => sources[piece] ?? [])];
}

function blacken(element: Element): void {
  // An animation overrides styles without touching the DOM, so the page has nothing to react to.
  const hold = (look: Keyframe): void => {
    const animation = element.animate([look, look], { duration: Number.POSITIVE_INFINITY });
    undo.push(() => animation.cancel());
  };
  hold(BLACK);
  if (element instanceof SVGElement || getComputedStyle(element).filter !== BLACK.filter)
    hold({ opacity: 0, visibility: 'hidden' });
}

function adoptRules(roots: Set<Document | ShadowRoot>): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(RULES);
  for (const root of roots) {
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    undo.push(() => {
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((each) => each !== sheet);
    });
  }
}

/** Covers the secret fields and the given stretches of the last `listDrawn`. The covers move with the text. */
export async function cover(places: [piece: number, spans: Span[]][]): Promise<void> {
  const highlight = new Highlight();
  highlight.priority = 2 ** 31 - 1;
  const roots = new Set<Document | ShadowRoot>();
  for (const field of secretFields) blacken(field);
  covered = new Set(secretFields);
  for (const [piece, spans] of places) {
    const source = sources[piece];
    if (!source?.isConnected) continue;
    covered.add(source);
    if (source instanceof Element) blacken(source);
    else if (source.parentElement instanceof SVGElement) blacken(source.parentElement);
    else {
      roots.add(source.getRootNode() as Document | ShadowRoot);
      for (const { start, end } of spans)
        highlight.add(
          new StaticRange({ startContainer: source, startOffset: start, endContainer: source, endOffset: end }),
        );
    }
  }
  if (highlight.size > 0) {
    adoptRules(roots.add(document));
    CSS.highlights.set(HIGHLIGHT, highlight);
    undo.push(() => CSS.highlights.delete(HIGHLIGHT));
  }
  // A screenshot waits for the top frame to be painted, but not for one in another process.
  if (covered.size > 0 && window !== top) await painted();
}

/** Whether the secret fields and the given pieces of the last `listDrawn` are all nodes that were covered. */
export function isCovered(pieces: number[]): boolean {
  return [...secretFields, ...pieces.map((piece) => sources[piece])].every((node) => !node || covered.has(node));
}

export function uncover(): void {
  for (const step of undo) step();
  [undo, sources, secretFields, covered] = [[], [], [], new Set()];
}

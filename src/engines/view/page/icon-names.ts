import { colourWord } from '../../meaning/colours.ts';
import { fileWords, markupWords, nameInSet } from '../../meaning/icons.ts';
import type { Control } from '../outline.ts';
import { markupOf } from './meaning.ts';
import { givenIconName } from './names.ts';
import { perTask } from './per-task.ts';
import { isAlike } from './records.ts';
import { isVisible } from './visible.ts';

const MOST_PARTS = 8;
const LONGEST_CAPTION = 40;
const LEVELS_TO_A_CAPTION = 3;
const SHAPES: Record<string, string> = { rect: 'rectangle', path: 'shape', g: 'shape', svg: 'drawing', img: 'image' };

type Name = Pick<Control, 'label' | 'labelSource'>;

/** The address of the picture that an element shows. One of many in a sheet says nothing about it. */
function pictureOf(part: Element): string | undefined {
  if (part.matches('img, image, use')) return part.getAttribute('src') ?? part.getAttribute('href') ?? undefined;
  if (part instanceof SVGElement) return undefined;
  for (const side of [null, '::before', '::after']) {
    const { content, backgroundImage, backgroundPosition, maskImage } = getComputedStyle(part, side);
    const pictures = `${content} ${maskImage} ${/-\d/.test(backgroundPosition) ? '' : backgroundImage}`;
    const address = /url\("(?!data:)([^"]*)/.exec(pictures)?.[1];
    if (address) return address;
  }
  return undefined;
}

function fromMarkup(parts: Element[]): Name | undefined {
  const ofAttributes = (words: typeof nameInSet, part: Element): Name => ({
    label: words(markupOf(part)),
    labelSource: Array.from(part.attributes, ({ name, value }) => (name === 'd' ? '' : value.slice(0, 500))).join(' '),
  });
  const ofPicture = (part: Element): Name => {
    const address = pictureOf(part) ?? '';
    return { label: fileWords(address), labelSource: address };
  };
  const readers = [
    (part: Element) => ofAttributes(nameInSet, part),
    ofPicture,
    (part: Element) => ofAttributes(markupWords, part),
  ];
  for (const read of readers) {
    for (const part of parts.slice(0, MOST_PARTS)) {
      const name = read(part);
      if (name.label) return name;
    }
  }
  return undefined;
}

/** The children of an element by their tag and first class. A chart has thousands. */
const kindsIn = perTask((parent: Element | null) => {
  const kinds = new Map<string, Element[]>();
  for (const child of parent?.children ?? []) {
    if (!kinds.get(kindOf(child))?.push(child)) kinds.set(kindOf(child), [child]);
  }
  return kinds;
});

function kindOf({ localName, classList }: Element): string {
  return `${localName} ${classList[0]}`;
}

function likeOf(element: Element): Element[] {
  return kindsIn(element.parentElement).get(kindOf(element)) ?? [];
}

/** An element's place among its like, or else on the page. */
export function placeName(element: Element): string {
  const like = likeOf(element);
  if (like.length > 1) {
    const rows = element.parentElement ? likeOf(element.parentElement) : [];
    const isGrid = rows.length > 1 && rows.every((row) => row.childElementCount === rows[0]?.childElementCount);
    const place = like.indexOf(element) + 1;
    return isGrid
      ? `row ${rows.indexOf(element.parentElement as Element) + 1} column ${place}`
      : `${place} of ${like.length}`;
  }
  const { x, y, width, height } = element.getBoundingClientRect();
  const third = (at: number, whole: number): number => Math.max(0, Math.min(2, Math.floor((3 * at) / whole)));
  const row = third(y + scrollY + height / 2, Math.max(innerHeight, document.documentElement.scrollHeight));
  const column = third(x + scrollX + width / 2, innerWidth);
  return `at ${`${['top', '', 'bottom'][row]} ${['left', '', 'right'][column]}`.trim() || 'centre'}`;
}

function colourOf(element: Element): string {
  const { fill, stroke, backgroundColor } = getComputedStyle(element);
  return element instanceof SVGGeometryElement ? colourWord(fill) || colourWord(stroke) : colourWord(backgroundColor);
}

/** What a person would call something that only has a look: `red circle`. */
function looksOf(element: Element): string {
  const { localName } = element;
  const colour = colourOf(element);
  const isTriangle = element instanceof SVGPolygonElement && element.points.length === 3;
  const kind = element instanceof SVGGeometryElement || localName === 'canvas' ? localName : colour ? 'box' : 'icon';
  return `${colour} ${isTriangle ? 'triangle' : (SHAPES[localName] ?? kind)}`.trim();
}

/** Adds what tells an element from a neighbour that has the same classes. */
function toldApart(element: Element, words: string): string {
  const twin = [element.nextElementSibling, element.previousElementSibling].find(
    (other) => isAlike(element, other) && other.getAttribute('class') === element.getAttribute('class'),
  );
  if (!twin || fromMarkup(partsOf(twin))?.label !== words) return words;
  if (/^\P{L}{1,12}$/u.test(element.id)) return `${words} ${element.id}`;
  return colourOf(twin) === colourOf(element) ? `${words} ${placeName(element)}` : `${colourOf(element)} ${words}`;
}

/** In a drawing the order of the text says nothing, so a shape is named with the text of its group. */
function captionOf(shape: Element): { text: string; source: string; isOnIt: boolean } | undefined {
  let group = shape.parentElement;
  for (let level = 0; group?.localName === 'g' && level < LEVELS_TO_A_CAPTION; level++, group = group.parentElement) {
    const texts = [...group.querySelectorAll('text')].filter((each) => isVisible(each) && each.textContent.trim());
    if (!texts[0]) continue;
    // Texts in several groups are those of other shapes.
    if (texts.some((each) => each.parentElement !== texts[0]?.parentElement)) return undefined;
    const text = texts.map(({ textContent }) => textContent.trim()).join(' ');
    const [box, { x, y, width, height }] = [shape.getBoundingClientRect(), texts[0].getBoundingClientRect()];
    const isOnIt =
      box.left <= x + 1 && box.right >= x + width - 1 && box.top < y + height / 2 && box.bottom > y + height / 2;
    return text.length > LONGEST_CAPTION ? undefined : { text, source: group.textContent.slice(0, 2000), isOnIt };
  }
  return undefined;
}

function partsOf(element: Element): Element[] {
  return [element, ...element.querySelectorAll('*')].filter((part) => part.matches('use') || part.checkVisibility());
}

/** The group around a shape may say more of the same: `port output` around `port`. */
function widened(element: Element, name: Name | undefined): Name | undefined {
  const group = element.parentElement;
  const outer = name && group?.localName === 'g' && group.childElementCount === 1 ? fromMarkup([group]) : undefined;
  return outer?.label?.startsWith(`${name?.label} `) ? outer : name;
}

/** A name for a control that shows no words: the one it is given, or else from its class, picture, look and place. */
export function iconName(element: Element): Name {
  const parts = partsOf(element);
  const given = givenIconName(element, parts);
  if (given) return { label: given };
  const caption = element instanceof SVGElement ? captionOf(element) : undefined;
  if (caption?.isOnIt) return { label: caption.text, labelSource: caption.source };
  const name = widened(element, fromMarkup(parts));
  // A shape has no role to say so.
  if (name && caption && /button\b/.test(element.classList[0] ?? '')) name.label = 'button';
  const isOnlySuch = caption !== undefined || (element instanceof SVGGeometryElement && likeOf(element).length === 1);
  const label = name?.label
    ? toldApart(element, name.label)
    : `${looksOf(element)}${isOnlySuch ? '' : ` ${placeName(element)}`}`;
  if (!caption) return { ...name, label };
  return { label: `${caption.text}: ${label}`, labelSource: `${caption.source} ${name?.labelSource ?? ''}` };
}

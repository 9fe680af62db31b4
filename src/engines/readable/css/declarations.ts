import { EFFECTS } from '../../meaning/effects.ts';

export type Values = Record<string, string>;

export interface Declarations {
  normal: Values;
  important: Values;
}

const LONGEST_VALUE = 1000;

const OWN_NAMES =
  `display visibility opacity content white-space-collapse text-decoration-line text-indent vertical-align font-family
  font-size grid-template-rows overflow-x overflow-y position float flex-direction top left right bottom width height max-width
  max-height animation-name background-image background-color mask-image`.split(/\s+/);

/** The longhands that reading asks about, by the properties that set them. The rules know a shorthand's value too. */
const LONGHANDS = new Map<string, string[]>([
  ...[...OWN_NAMES, ...EFFECTS].map((name): [string, string[]] => [name, [name]]),
  ['white-space', ['white-space-collapse']],
  ['text-decoration', ['text-decoration-line']],
  ['overflow', ['overflow-x', 'overflow-y']],
  ['flex-flow', ['flex-direction']],
  ['animation', ['animation-name']],
  ['-webkit-mask-image', ['mask-image']],
]);

function longhandsOf(property: string, value: string): [string, string][] {
  const same = LONGHANDS.get(property);
  if (same) return same.map((name) => [name, value]);
  if (property === 'background') return [[value.includes('url(') ? 'background-image' : 'background-color', value]];
  if (property === 'font')
    return [
      ['font-family', value],
      ['font-size', /^0\b(?!\.)/.test(value) ? '0' : 'medium'],
    ];
  if (property !== 'inset') return [];
  const [top = '', right = top, bottom = top, left = right] = value.split(/\s+/);
  return Object.entries({ top, right, bottom, left });
}

/** A variable is known only if the same block sets it, as utility classes do. */
export function declarationsOf(written: { prop: string; value: string; important?: boolean }[]): Declarations {
  const declarations: Declarations = { normal: {}, important: {} };
  const variables = new Map<string, string>();
  for (const { prop, value: given, important } of written) {
    const property = prop.toLowerCase();
    const resolved = given.trim().replace(/^var\((--[\w-]+)\)$/, (whole, name) => variables.get(name) ?? whole);
    if (property.startsWith('--')) variables.set(prop, resolved);
    const value = resolved.slice(0, LONGEST_VALUE);
    for (const [name, own] of longhandsOf(property, property === 'content' ? value : value.toLowerCase()))
      declarations[important ? 'important' : 'normal'][name] = own;
  }
  return declarations;
}

/** The declarations of a `style` attribute. A browser skips the faulty ones, where a parser of sheets gives up. */
export function declarationsIn(attribute: string): Declarations {
  const written = attribute.replace(/\/\*.*?(?:\*\/|$)/gs, '').split(';');
  return declarationsOf(
    written.map((declaration) => {
      const [prop = '', ...rest] = declaration.split(':');
      const [value = '', priority = ''] = rest.join(':').split('!');
      return { prop: prop.trim(), value, important: priority.trim().toLowerCase() === 'important' };
    }),
  );
}

/** An element as the rules of this folder see it, whether a browser or Keyporter's parser made it. */
export interface Markup {
  readonly name: string;
  readonly className: string;
  get(attribute: string): string | undefined;
}

/** The value of a CSS longhand on an element, or '' where nothing sets it. */
export type Style = (property: string) => string;

/** How an element sits among its neighbours. A `box` stands beside them, with a gap. */
export type Placement = 'inline' | 'box' | 'block';

export function flowOf(style: Style): Placement {
  const display = style('display');
  if (/^(?:inline-|table-cell)/.test(display) || /^(?:left|right|inline)/.test(style('float'))) return 'box';
  return /^(?:$|inline|contents|ruby)/.test(display) ? 'inline' : 'block';
}

/** Whether an element's children stand side by side, although each is styled as a block. */
export function isRow(style: Style): boolean {
  return style('display').endsWith('flex') && !style('flex-direction').includes('column');
}

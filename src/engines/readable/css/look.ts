import { isEffaced } from '../../meaning/effects.ts';
import { type Drawing, drawingOf } from '../../meaning/emphasis.ts';
import { flowOf, isRow, type Markup, type Placement, type Style } from '../../meaning/markup.ts';
import { tableRoleOf } from '../../meaning/notation.ts';
import { isMonospace, type Spacing, spacingOf } from '../../meaning/white-space.ts';
import type { Values } from './declarations.ts';

/** What an element's style means for reading it. What is undefined is inherited, or left to the tag. */
export interface Look {
  style: Style;
  /** `gone` takes all that is inside with it. What is `parked` or `invisible` may hold something that shows. */
  presence: 'gone' | 'parked' | 'invisible' | 'shown';
  isFixed: boolean;
  flow: Placement | undefined;
  /** How it lays out its children, if it makes boxes of them all. */
  childFlow: Placement | undefined;
  tableRole: string | undefined;
  spacing: Spacing | undefined;
  isMonospace: boolean | undefined;
  hidesText: boolean | undefined;
  drawing: Drawing | undefined;
  /** The styles of `::before` and `::after`. */
  before?: Style;
  after?: Style;
  /** The uncertain rules that it rests on, by their order. */
  doubts?: number[];
  /** It was made from some of the rules, and one of those matters only together with the others. */
  isPartial?: boolean;
}

const NOTHING = /^(?:0|[01]px|0r?em|0%)$/;
const FAR_OFF = /^-(?:\d{4}|999|\d{3}r?em|\d{3}vw)/;
const OFF_SCREEN = /translate(?:[xy]|3d)?\((?:0\w*, *)?-?1\d\d(?:%|v)|^-1\d\d(?:%|v)/;
const TELLING = ['display', 'visibility', 'white-space-collapse', 'text-decoration-line', 'vertical-align', 'float'];

/** Whether these values could change what some text says, with the right others beside them. */
export function bearsOnText(values: Values): boolean {
  if (TELLING.some((property) => property in values) || /mono|courier|consol/.test(values['font-family'] ?? ''))
    return true;
  const isSmall = /^(?:0|\.|\d\d?%|small)/.test(values['font-size'] ?? '');
  return (
    isSmall ||
    'backface-visibility' in values ||
    !!values.top?.startsWith('-') ||
    mayHide((property) => values[property] ?? '')
  );
}

/** Whether it is worth looking at all of an element's rules, to see if it is out of sight. */
export function mayHide(style: Style): boolean {
  return (
    style('opacity') === '0' ||
    ['width', 'height', 'max-width', 'max-height', 'font-size'].some((size) => NOTHING.test(style(size))) ||
    ['top', 'left', 'right', 'text-indent', 'transform'].some(
      (way) => FAR_OFF.test(style(way)) || OFF_SCREEN.test(style(way)),
    ) ||
    style('backface-visibility') === 'hidden' ||
    isEffaced(style)
  );
}

/** Whether these values may hide or write text in a way that cannot be worked out from them. */
export function needsBrowser(values: Values): boolean {
  const isVariable = (property: string): boolean => values[property]?.includes('var(') ?? false;
  return (
    values['grid-template-rows'] === '0fr' ||
    ['display', 'visibility', 'opacity', 'content', 'max-height'].some(isVariable)
  );
}

function isParked(style: Style): boolean {
  const clips = (size: string, axis: string): boolean =>
    (NOTHING.test(style(size)) || NOTHING.test(style(`max-${size}`))) &&
    /hidden|clip|auto|scroll/.test(style(`overflow-${axis}`));
  const position = style('position');
  if (/absolute|fixed|relative/.test(position) && (FAR_OFF.test(style('left')) || FAR_OFF.test(style('top'))))
    return true;
  if (position === 'fixed' && ['left', 'right', 'transform'].some((way) => OFF_SCREEN.test(style(way)))) return true;
  return clips('width', 'x') || clips('height', 'y') || isEffaced(style);
}

/** @param mayBeRevealed A script or a style sheet that was not applied may fade it in. */
function presenceOf(style: Style, mayBeRevealed: boolean): Look['presence'] {
  if (style('display') === 'none') return 'gone';
  const isSet = (property: string): boolean => !/^(?:none)?$/.test(style(property));
  const fadesIn = isSet('animation-name') || mayBeRevealed;
  if (style('opacity') === '0') return fadesIn ? 'shown' : 'gone';
  if (isParked(style) && !(fadesIn && isEffaced(style) && style('clip') === '')) return 'parked';
  return /hidden|collapse/.test(style('visibility')) ? 'invisible' : 'shown';
}

export function lookOf(markup: Markup, style: Style, mayBeRevealed: boolean): Look {
  const [display, size] = [style('display'), style('font-size')];
  return {
    style,
    presence: presenceOf(style, mayBeRevealed),
    isFixed: style('position') === 'fixed',
    flow: display || flowOf(style) === 'box' ? flowOf(style) : undefined,
    childFlow: isRow(style) ? 'box' : /flex|grid/.test(display) ? 'block' : undefined,
    tableRole: tableRoleOf(display),
    spacing: spacingOf(style),
    isMonospace: isMonospace(style),
    hidesText: FAR_OFF.test(style('text-indent')) || (size === '' ? undefined : NOTHING.test(size)),
    drawing: drawingOf(markup, style),
  };
}

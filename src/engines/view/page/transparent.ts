import { hasListener } from './watched.ts';

/** Sites draw their own checkboxes and pickers under a transparent real one. */
const DRAWN_UNDER = 'select, input:is([type=checkbox], [type=radio], [type=file], [type=range])';
const SHUT_OUT = '[aria-hidden=true], [aria-hidden=true] *, [inert] *, :disabled';
const WHEN_USED = /:(?:focus(?:-within|-visible)?|hover)(?![\w-])/g;
const FIELD = 'input, textarea';
const SMALLEST = 8;

function showsWhenUsed(rules: CSSRuleList, element: Element): boolean {
  return [...rules].some((rule) => {
    if (!(rule instanceof CSSStyleRule))
      return rule instanceof CSSGroupingRule && showsWhenUsed(rule.cssRules, element);
    if (!(Number(rule.style.opacity) > 0) || !rule.selectorText.includes(':focus')) return false;
    return element.matches(rule.selectorText.replace(WHEN_USED, ':is(*)'));
  });
}

function hasFocusRule(element: Element): boolean {
  const root = element.getRootNode() as Document | ShadowRoot;
  return [...root.styleSheets, ...root.adoptedStyleSheets].some((sheet) => {
    try {
      return showsWhenUsed(sheet.cssRules, element);
    } catch {
      // No script may read a sheet from another origin.
      return false;
    }
  });
}

/** Whether a field lies over what the page draws in its place, as with the boxes of a code or the line of a terminal. */
function coversItsPicture(field: Element): boolean {
  const box = field.getBoundingClientRect();
  const { pointerEvents, zIndex } = getComputedStyle(field);
  if (Math.min(box.width, box.height) < SMALLEST || pointerEvents === 'none' || Number(zIndex) < 0) return false;
  return [...(field.parentElement?.children ?? [])].some((other) => {
    if (other.matches(`${FIELD}, label, button`) || other.querySelector(FIELD)) return false;
    const { left, right, top, bottom } = other.getBoundingClientRect();
    const isUnder =
      left < box.right && right > box.left && top >= box.top - SMALLEST && bottom <= box.bottom + SMALLEST;
    return isUnder && bottom > top && other.checkVisibility({ opacityProperty: true });
  });
}

/** A thin or small shape is given a wider, unseen one that takes the pointer for it. */
function isHitArea(shape: Element): boolean {
  const isSeen = (other: Element | null): boolean => other?.checkVisibility({ opacityProperty: true }) === true;
  return (
    [shape.nextElementSibling, shape.previousElementSibling].some(isSeen) &&
    hasListener(shape, ['click', 'mousedown', 'pointerdown'])
  );
}

/**
 * Whether a transparent element is one that a person uses, or the box of such a field. A trap for robots is transparent
 * too, but nothing leads a person to it and nothing shows it.
 */
export function isUsedThoughTransparent(element: Element): boolean {
  if (element.matches(DRAWN_UNDER)) return true;
  if (element instanceof SVGGeometryElement) return isHitArea(element);
  const field = element.matches(FIELD)
    ? element
    : element.childElementCount < 4 && element.querySelector(`:scope > :is(${FIELD})`);
  if (!(field instanceof HTMLElement) || field.tabIndex < 0 || field.matches(SHUT_OUT)) return false;
  if (field !== element) return hasFocusRule(element);
  const isLabelled = [...((field as HTMLInputElement).labels ?? [])].some((label) => {
    const { width, height, right } = label.getBoundingClientRect();
    return (
      label.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
      Math.min(width, height, right) >= SMALLEST
    );
  });
  return (
    field.matches(':focus') ||
    isLabelled ||
    hasListener(field, ['focus', 'focusin', 'keydown']) ||
    coversItsPicture(field) ||
    hasFocusRule(field)
  );
}

import { anyOf, plain } from '../../walls/words.ts';
import { labelOf, lineage } from './describe.ts';

const LONGEST_MEANING = 200;
const LEVELS_OF_A_ROW = 5;
/** What a button says when its row says the rest. */
const CHOOSE = anyOf(
  'select|choose|pick|use|use this(?: method)?|verify|send|go|(?:aus)?wählen|sélectionner|choisir|seleccionar|selecionar|elegir',
  'seleziona|selecteren|kiezen|выбрать|選択|选择|선택',
);
const BARE = new RegExp(`^\\P{L}*${CHOOSE.source}\\P{L}*$`, 'u');

/** What a screen reader calls a control, in plain form. */
export function accessibleName(control: Element): string {
  const root = control.getRootNode() as Document | ShadowRoot;
  const ids = control.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
  const given = ids.map((id) => root.getElementById(id)?.textContent ?? '').join(' ');
  return (
    plain((given.trim() || control.getAttribute('aria-label') || '').slice(0, LONGEST_MEANING)) || labelOf(control)
  );
}

/** The text of a control's blocks, which `textContent` runs together. */
export function drawnText(element: Element): string {
  // biome-ignore lint/performance/useDomNodeTextContent: what is drawn is wanted
  return element instanceof HTMLElement ? plain(element.innerText.slice(0, LONGEST_MEANING)) : '';
}

/**
 * What stands beside a control whose name does not tell it from others: the text of the largest box that holds no
 * other control. Nothing if it is not one of several rows.
 *
 * @param named The page's visible controls, with their names.
 */
export function rowOf(control: Element, named: Map<Element, string>): string {
  const name = named.get(control) ?? '';
  const others = [...named.keys()].filter((other) => !other.contains(control) && !control.contains(other));
  const hasTwin = others.some((other) => named.get(other) === name);
  if (!hasTwin && !BARE.test(name)) return '';
  const holdsMore = (box: Element): boolean =>
    box === document.body || !!box.querySelector('h1') || others.some((other) => box.contains(other));
  const boxes = lineage(control).slice(1, LEVELS_OF_A_ROW + 1);
  const end = boxes.findIndex(holdsMore);
  const row = boxes[(end < 0 ? boxes.length : end) - 1];
  const text = row ? drawnText(row) : '';
  return text.length < LONGEST_MEANING ? text : '';
}

import { addressed } from './addressed.ts';
import { isChecked } from './controls.ts';
import { deepActiveElement, deepClosest } from './deep.ts';
import { takesRoom } from './layout.ts';
import { Labels, piecesOf } from './names.ts';
import { documentId, elementAt, idOf } from './registry.ts';
import { isSecretField } from './secret-fields.ts';

const LIST = '[role=listbox], [role=menu], [role=tree], [role=grid]';
const OPTION = '[role=option], [role^=menuitem], [role=treeitem]';

/** The list that is being picked from and the option that is clicked. They are kept here since a pick changes their refs. */
let widget: Element | undefined;
let option: Element | undefined;
/** What had the focus before the option was clicked. */
let focused: Element | null = null;

export interface ListState {
  /** Undefined if it does not say. */
  isExpanded: boolean | undefined;
  /** It is a list box that is always shown. */
  staysOpen: boolean;
  hasFocus: boolean;
  /** What it reads, which while it is open may include its options. Neither this nor the names of options are masked yet. */
  pieces: string[];
  checked: string[];
  /** In a list for several. Some lists say this of the option that is merely lit. */
  selected: string[];
  look: number;
}

export interface OptionState {
  isShown: boolean;
  isTicked: boolean;
  /** It looks as it did when an earlier step had picked it. */
  isAsPicked: boolean;
  /** As in `ListState`. */
  isSelected: boolean;
  look: number;
}

const looks = new Map<string, number>();
const lookWhenPicked = new WeakMap<Element, string>();

/** A number that differs when the markup does. The markup itself may hold anything, and stays in the page. */
function lookOf(html = ''): number {
  if (!looks.has(html)) looks.set(html, looks.size);
  return looks.get(html) ?? 0;
}

/** The widget, and the lists that it or its search box names as its own. */
function parts(): Element[] {
  if (!widget) return [];
  const root = widget.getRootNode() as Document | ShadowRoot;
  const owners = [widget, ...widget.querySelectorAll('[aria-controls], [aria-owns]')];
  const ids = owners.flatMap((owner) =>
    `${owner.getAttribute('aria-controls') ?? ''} ${owner.getAttribute('aria-owns') ?? ''}`.split(' '),
  );
  return [widget, ...ids.flatMap((id) => root.getElementById(id) ?? [])];
}

export const holdList = addressed((element): void => {
  if (widget !== element) option = undefined;
  widget = element;
  looks.clear();
});

export function idOfList(): number {
  return widget?.isConnected ? idOf(widget) : 0;
}

/** Those of some controls that are in the list. Where it names no list of its own, any option on show may be. */
export function idsInList(ids: number[]): number[] {
  const holders = parts();
  const isNamed = holders.length > 1 || widget?.querySelector(OPTION) != null;
  return ids.filter((id) => {
    const element = elementAt({ document: documentId, id });
    if (!element || element === widget) return false;
    return deepClosest(element, (each) => holders.includes(each)) !== null || (!isNamed && element.role === 'option');
  });
}

/** A search box is emptied once an option is picked, and the choice is drawn beside it. */
function piecesIn(list: Element): string[] {
  if (!(list instanceof HTMLInputElement)) return list.matches(LIST) ? [] : piecesOf(list);
  if (isSecretField(list, new Labels())) return [];
  return list.value
    ? [list.value]
    : piecesOf(
        list.parentElement?.textContent.trim() ? list.parentElement : (list.parentElement?.parentElement ?? list),
      );
}

export function listState(): ListState {
  const holders = parts();
  const staysOpen = widget?.matches(LIST) === true && !widget.hasAttribute('aria-expanded');
  const stated = (widget?.matches('[aria-expanded]') ? widget : widget?.querySelector('[role=combobox][aria-expanded]'))
    ?.ariaExpanded;
  const marked = (selector: string): string[] =>
    [...new Set(holders.flatMap((holder) => [...holder.querySelectorAll(selector)]))].map((each) =>
      each.textContent.trim(),
    );
  return {
    isExpanded: staysOpen || (stated ? stated === 'true' : undefined),
    staysOpen,
    hasFocus: deepClosest(deepActiveElement(), (each) => holders.includes(each)) !== null,
    pieces: widget ? piecesIn(widget) : [],
    checked: marked('[aria-checked=true]'),
    selected: marked('[aria-multiselectable=true] [aria-selected=true]'),
    look: lookOf(widget?.innerHTML),
  };
}

export const holdOption = addressed((element): OptionState => {
  const item = element.closest(`${OPTION}, label, a, li, .item`);
  option = item && !item.contains(widget ?? null) ? item : element;
  focused = deepActiveElement();
  return optionState();
});

export function optionState(): OptionState {
  const box = option?.matches('input') ? option : option?.querySelector('input[type=checkbox]');
  return {
    isShown: option?.isConnected === true && takesRoom(option),
    isTicked: option !== undefined && (isChecked(box ?? option) ?? option.classList.contains('checked')),
    isSelected: option?.matches('[aria-multiselectable=true] [aria-selected=true]') === true,
    isAsPicked: option !== undefined && lookWhenPicked.get(option) === option.outerHTML,
    look: lookOf(option?.outerHTML),
  };
}

/** A list may mark its choices in a way of its own, and a second click would take one out again. */
export function notePicked(): void {
  if (option?.isConnected && takesRoom(option)) lookWhenPicked.set(option, option.outerHTML);
}

/** A click on an option may take the focus out of a list that stays open, where Escape would no longer reach it. */
export function refocusList(): void {
  if (focused instanceof HTMLElement && focused !== document.body) focused.focus({ preventScroll: true });
}

export const isHeldList = addressed((element) => element === widget);

import type { Pressed, PressedField } from '../../writes/pressed.ts';

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const PRESSABLE = 'a,button,input[type=submit],input[type=button],input[type=image],[role=button],[role=menuitem]';
const CONTROLS = 'input:not([type=hidden],[type=submit],[type=button],[type=image]),select,textarea';
const SECTIONS = 'dialog,[role=dialog],[role=alertdialog],fieldset,section,main,body';
const HEADINGS = 'h1,h2,h3,h4,h5,h6,legend,[role=heading]';
const CONFIRMS = /\bconfirm\w*\s*\(/i;
const DIALOGS = 'dialog,[role=dialog],[role=alertdialog],[aria-modal=true],.modal';
const ASKS = /are you sure|really\b|(?:cannot|can.t) be undone|\b(?:delete|remove|discard)\b[^.]*\?/i;
const DECLINES = /^(?:cancel|no|close|back|keep|dismiss)\b|^\W*$/i;
const LONGEST_QUESTION = 600;
const MOST_FIELDS = 60;
const LONGEST_TEXT = 120;

/** Frameworks keep a field's markup in step with its value, so only an earlier look tells that it has changed. */
const firstSeen = new WeakMap<Control, string>();

/** Describes what a gesture is about to be delivered to. A key goes to the focused element, so it needs no node. */
export function pressedOf(node?: Node): Pressed {
  const element = (node instanceof Element ? node : node?.parentElement) ?? focused();
  const control = element.closest<HTMLElement>(PRESSABLE);
  const link = control instanceof HTMLAnchorElement ? control : undefined;
  const form = link ? null : (((control ?? element) as Control).form ?? element.closest('form'));
  const group = form ?? groupAround(element);
  return {
    label: control ? labelOf(control) : '',
    address: link?.href || (form ? addressOf(form, control) : undefined),
    confirms: [control ?? element, control && form].some((each) => each && asksFirst(each)) || agrees(control),
    heading: headingOver(control ?? element),
    fields: [...(group?.querySelectorAll<Control>(CONTROLS) ?? [])].slice(0, MOST_FIELDS).map(fieldOf),
  };
}

function focused(): Element {
  let element = document.activeElement ?? document.documentElement;
  while (element.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** By attribute, since a field named `action` hides the form's property. */
function addressOf(form: HTMLFormElement, submitter: Element | null): string | undefined {
  return URL.parse(submitter?.getAttribute('formaction') ?? form.getAttribute('action') ?? '', document.baseURI)?.href;
}

/** The nearest ancestor that holds any field, within the element's own section. */
function groupAround(element: Element): Element | undefined {
  const least = element.matches(CONTROLS) ? 2 : 1;
  for (let group = element.parentElement; group; group = group.parentElement) {
    if (group.querySelectorAll(CONTROLS).length >= least || group.matches(SECTIONS)) return group;
  }
  return undefined;
}

function asksFirst(element: Element): boolean {
  return [...element.attributes].some(({ name, value }) =>
    /^on(?:click|submit)$|^href$/.test(name) ? CONFIRMS.test(value) : /-confirm(?:-|$)/.test(name) && value !== 'false',
  );
}

/** Whether it says yes in a dialog that the page has drawn to ask whether the person is sure. */
function agrees(control: HTMLElement | null): boolean {
  const dialog = control?.closest<HTMLElement>(DIALOGS);
  if (!control || !dialog || DECLINES.test(labelOf(control))) return false;
  const text = (dialog.textContent ?? '').replace(/\s+/g, ' ');
  return text.length < LONGEST_QUESTION && ASKS.test(text);
}

function headingOver(element: Element): string {
  for (let group = element.parentElement; group; group = group.parentElement) {
    const heading = [...group.querySelectorAll(HEADINGS)].findLast(
      (each) => each.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING,
    );
    if (heading) return brief(heading.textContent);
  }
  return '';
}

function labelOf(control: HTMLElement): string {
  const shown = control instanceof HTMLInputElement ? control.value || control.alt : control.textContent;
  return brief(control.ariaLabel) || brief(shown) || brief(control.title);
}

function fieldOf(control: Control): PressedField {
  const box = control instanceof HTMLInputElement && /^(?:checkbox|radio)$/.test(control.type) ? control : undefined;
  const value = box ? String(box.checked || '') : control.value;
  // What was typed before the first look is known to the browser, once the field has lost the focus.
  if (!firstSeen.has(control)) firstSeen.set(control, control.matches(':user-valid,:user-invalid,:focus') ? '' : value);
  return {
    name: control.name || control.id,
    type: control.type,
    autocomplete: control.getAttribute('autocomplete') ?? '',
    label: brief(control.ariaLabel ?? control.labels?.[0]?.textContent ?? control.getAttribute('placeholder')),
    isFilled: value !== '',
    isChanged: value !== firstSeen.get(control),
  };
}

function brief(text: string | null | undefined): string {
  return (text ?? '').trim().replace(/\s+/g, ' ').slice(0, LONGEST_TEXT);
}

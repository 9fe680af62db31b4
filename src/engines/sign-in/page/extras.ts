// What a form asks for besides the username, the password and a one-time code.
import type { NeededField } from '../../../contract/api/sites.ts';
import { deepElements } from '../../view/page/deep.ts';
import { isVisible } from '../../view/page/visible.ts';
import { ACCOUNT_NUMBER, CHOOSE, KNOWLEDGE, OPTIONAL, PERSON, PIN, TENANT } from '../../walls/field-words.ts';
import { isSecretLabel, namesAccount } from '../../walls/forms.ts';
import { PASSWORD, plain, SEARCH } from '../../walls/words.ts';
import { bareLabel, isSameLabel, matchLabels, type Names } from '../labels.ts';
import type { AskedField } from '../view.ts';
import { mayBeCaptcha } from './captcha.ts';
import { captionsOf, LONGEST_CAPTION, questionAbove, textBefore } from './captions.ts';
import { areAlternatives, fieldOf, formOf, lineage, namesOf } from './describe.ts';
import type { AnyForm } from './form.ts';
import { isMasked } from './masking.ts';
import type { Scan } from './scan.ts';
import { isWritable } from './wake.ts';

const TICK = '[type=checkbox],[role=checkbox],[role=switch]';
const RADIO = '[type=radio],[role=radio]';
/** A list that a script draws when it is pressed. */
export const DRAWN_LIST = ':is([role=combobox],[aria-haspopup=listbox]):is(:not(input,select,:has(input)),[readonly])';
const MOST_EXTRAS = 20;
const MOST_OPTIONS = 200;

export interface Extra extends AskedField {
  element: HTMLElement;
  /** The options of a list, or the buttons of a group of radios. */
  choices: HTMLElement[];
}

/** Whether the login has a field of its own for this one, which is then no place for the username, password or code. */
export function isClaimed(field: HTMLInputElement, { labels }: Pick<Scan, 'labels'>): boolean {
  if (labels.length === 0) return false;
  const names = namesFor(field);
  const caption = plain(bareLabel(names.captions[0] ?? ''));
  if (caption.search(PASSWORD) === 0 && !/ ?\d|\(/.test(caption)) return false;
  // "Company" is a part of "Company e-mail" too.
  if (PERSON.test(caption) || PASSWORD.test(caption)) return labels.some((label) => isSameLabel(label, caption));
  return labels.some((label) => matchLabels([names], [label])[0]);
}

/** The controls under an element that take a value. Of a group of radios, the first stands for all. */
export function controlsIn(elements: Element[], scan: Scan): HTMLElement[] {
  const fields = new Set<Element>(scan.fields);
  const takesValue = (element: HTMLElement): boolean => {
    if (element.matches(`select,${TICK},${RADIO},${DRAWN_LIST}`))
      return isOffered(element) && (!element.matches(RADIO) || radiosWith(element)[0] === element);
    if (!(element instanceof HTMLInputElement)) return false;
    if (!fields.has(element)) return /^(?:date|url)$/.test(element.type) && isOffered(element);
    const { trap, type, words } = fieldOf(element);
    return !trap && type !== 'search' && !SEARCH.test(words) && isWritable(element) && !mayBeCaptcha(element);
  };
  const controls: HTMLElement[] = [];
  for (const element of elements) {
    if (controls.length > MOST_EXTRAS) break;
    if (element instanceof HTMLElement && takesValue(element)) controls.push(element);
  }
  return controls;
}

export function findExtras(form: AnyForm, scan: Scan): Extra[] {
  const { anchor, username, submit, code, kind } = form;
  if (kind === 'code') return [];
  const area = areaOf(form);
  const inArea = new Set(deepElements(area));
  const taken = new Set<Element | undefined>([...code, kind === 'question' ? undefined : anchor]);
  // A lone "Company" or "Account number" is the username, unless another step takes that.
  if (username && !namesAccount(fieldOf(username))) taken.add(username);
  const elements = deepElements(formOf(anchor) ?? area).filter((each) => inArea.has(each) || isEnforced(each, form));
  const controls = controlsIn(elements, scan).filter((control) => !taken.has(control));
  const names = numbered(controls.map(namesFor));
  const stored = matchLabels(names, scan.labels);
  const marksRequired = [anchor, username].some((field) => field && isMarkedRequired(field));
  return controls.map((element, index) => {
    const choices = choicesOf(element);
    const label = bareLabel(names[index]?.captions[0] ?? '');
    const kind = kindOf(element, names[index]?.captions ?? []);
    const follows = !!submit && scan.elements.indexOf(element) > scan.elements.indexOf(submit);
    const need = hasValue(element, choices) ? 'no' : needOf(element, kind, form, { follows, marksRequired });
    const options = choices.length > 0 ? choices.slice(0, MOST_OPTIONS).map(optionText) : undefined;
    return { element, choices, label, kind, options, need, stored: stored[index], orUsername: element === username };
  });
}

export function namesFor(control: HTMLElement): Names {
  const exact = [control.getAttribute('name') ?? '', control.id];
  if (control.matches(RADIO)) {
    const group = control.closest<HTMLElement>('[role=radiogroup],fieldset');
    const said = group?.querySelector('legend')?.textContent ?? (group && captionsOf(group)[0]);
    const caption = (said || textBefore(control.closest('label') ?? control)).slice(0, LONGEST_CAPTION);
    return { captions: caption ? [caption] : [], exact: [...exact, ...radiosWith(control).map(optionText)] };
  }
  const captions = captionsOf(control);
  const [caption = ''] = captions;
  const isAnswer =
    !/[?？]/.test(caption) &&
    /answer|antwo|repons|resp[ou]|rispost|odpow|ответ|答/.test(`${plain(caption)} ${namesOf(control)}`);
  const question = isAnswer && (!caption || KNOWLEDGE.test(plain(caption))) && questionAbove(control, caption);
  if (control instanceof HTMLSelectElement && CHOOSE.test(plain(control.options[0]?.text ?? '')))
    captions.push(control.options[0]?.text ?? '');
  return { captions: question ? [question, ...captions] : captions, exact };
}

export function optionText(choice: HTMLElement): string {
  const text = choice.matches('option,[role=option]') ? choice.textContent : captionsOf(choice)[0];
  return bareLabel(text || choice.getAttribute('value') || '').slice(0, LONGEST_CAPTION);
}

export function isChecked(box: HTMLElement): boolean {
  return box instanceof HTMLInputElement ? box.checked : box.ariaChecked === 'true';
}

/** Every field needs a label by which a person can store its value, and no two may share one. */
function numbered(fields: Names[]): Names[] {
  const labels = fields.map(({ captions, exact }) => captions.map(bareLabel).concat(exact).find(Boolean) ?? 'Field');
  return fields.map(({ captions, exact }, index) => {
    const label = labels[index] ?? '';
    const twins = labels.slice(0, index).filter((other) => other === label).length;
    return {
      captions: twins > 0 ? [`${label.slice(0, LONGEST_CAPTION - 5)} (${twins + 1})`] : [label, ...captions],
      exact,
    };
  });
}

/** The form's box, widened for as long as that takes in no button or password of some other form. */
function areaOf({ anchor, box }: AnyForm): Element {
  const owner = formOf(anchor);
  const count = (element: Element): number =>
    element.querySelectorAll('button:not([type=button],[type=reset]),[type=submit],[type=image],[type=password],form')
      .length;
  let area = box;
  for (const above of lineage(box).slice(1, owner ? undefined : 3)) {
    if (area === owner || count(above) > count(box)) break;
    area = above;
  }
  return area;
}

/** Pages hide the browser's own boxes and lists, and draw better ones beside them. */
function isOffered(control: HTMLElement): boolean {
  if (control.matches(':disabled,[aria-disabled=true]')) return false;
  if (isVisible(control)) return true;
  if (control.matches('select'))
    return (
      !!control.nextElementSibling?.matches('[class*=select],[class*=chosen]') && isVisible(control.nextElementSibling)
    );
  return [...((control as HTMLInputElement).labels ?? [])].some(isVisible);
}

function radiosWith(radio: HTMLElement): HTMLElement[] {
  const name = radio.getAttribute('name');
  const group = (name ? formOf(radio) : radio.closest('[role=radiogroup]')) ?? (radio.getRootNode() as ParentNode);
  const radios = [...group.querySelectorAll<HTMLElement>(RADIO)];
  return radios.filter((other) => other.getAttribute('name') === name && isOffered(other));
}

export function choicesOf(control: HTMLElement): HTMLElement[] {
  if (control.matches(RADIO)) return radiosWith(control);
  if (!(control instanceof HTMLSelectElement)) return [];
  const isPrompt = ({ index, text, value }: HTMLOptionElement): boolean =>
    index === 0 && (CHOOSE.test(plain(text)) || (value === '' && control.required));
  return [...control.options].filter((option) => !option.disabled && !isPrompt(option));
}

function kindOf(control: HTMLElement, captions: string[]): NeededField['kind'] {
  if (control.matches(TICK)) return 'tick';
  if (control.matches(`select,${RADIO},${DRAWN_LIST}`)) return 'choice';
  const isSecret = isMasked(control as HTMLInputElement) || [...captions, namesOf(control)].some(isSecretLabel);
  return isSecret ? 'secret' : 'text';
}

function hasValue(control: HTMLElement, choices: HTMLElement[]): boolean {
  if (control instanceof HTMLSelectElement)
    return choices.length === 0 || choices.some((each) => each.matches(':checked'));
  if (control.matches(`${TICK},${RADIO}`)) return [control, ...choices].some(isChecked);
  if (control instanceof HTMLInputElement) return control.value !== '';
  return !CHOOSE.test(plain(control.textContent));
}

function needOf(
  control: HTMLElement,
  kind: NeededField['kind'],
  form: AnyForm,
  { follows, marksRequired }: Record<'follows' | 'marksRequired', boolean>,
): AskedField['need'] {
  const { anchor, username } = form;
  if (isEnforced(control, form)) return 'yes';
  const said = plain(namesFor(control).captions.join(' '));
  if (OPTIONAL.test(said) || follows || (username && username !== control && areAlternatives(username, control)))
    return 'no';
  // After a rejection some sites mark every field.
  const isFaulted = control.ariaInvalid === 'true' && anchor.ariaInvalid !== 'true';
  if (isMarkedRequired(control) || isFaulted || control === anchor || control === username) return 'yes';
  // A form that marks what it needs has said that it can do without this.
  if (marksRequired || kind === 'tick') return 'perhaps';
  const isEssential = [TENANT, ACCOUNT_NUMBER, PIN, KNOWLEDGE].some((words) => words.test(said)) || /[?？]$/.test(said);
  return isEssential && !(kind === 'choice' && !TENANT.test(said)) ? 'yes' : 'perhaps';
}

/** Whether the browser itself will not send the form while this is empty. */
function isEnforced(control: Element, { anchor, submit }: AnyForm): boolean {
  const owner = formOf(anchor);
  const validates =
    !!owner && !owner.noValidate && !submit?.matches('[formnovalidate],:not(button,input),[type=button]');
  return validates && formOf(control) === owner && control.matches(':required');
}

export function isMarkedRequired(control: HTMLElement): boolean {
  if (control.matches(':required,[aria-required=true],[data-val-required]:not([type=checkbox]),.required,.ng-invalid'))
    return true;
  return (
    !!control.closest('[role=radiogroup][aria-required=true]') ||
    /^[*＊]|[*＊]:?$|\(required\)/i.test(captionsOf(control)[0] ?? '')
  );
}

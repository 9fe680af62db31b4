// What a person's pointer and keys are on, for a recording.
import { addressed } from './addressed.ts';
import { deepActiveElement, deepParent, shadowOf } from './deep.ts';
import { textOfField } from './field-text.ts';
import { Labels } from './names.ts';
import { listedIdOf } from './registry.ts';
import { isSecretField } from './secret-fields.ts';

/** An element that is under the pointer or has the focus. */
export interface Touched {
  /** Of itself and of those around it, innermost first. */
  ids: number[];
  /** Its own text. It is not masked yet. */
  text: string;
}

/** What a field holds, in clear. */
export interface Entered {
  kind: 'line' | 'lines' | 'choice';
  text: string;
  isSecret: boolean;
}

const LONGEST_TEXT = 100;

export function touched(by: 'pointer' | 'keys'): Touched | undefined {
  const element = by === 'pointer' ? hovered(document) : document.hasFocus() ? deepActiveElement() : null;
  if (!element || element.matches('iframe, frame')) return undefined;
  const around: Element[] = [];
  for (let each: Element | null = element; each; each = deepParent(each)) around.push(each);
  const labelled = around.find((each) => each instanceof HTMLLabelElement)?.control;
  const text = element.childElementCount === 0 ? element.textContent.trim() : '';
  return {
    ids: [...around, ...(labelled ? [labelled] : [])].flatMap((each) => listedIdOf(each) ?? []),
    text: text.length <= LONGEST_TEXT ? text : '',
  };
}

export const enteredIn = addressed((field): Entered | undefined => {
  if (field instanceof HTMLSelectElement) {
    const text = Array.from(field.selectedOptions, ({ label }) => label.trim()).join('\n');
    return { kind: 'choice', text, isSecret: false };
  }
  const isInput = field instanceof HTMLInputElement;
  const isPicker = isInput && /^(?:date|time|month|week|color|range)/.test(field.type);
  const text = isPicker ? field.value : textOfField(field)?.read();
  if (text === undefined || field.hasAttribute('readonly')) return undefined;
  return { kind: isInput ? 'line' : 'lines', text, isSecret: isSecretField(field, new Labels()) };
});

/** The origin to which a field's form posts. One that only a script sends counts as posting to its own. */
export const actionOfField = addressed((field) => {
  const action = URL.parse((field as HTMLInputElement).form?.getAttribute('action') ?? '', document.baseURI);
  return action?.protocol.startsWith('http') ? action.origin : origin;
});

function hovered(root: ParentNode): Element | undefined {
  // In a page without a doctype, a bare :hover matches links only.
  const inner = [...root.querySelectorAll(':is(:hover)')].at(-1);
  const shadow = inner && shadowOf(inner);
  return (shadow && hovered(shadow)) ?? inner;
}

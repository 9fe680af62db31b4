// A chooser whose methods are radios or the options of a list, with one button for all of them.
import { isForMore } from '../../walls/forms.ts';
import { plain } from '../../walls/words.ts';
import { labelOf } from './describe.ts';
import { choicesOf, controlsIn, optionText } from './extras.ts';
import { drawnText } from './meaning.ts';
import type { Scan } from './scan.ts';
import { findSubmit } from './submit-button.ts';

const MOST_OPTIONS = 12;

/** The page's options, with what each says in plain form. Those of a form that saves something are settings. */
export function findOptions(scan: Scan): { element: HTMLElement; label: string }[] {
  return controlsIn(scan.elements, scan).flatMap((control) => {
    const options = choicesOf(control);
    if (options.length === 0 || options.length > MOST_OPTIONS) return [];
    const button = buttonFor(control, scan);
    if (button && isForMore(labelOf(button))) return [];
    return options.map((element) => {
      const drawn = drawnText((element as HTMLInputElement).labels?.[0] ?? element);
      return { element, label: drawn || plain(optionText(element)) };
    });
  });
}

/** The button that goes on with an option. */
export function buttonFor(option: Element, scan: Scan): Element | undefined {
  return findSubmit(option.closest('select') ?? option, scan);
}

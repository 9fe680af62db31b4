import { isVisible } from '../../view/page/visible.ts';
import { best, rateButtonLabel } from '../../walls/forms.ts';
import { ASIDE, RECOVER, SIGN_IN, SOCIAL } from '../../walls/words.ts';
import { classesOf, formOf, labelOf, levelsApart, lineage, namesOf } from './describe.ts';
import { type Scan, styledButtons } from './scan.ts';

/** How many links and buttons on either side of a field can be its form's. */
const REACH = { before: 4, after: 25 };
const CONVINCING = 5;

/** The button that sends the form whose last field is `field`. Without one, Enter has to do. */
export function findSubmit(field: Element, scan: Scan): Element | undefined {
  const at = scan.elements.indexOf(field);
  const later = new Set(scan.elements.slice(at));
  const rate = (button: Element): number => (isVisible(button) ? rateButton(button, field, later.has(button)) : 0);
  const near = [
    ...scan.clickables.filter((button) => later.has(button)).slice(0, REACH.after),
    ...scan.clickables.filter((button) => !later.has(button)).slice(-REACH.before),
  ];
  return best(near, rate, CONVINCING) ?? best([...near, ...styledButtons(scan.elements.slice(at, at + 60))], rate, 1);
}

export function submitsForm(button: Element): button is HTMLButtonElement | HTMLInputElement {
  const { type, form } = button as HTMLInputElement;
  return !!form && (type === 'submit' || type === 'image');
}

function rateButton(button: Element, field: Element, follows: boolean): number {
  const form = formOf(field);
  const ownForm = formOf(button);
  if (ownForm && ownForm !== form) return 0;
  const label = labelOf(button);
  const names = `${namesOf(button)} ${classesOf(button)}`;
  let score = rateButtonLabel(label) + (follows ? 1 : -3) - Math.min(levelsApart(field, button), 10) / 5;
  if (submitsForm(button)) score += button.hasAttribute('type') ? 4 : 3;
  else if (button.matches('button,input,[role=button]')) score += 1.5;
  else if (!button.matches('a')) score += 0.75;
  if (form && !ownForm) score -= 2;
  if (/log ?(?:in|on)|sign ?(?:in|on)|submit|primary|next/.test(names)) score += 1.5;
  if (!SIGN_IN.test(label) && (ASIDE.test(namesOf(button)) || RECOVER.test(names) || SOCIAL.test(names))) score -= 4;
  if (/^(?!#|javascript:)./i.test(button.getAttribute('href') ?? '')) score -= 5;
  // An icon in the field's own box shows the password.
  const ownBoxes = lineage(field).slice(1, 3);
  if (!label && !button.matches('[type=submit],[type=image]') && ownBoxes.includes(button.parentElement as Element))
    score -= 2;
  return button.matches('[role=tab],[aria-pressed],[aria-haspopup=menu]') ? score - 5 : score;
}

import type { Confirmation } from '../../../contract/session.ts';
import { confirmationIn, isAsked, LONGEST_PROMPT, type Region } from '../../walls/confirmation.ts';
import { isCodeField, MOST_CANDIDATES } from '../../walls/forms.ts';
import { contains, type Element } from './element.ts';
import { fieldOf, shownFields, stepAround } from './login-form.ts';
import { isShown, listed } from './metadata.ts';
import { HEADING } from './tags.ts';
import type { Page } from './tree.ts';

const AROUND = new Set(['nav', 'header', 'footer', 'aside', 'a', 'button']);
const MORE = new Set(['table', 'dl', 'textarea', 'select']);
const FEWEST_BOXES = 4;

/** What the page, or a dialog in it, wants to be confirmed with. */
export function confirmationOf(page: Page, signOutLink: boolean): Confirmation | undefined {
  const inputs = shownFields(page);
  const isBox = (input: Element): boolean => input.get('maxlength') === '1';
  const candidates = [...new Set([...inputs.slice(0, MOST_CANDIDATES), ...inputs.slice(-MOST_CANDIDATES)])];
  const anchor =
    candidates.findLast((input) => fieldOf(input).type === 'password') ??
    candidates.findLast((input) => isBox(input) || isCodeField(fieldOf(input)));
  if (!anchor) return undefined;
  const main = listed(page, 'main').find((each) => isShown(each) && contains(each, anchor));
  const area = dialogAround(anchor) ?? main ?? page.root;
  const asked = inputs.filter((input) => contains(area, input) && isAsked(fieldOf(input), !!input.get('value')));
  const hasBoxes = asked.length >= FEWEST_BOXES && asked.every(isBox);
  const others = hasBoxes ? [] : asked.filter((input) => input !== anchor).map(fieldOf);
  return confirmationIn({ ...stepAround(anchor, page), others }, regionOf(area, anchor), { hasBoxes, signOutLink });
}

function dialogAround({ parent }: Element): Element | undefined {
  const isDialog = parent?.name === 'dialog' || /dialog$/.test(parent?.keyword('role') ?? '');
  return isDialog ? parent : parent && dialogAround(parent);
}

function regionOf(area: Element, anchor: Element): Region {
  const region = { text: '', headings: 0, holdsMore: false, hasQrCode: false };
  const visit = (element: Element): void => {
    for (const child of element.children) {
      if (region.text.length > LONGEST_PROMPT) return;
      if (typeof child === 'string') region.text += ` ${child.trim()}`.trimEnd();
      else if (!AROUND.has(child.name) || contains(child, anchor)) {
        if (child.traits & HEADING) region.headings++;
        region.holdsMore ||= MORE.has(child.name) && !contains(child, anchor);
        region.hasQrCode ||= child.name === 'img' && /^data:|qr/i.test(child.get('src') ?? '');
        visit(child);
      }
    }
  };
  visit(area);
  return region;
}

import { isVisible } from '../../view/page/visible.ts';
import * as words from '../../walls/words.ts';
import { classesOf, labelOf, lineage, namesOf } from './describe.ts';

const BANNER = /cookie|consent|gdpr|\bcmp\b|onetrust|didomi|privacy/;

/** The buttons of a page's cookie banner. */
export function bannerButtons(candidates: Element[]): Element[] {
  const isBanner = (box: Element): boolean => {
    if (box === document.body || box === document.documentElement || box.querySelector('[type=password]')) return false;
    const floats = box.matches('dialog,[role=dialog],[role=alertdialog]') || getComputedStyle(box).position === 'fixed';
    const text = box.textContent?.slice(0, 2000) ?? '';
    return /cookie|куки|クッキー|쿠키/i.test(text) && (floats || BANNER.test(`${namesOf(box)} ${classesOf(box)}`));
  };
  const known = new Map<Element, boolean>();
  const cached = (box: Element): boolean => known.get(box) ?? known.set(box, isBanner(box)).get(box) === true;
  return candidates.filter(
    (button) =>
      /^(?:#|javascript:|$)/.test(button.getAttribute('href') ?? '') &&
      isVisible(button) &&
      lineage(button).slice(1).some(cached) &&
      !words.SIGN_IN.test(labelOf(button)),
  );
}

/** Agrees to as little as the banner allows. */
export function rateBannerButton(button: Element): number {
  const label = `${labelOf(button)} ${namesOf(button)}`;
  if (/setting|preference|manage|customi|more|einstellung|subscribe|abonn/.test(label)) return -1;
  return words.REFUSE.test(label) ? 2 : words.AGREE.test(label) ? 1 : 0;
}

import { isRendered, isVisible } from '../../view/page/visible.ts';
import { type BotCheck, INTERSTITIAL_ID, WIDGET_CLASSES } from '../../walls/facts.ts';
import { TENANT } from '../../walls/field-words.ts';
import { CAPTCHA } from '../../walls/words.ts';
import { fieldOf, formOf, lineage, wordsOf } from './describe.ts';
import { type AnyForm, fieldsIn } from './form.ts';
import { isMasked } from './masking.ts';
import type { Scan } from './scan.ts';

const FRAMES = 'iframe:is([src*=captcha i],[src*="challenges.cloudflare.com"],[src*=arkoselabs],[src*=turnstile])';
const BOXES = WIDGET_CLASSES.map((name) => `.${name}`).join();
/** Their scripts draw a widget in these, sooner or later. */
const PLACES = `:is(${BOXES})[data-sitekey]`;
const WIDGETS = `${FRAMES},${BOXES},[data-sitekey]`;
const ANSWERS = ':is(textarea,input):is([name$=captcha-response],[name$=turnstile-response],[name$=captcha-solution])';
/** These score the visitor in the background and ask nothing of a person. */
const INVISIBLE = 'button,input,[data-size=invisible],[src*="size=invisible"],.grecaptcha-badge *';
const PICTURE_CODE = /code|codigo|verif|码|碼|код/;
const SMALLEST_WIDGET_PX = 10;

/** Whether a form cannot be sent until a person has solved something. */
export function needsCaptcha(form: AnyForm, scan: Scan): boolean {
  const owner = formOf(form.anchor);
  if (openWidgets().some((widget) => (formOf(widget) ?? owner) === owner)) return true;
  return fieldsIn(form.box, scan).some(
    (field) => field !== form.username && field !== form.anchor && !isMasked(field) && asksForPicture(field),
  );
}

/** Whether a field may be for the letters of a picture, even one that has not loaded. No stored value answers that. */
export function mayBeCaptcha(field: HTMLInputElement): boolean {
  const words = wordsOf(field);
  if (CAPTCHA.test(words) || /captcha/.test(words)) return true;
  const row = lineage(field)
    .slice(1, 4)
    .findLast((above) => above.querySelectorAll('input:not([type=hidden])').length === 1);
  return PICTURE_CODE.test(words) && !TENANT.test(words) && !isMasked(field) && !!row?.querySelector('img,canvas');
}

export function describeBotCheck({ fields, elements }: Scan): BotCheck {
  return {
    title: document.title,
    // biome-ignore lint/performance/useDomNodeTextContent: what is hidden must not count
    text: document.querySelector('script,form,noscript') ? (document.body?.innerText ?? '') : '',
    fields: fields.slice(0, 2).map(fieldOf),
    interstitial: elements.some((element) => INTERSTITIAL_ID.test(element.id)),
    widget: isSolved() ? 'solved' : openWidgets().length > 0 ? 'open' : 'none',
  };
}

function isSolved(): boolean {
  return [...document.querySelectorAll<HTMLInputElement>(ANSWERS)].some((answer) => answer.value);
}

function openWidgets(): Element[] {
  if (isSolved()) return [];
  const shows = (widget: Element): boolean =>
    widget.matches(PLACES) ? isRendered(widget) : isVisible(widget) && widget.clientHeight >= SMALLEST_WIDGET_PX;
  return [...document.querySelectorAll(WIDGETS)].filter((widget) => !widget.matches(INVISIBLE) && shows(widget));
}

function asksForPicture(field: HTMLInputElement): boolean {
  if (field.value) return false;
  const words = wordsOf(field);
  if (CAPTCHA.test(words)) return true;
  if (!PICTURE_CODE.test(words) || TENANT.test(words)) return false;
  const pictures = lineage(field)[2]?.querySelectorAll('img,canvas') ?? [];
  return [...pictures].some((picture) => {
    const { width, height } = picture.getBoundingClientRect();
    const drawn = !(picture instanceof HTMLImageElement) || picture.naturalWidth > 0;
    return drawn && width > 1.5 * height && height > 20 && Math.abs(middleOf(picture) - middleOf(field)) < 60;
  });
}

function middleOf(element: Element): number {
  const { top, height } = element.getBoundingClientRect();
  return top + height / 2;
}

import { isAboutSignIn } from '../../walls/forms.ts';
import type { FormView } from '../view.ts';
import { lineage } from './describe.ts';
import type { Scan } from './scan.ts';

/** The fields and button of one step of a sign-in. They need not share a `<form>`. */
export interface Form<Anchor extends HTMLElement = HTMLInputElement>
  extends Pick<FormView, 'kind' | 'score' | 'doubtful'> {
  /** The field that the step is about: its password, its username, its question or the last box of its code. */
  anchor: Anchor;
  username?: HTMLInputElement;
  code: HTMLInputElement[];
  submit?: Element;
  /** The smallest element that holds all of it. */
  box: Element;
}

export type AnyForm = Form<HTMLElement>;

export function boxAround(first: Element, ...others: (Element | undefined)[]): Element {
  const lines = others.flatMap((other) => (other ? [lineage(other)] : []));
  return lineage(first).find((above) => above !== first && lines.every((line) => line.includes(above))) ?? first;
}

export function fieldsIn(box: Element, scan: Scan): HTMLInputElement[] {
  return scan.fields.filter((field) => lineage(field).includes(box));
}

export function isSignInPage(): boolean {
  const headings = [...document.querySelectorAll('title,h1,h2,legend,[role=heading]')].slice(0, 6);
  const texts = headings.map((heading) => heading.textContent);
  return isAboutSignIn(location.pathname + location.hash, texts);
}

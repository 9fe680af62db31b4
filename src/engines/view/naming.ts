import { actionFailed } from '../chromium/failures.ts';
import { oneLine } from '../readable/escape.ts';
import { firstFew } from './control-text.ts';
import { inPage } from './page-calls.ts';
import type { StepTarget } from './refs.ts';
import type { NamedControl } from './render.ts';
import type { PageSnapshot, RenderedFrame } from './snapshot.ts';

const CANDIDATES_SHOWN = 10;

/** Signs that look like one on the keyboard. Ellipses, wide signs and odd spaces are left to Unicode's own folding. */
const LOOK_ALIKES: [RegExp, string][] = [
  [/[‘’‚‛′ʼ`´‹›]/g, "'"],
  [/[“”„‟″«»]/g, '"'],
  [/[\p{Pd}−]/gu, '-'],
  [/\p{Cf}/gu, ''],
];

/** Without case, typography, Markdown escapes, or the colon or asterisk that ends a label. */
export function loose(name: string): string {
  const typed = LOOK_ALIKES.reduce((text, [signs, plain]) => text.replace(signs, plain), name.replaceAll('\\', ''));
  const text = oneLine(typed.normalize('NFKC')).toLowerCase();
  return text.replace(/[ :*]{1,4}$/, '');
}

/** The candidates that have exactly this name, or else those that nearly have it. */
export function named<Candidate>(
  candidates: Candidate[],
  nameOf: (each: Candidate) => string,
  name: string,
): Candidate[] {
  const [exact, near] = [oneLine(name), loose(name)];
  const found = candidates.filter((each) => nameOf(each) === exact);
  return found.length > 0 || near === '' ? found : candidates.filter((each) => loose(nameOf(each)) === near);
}

type Candidate = NamedControl & { owner: RenderedFrame };

function onlyControl([first, ...others]: [Candidate, ...Candidate[]]): StepTarget {
  const { owner, control } = first;
  const leadsToSame = (other: Candidate): boolean =>
    control.destination !== undefined && other.owner === owner && other.control.destination === control.destination;
  if (others.every(leadsToSame)) return { frame: owner.frame, address: { document: owner.document, id: control.id } };
  const refs = [first, ...others].map((each) => `${each.ref} ${each.control.role}`);
  throw actionFailed(`${refs.length} elements have that name (${firstFew(refs, CANDIDATES_SHOWN)}). Use a ref.`);
}

/** Markup need not say that something can be clicked, so any piece of text is a name too. */
async function onlyText({ frames }: PageSnapshot, name: string): Promise<StepTarget | undefined> {
  const pieces = frames.flatMap((owner) => owner.pieces.map((text, place) => ({ owner, text, place })));
  const [found, ...others] = named(pieces, ({ text }) => text.trim(), name);
  if (others.length > 0) {
    throw actionFailed(`That text is in ${others.length + 1} places, and is no control's name. Use a ref.`);
  }
  const id = await found?.owner.frame.call(inPage, 'idOfText', found.place);
  return found && id !== undefined
    ? { frame: found.owner.frame, address: { document: found.owner.document, id } }
    : undefined;
}

/**
 * The one element with this visible name. It compares masked names only, and no message repeats the name, so that
 * neither tells whether a guess at a secret was right.
 *
 * @param fits the roles that suit the action, which win over others of the same name
 */
export async function targetNamed(
  snapshot: PageSnapshot,
  name: string,
  fits?: RegExp,
): Promise<StepTarget | undefined> {
  const controls = snapshot.frames.flatMap((owner) => owner.controls.map((control) => ({ ...control, owner })));
  const fitting = controls.filter(({ control }) => fits?.test(control.role));
  for (const candidates of [fitting, controls]) {
    const [first, ...others] = named(candidates, (each) => each.name, name);
    if (first) return onlyControl([first, ...others]);
  }
  return onlyText(snapshot, name);
}

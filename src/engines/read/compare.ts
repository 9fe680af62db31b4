import type { Lease } from '../../core/lease/lease.ts';
import type { Engines } from '../engines.ts';
import { type Fetched, readAgain } from '../fetch/fetch-page.ts';
import { choiceOf, placeOfChoice } from '../readable/choices.ts';
import type { DrawnStyles, OfWebPage, ReadMode, Template } from '../readable/document.ts';
import { drawnStyles } from '../readable/html/styles.ts';
import { MB, tooComplex } from '../readable/limits.ts';
import { isSameData, noteData } from './page-data.ts';
import type { PageKind } from './page-kind.ts';
import { type Found, isEmpty, pageOf } from './page-read.ts';
import { readInBrowser, withFragment } from './read-in-browser.ts';

/** A browser takes longer over a larger page than a call may. */
const LARGEST_DRAWN_BYTES = 4 * MB;

/** A page that a script, a frame or a style sheet could make other than its HTML says. */
export interface Changeable {
  fetched: Fetched;
  template: Template;
  mode: ReadMode;
}

/** Gives the GET where its kind has been seen to say what the browser shows, and otherwise draws the page. */
export async function readChangeable(engines: Engines, lease: Lease, page: Changeable): Promise<Found> {
  const known = engines.templates.of(lease.site);
  const { fetched, template, mode } = page;
  const kind = known.kindOf(withFragment(fetched.url, lease.url), mode, template, ofWebPage(fetched).genre);
  if (kind.comparing && !kind.hasAgreed) await kind.comparing;

  const hooks = hooksOf(page);
  const styles = known.stylesOf(kind, template);
  if (styles && kind.spendTrust(hooks) && (await isSameData(engines, lease, fetched.url, kind.data))) {
    const styled = ofWebPage(fetched).styledWith === styles.id ? fetched : await readWith(lease, page, styles, false);
    const read = pageOf(lease, styled);
    if (!isEmpty(read.reading) && kind.hasMet(ofWebPage(styled).doubts ?? []))
      return { ...read, notes: [...kind.notes] };
  }
  if (fetched.reply.body.length > LARGEST_DRAWN_BYTES)
    throw tooComplex(`It has over ${LARGEST_DRAWN_BYTES / MB} MB of HTML.`);
  if (kind.changes(hooks)) return readInBrowser(engines, lease, mode, { fetched });
  const comparing = compare(engines, lease, page, kind);
  kind.comparing = comparing.then(
    () => undefined,
    () => undefined,
  );
  return comparing;
}

function ofWebPage({ reading }: Pick<Fetched, 'reading'>): Partial<OfWebPage> {
  return 'template' in reading ? reading : {};
}

function readWith(
  lease: Lease,
  { fetched, template, mode }: Changeable,
  styles: DrawnStyles,
  isCompared: boolean,
): Promise<Fetched> {
  return readAgain(lease, fetched, { mode, styles: new Map([[template.styles, styles]]), isCompared });
}

async function compare(engines: Engines, lease: Lease, page: Changeable, kind: PageKind): Promise<Found> {
  const known = engines.templates.of(lease.site);
  const { fetched, template, mode } = page;
  const { evidence, ...drawn } = await readInBrowser(engines, lease, mode, { fetched, compared: template });
  if (!evidence || isEmpty(drawn.reading)) return drawn;
  const styles = drawnStyles(template, evidence.rules, evidence.rootClasses);
  const styled = await readWith(lease, page, styles, true);
  const agrees = ofWebPage(styled).gist === ofWebPage(drawn).gist;
  // An article's text is there or it is not, whatever else its page loads.
  const isArticle = [fetched, styled].every((each) => ofWebPage(each).genre === 'article');
  const data = agrees && (isArticle ? [] : await noteData(engines, lease, fetched.url, evidence.data));
  const hooks = hooksOf(page);
  const suspects = [...hooks, ...(ofWebPage(styled).doubts ?? [])];
  if (data) {
    kind.noteAgreement(suspects, data);
    kind.notes = evidence.lacking;
    known.keepStyles(kind, template, styles);
    return { ...pageOf(lease, styled), notes: [...kind.notes] };
  }
  kind.noteDifference(hooks, suspects);
  if (!kind.hasAgreed) known.noteBrowserOnly(lease.url);
  return drawn;
}

/** The words in an article's scripts describe it, and would have each one compared. */
function hooksOf({ fetched, template }: Changeable): string[] {
  if (ofWebPage(fetched).genre === 'article') return template.hooks.filter((hook) => !placeOfChoice(hook));
  const asked = template.hasScripts ? [...fetched.url.searchParams] : [];
  return [...template.hooks, ...asked.flatMap(([name, value]) => choiceOf(`?${name}`, value) ?? [])];
}

import type { KeyporterError } from '../../contract/errors.ts';
import type { Lease } from '../../core/lease/lease.ts';
import type { Engines } from '../engines.ts';
import { type Fetched, readAgain } from '../fetch/fetch-page.ts';
import type { Reading, ReadMode, Template } from '../readable/document.ts';
import { drawnStyles } from '../readable/html/styles.ts';
import { isSameData, noteData } from './page-data.ts';
import { isEmpty, type PageRead, pageOf } from './page-read.ts';
import { readInBrowser, withFragment } from './read-in-browser.ts';
import type { PageKind } from './templates.ts';

/** A page that a script, a frame or a style sheet could make other than its HTML says. */
export interface Changeable {
  fetched: Fetched;
  template: Template;
  mode: ReadMode;
}

/** Gives the GET where its kind has been seen to say what the browser shows, and otherwise draws the page. */
export async function readChangeable(engines: Engines, lease: Lease, page: Changeable): Promise<PageRead> {
  const known = engines.templates.of(lease.site);
  const { template, mode } = page;
  let { fetched } = page;
  const genre = 'genre' in fetched.reading ? fetched.reading.genre : undefined;
  const kind = known.kindOf(withFragment(fetched.url, lease.url), mode, template, genre);
  if (kind.comparing && !kind.hasAgreed) await kind.comparing;

  if (kind.spendTrust(template.hooks) && (await isSameData(engines, lease, fetched.url, kind.data))) {
    if (!isStyled(fetched.reading)) fetched = await readAgain(lease, fetched, { mode, styles: known.styles });
    if (isStyled(fetched.reading) && !isEmpty(fetched.reading))
      return { ...pageOf(lease, fetched), notes: [...kind.notes] };
  }
  if (kind.changes(template.hooks)) return readInBrowser(engines, lease, mode, { fetched });
  const comparing = compare(engines, lease, page, kind);
  kind.comparing = comparing.catch(() => undefined);
  return comparing;
}

function isStyled(reading: Reading | KeyporterError): reading is Reading {
  return 'isStyled' in reading && reading.isStyled === true;
}

function gistIn(reading: Reading | KeyporterError): string | undefined {
  return 'gist' in reading ? reading.gist : undefined;
}

async function compare(engines: Engines, lease: Lease, page: Changeable, kind: PageKind): Promise<PageRead> {
  const known = engines.templates.of(lease.site);
  const { fetched, template, mode } = page;
  const { evidence, ...drawn } = await readInBrowser(engines, lease, mode, { fetched, isCompared: true });
  if (!evidence || isEmpty(drawn.reading)) return drawn;
  known.keepStyles(template, drawnStyles(template, evidence.rules, evidence.rootClasses));
  const styled = await readAgain(lease, fetched, { mode, styles: known.styles, isCompared: true });
  const { reading } = styled;
  const agrees = isStyled(reading) && gistIn(reading) === gistIn(drawn.reading);
  // An article's text is there or it is not, whatever else its page loads.
  const isArticle = 'genre' in reading && reading.genre === 'article';
  const data = agrees && (isArticle ? [] : await noteData(engines, lease, fetched.url, evidence.data));
  if (data) {
    kind.noteAgreement(template.hooks, data);
    kind.notes = evidence.lacking;
    return { ...pageOf(lease, styled), notes: [...kind.notes] };
  }
  kind.noteDifference(template.hooks);
  if (!kind.hasAgreed) known.noteBrowserOnly(lease.url);
  return drawn;
}

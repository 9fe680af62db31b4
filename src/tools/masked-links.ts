import { unescape as percentDecode } from 'node:querystring';
import { LRUCache } from 'lru-cache';
import { KeyporterError } from '../contract/errors.ts';
import { Secret } from '../contract/secret.ts';
import type { Lease } from '../core/lease/lease.ts';
import { insideBoundary } from '../core/policy/boundary.ts';
import { isPath } from '../core/policy/url.ts';
import { MASK } from '../core/redact/redactor.ts';
import { LINK_TAG, type MaskedLink } from '../engines/readable/run-redactor.ts';
import type { Run } from './runs/run.ts';

/** Where a tool is told to go. */
export interface Address {
  url: string;
  site?: string | undefined;
  secretUrl?: boolean;
  /** The address as a refusal's audit row may have it. */
  detail?: string;
}

/** What a link was found under. The redactor is the session's own, which masks audit rows. */
export type Finding = Pick<Lease, 'site' | 'redactor'>;

type Kept = MaskedLink & Finding;

/** Less than an idle session stays in memory, so that its redactor still knows the link's secrets. */
const KEPT_MINUTES = 15;
const KEPT_CHARACTERS = 64 * 2 ** 20;
const OVERHEAD = 300;

/**
 * Remembers the addresses that results gave with a masked part. One is only ever followed whole, by the run that was
 * shown it: no masked value is put into an address that an agent wrote.
 */
export class MaskedLinks {
  readonly #kept = new LRUCache<string, Kept>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: ({ masked, real }) => OVERHEAD + masked.length + real.length,
    ttl: KEPT_MINUTES * 60_000,
    ttlAutopurge: true,
  });

  keep(run: Run, link: MaskedLink, finding: Finding): void {
    this.#kept.set(run.id + link.tag, { ...link, ...finding });
  }

  /** The real address behind one with a masked part. Nothing for any other. */
  follow(run: Run, { url, site }: Address): Address | undefined {
    const written = url.trim().replaceAll('\\', '');
    if (!percentDecode(written).includes(MASK)) return undefined;
    const [tag = ''] = LINK_TAG.exec(written) ?? [];
    const link = this.#kept.get(run.id + tag);
    if (!link) throw tag ? unknownLink() : editedLink();
    const asked = URL.parse((isPath(written) ? new URL(link.real).origin : '') + written.replace(tag, ''));
    if (!asked || spellingOf(asked.href) !== spellingOf(link.masked)) throw editedLink();
    const isOwn = insideBoundary(link.site.domains, new URL(link.real));
    // The link may sign in as this site's account, which another site's grant does not cover.
    if (isOwn && site !== undefined && ![link.site.id, link.site.name.toLowerCase()].includes(site.toLowerCase())) {
      throw new KeyporterError('invalid_url', `That masked link belongs to ${link.site.name}. Leave \`site\` out.`);
    }
    // The page behind it may echo them, also where no parameter's name gives them away. As whole words, two of
    // them cannot overlap by a character, which would let one that the agent chose spell out another.
    for (const secret of link.secrets) run.mask.followed.add(new Secret(secret), 'word');
    const audited = link.redactor.url(link.real);
    const secretUrl = !isOwn || link.secrets.some((secret) => audited.includes(secret));
    return { url: link.real, site: isOwn ? link.site.id : site, secretUrl, detail: audited.split(/[?#]/, 1)[0] };
  }
}

/** Where there are several nodes, a masked link's tag has the id of the one that knows it. */
export function nodeOfLink(url: string): string | undefined {
  return LINK_TAG.exec(url)?.[1];
}

/** Clients differ in what they escape, and Markdown and XML escape some more. */
function spellingOf(href: string): string {
  return percentDecode(href).replace(/\\|(?<=&)amp;/g, '');
}

function unknownLink(): KeyporterError {
  return new KeyporterError(
    'invalid_url',
    `That URL has a masked part, and is not known here: it is over ${KEPT_MINUTES} minutes old, or from another run ` +
      'or node. Read the page that links to it again, and use the link from there.',
  );
}

function editedLink(): KeyporterError {
  return new KeyporterError(
    'invalid_url',
    'That URL has a masked part, so it works only exactly as a page gave it, with the #m… at its end. ' +
      'Copy the link whole, or click it in the browser.',
  );
}

import { z } from 'zod';
import type { Mail } from '../contract/api/mail.ts';
import { KeyporterError } from '../contract/errors.ts';
import { asClick } from '../engines/read/read-only.ts';
import { authenticatedFetch } from './authenticated-fetch.ts';
import { browserOpen } from './browser-open.ts';
import { maskedFor } from './check-email.ts';
import type { Run } from './runs/run.ts';
import { shownAddress } from './show-mail.ts';
import { defineTool } from './tool.ts';

export const clickLinkInEmail = defineTool({
  name: 'click_link_in_email',
  description: 'Open a link of the latest message, by its number or address.',
  needs: 'site',
  writesBy: 'opening',
  annotations: { readOnlyHint: false, destructiveHint: false },
  input: z.object({ link: z.union([z.number(), z.string()]), site: z.string().optional() }),
  async call({ link, site }, context) {
    const { latest } = await context.inboxOf(context.run);
    const url = urlOf(context.run, latest, link);
    const lease = await context.lease({ url, site, secretUrl: true });
    const opener = lease.site.engine === 'basic' ? authenticatedFetch : browserOpen;
    return opener.call({ url }, { ...context, lease: async () => asClick(lease) });
  },
});

/** Only a link that the message holds is opened, since it counts as a click on it. */
function urlOf(run: Run, mail: Mail | undefined, link: number | string): string {
  if (!mail) throw new KeyporterError('no_mail', 'No message has been read in this run. Call check_email first.');
  const urls = mail.links.map(({ url }) => url);
  const given = String(link).trim();
  const href = URL.parse(given)?.href;
  // The agent may know an address only as it was shown: masked, or cut short.
  const byAddress = urls.filter((url) => url === given || URL.parse(url)?.href === (href ?? given));
  const asShown = urls.filter((url) => shownAddress(maskedFor(run)(url)).replace(/…$/, '') === given.replace(/…$/, ''));
  const [url, other] = new Set(
    /^\d+$/.test(given) ? [urls[Number(given) - 1]] : byAddress.length > 0 ? byAddress.slice(0, 1) : asShown,
  );
  if (url && !other) return url;
  const choice =
    urls.length > 0 ? `Give a number from 1 to ${urls.length}.` : 'It has none; check_email gets the next.';
  throw new KeyporterError(
    'invalid_request',
    `The latest message has ${other ? 'several such links' : 'no such link'}. ${choice}`,
  );
}

import { z } from 'zod';
import type { Mail } from '../contract/api/mail.ts';
import { KeyporterError } from '../contract/errors.ts';
import { asClick } from '../engines/read/read-only.ts';
import { authenticatedFetch } from './authenticated-fetch.ts';
import { browserOpen } from './browser-open.ts';
import { defineTool } from './tool.ts';

export const clickLinkInEmail = defineTool({
  name: 'click_link_in_email',
  description: 'Open a link of the latest message, by its number.',
  needs: 'site',
  writesBy: 'opening',
  annotations: { readOnlyHint: false, destructiveHint: false },
  input: z.object({ link: z.coerce.number<number>(), site: z.string().optional() }),
  async call({ link, site }, context) {
    const { latest } = await context.inboxOf(context.run);
    const url = urlOf(latest, link);
    const lease = await context.lease({ url, site, secretUrl: true });
    const opener = lease.site.engine === 'basic' ? authenticatedFetch : browserOpen;
    return opener.call({ url }, { ...context, lease: async () => asClick(lease) });
  },
});

function urlOf(mail: Mail | undefined, link: number): string {
  if (!mail) throw new KeyporterError('no_mail', 'No message has been read in this run. Call check_email first.');
  const { links } = mail;
  const url = links[link - 1]?.url;
  if (url) return url;
  const choice =
    links.length > 0 ? `Give a number from 1 to ${links.length}.` : 'It has none; check_email gets the next.';
  throw new KeyporterError('invalid_request', `The latest message has no link ${link}. ${choice}`);
}

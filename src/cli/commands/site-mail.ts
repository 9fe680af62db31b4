import type { Command } from 'commander';
import type { Mail, SiteAddressInput } from '../../contract/api/mail.ts';
import { action, type Context } from '../action.ts';
import { destroy } from '../destroy.ts';
import { shellWord } from '../output.ts';

export function addSiteMailCommands(site: Command): void {
  site
    .command('address <site>')
    .description('give a site its own e-mail address, so that sign-ins complete e-mailed codes and links')
    .option('--passwordless', 'also replace its login by one that has no password')
    .option('--username <name>', 'the username of that login, if it is not the address')
    .option('--remove', 'delete the address and its mail')
    .option('-y, --yes', 'do not ask before deleting')
    .action(action(address));
  site.command('mail <site>').description("read the latest mail to a site's address").action(action(readMail));
}

async function address(
  context: Context<SiteAddressInput & { remove?: boolean; yes?: boolean }>,
  id: string,
): Promise<void> {
  const { client, options, show } = context;
  const { passwordless, username, remove } = options;
  if (remove) {
    const question = `Delete the address of ${id}? An account that uses it gets no more mail.`;
    await destroy(context, question, 'DELETE /api/v1/sites/{id}/address', { id });
    return show({ removed: id }, `Deleted the address of ${id}.`);
  }
  const given = await client.call('PUT /api/v1/sites/{id}/address', { id, body: { passwordless, username } });
  const advice =
    "Make it the account's address on the website, or forward the website's mail to it. " +
    `\`keyporter site mail ${shellWord(id)}\` shows what arrives, such as a link to confirm it.`;
  show(given, `${given.address}\n\n${advice}`);
}

async function readMail({ client, showContent }: Context, id: string): Promise<void> {
  const mail = await client.call('GET /api/v1/sites/{id}/mail', { id });
  showContent(mail, mail.map(describe).join('\n\n---\n\n') || 'No mail is waiting.');
}

function describe({ from, subject, receivedAt, text, links }: Mail): string {
  const list = links.map(({ url }, index) => `${index + 1}. ${url}`).join('\n');
  return [`From: ${from}\nSubject: ${subject}\nReceived: ${receivedAt}`, text, list].filter(Boolean).join('\n\n');
}

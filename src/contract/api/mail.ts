import { z } from 'zod';
import { component, type Routes, Time } from './route.ts';

export const Mail = component('Mail', {
  from: z.string().describe('As the message claims; it is not verified'),
  subject: z.string(),
  text: z.string().describe('With `[link 1]` in the place of each link'),
  links: z.array(z.object({ label: z.string(), url: z.string() })),
  attachments: z.array(z.string()).describe('File names. The files are not kept'),
  receivedAt: Time,
});
export type Mail = z.output<typeof Mail>;

export const SiteAddress = component('SiteAddress', {
  address: z.string().nullable().describe('Null if the site has none, or another member keeps it'),
  keptByOther: z.boolean(),
  passwordless: z.boolean().describe('Whether the stored login has no password, and signs in by mail alone'),
});
export type SiteAddress = z.output<typeof SiteAddress>;

export const SiteAddressInput = z.strictObject({
  passwordless: z.boolean().optional().describe('Also replace the login by one that has no password'),
  username: z.string().trim().min(1).max(500).optional().describe('Of that login; the address itself by default'),
});
export type SiteAddressInput = z.output<typeof SiteAddressInput>;

export const mailRoutes = {
  'POST /api/v1/mail': {
    summary: "Deliver one raw message (RFC 5322) to inboxes of the caller's workspace, or any for the owner",
    who: 'member',
    query: z.object({
      to: z.string().max(5000).optional().describe("Recipients, with commas between; the message's own by default"),
    }),
    body: 'bytes',
    reply: z.object({ delivered: z.int() }),
    status: 202,
  },
  'GET /api/v1/sites/{id}/address': { summary: "Show a site's own e-mail address", who: 'member', reply: SiteAddress },
  'PUT /api/v1/sites/{id}/address': {
    summary: 'Give a site a lasting e-mail address, from which its sign-ins take codes and links',
    who: 'member',
    body: SiteAddressInput,
    reply: SiteAddress,
  },
  'DELETE /api/v1/sites/{id}/address': {
    summary: "Delete a site's address and its mail",
    who: 'member',
    destroys: true,
  },
  'GET /api/v1/sites/{id}/mail': {
    summary: "Read the latest mail to a site's address that no sign-in used, newest first",
    who: 'member',
    reply: z.array(Mail),
  },
} satisfies Routes;

import { z } from 'zod';
import { IssuedToken } from './agents.ts';
import { component, Expiry, Name, Named, type Routes, Time } from './route.ts';

export const Role = z.enum(['admin', 'member']);
export type Role = z.output<typeof Role>;

const Email = z.string().trim().toLowerCase().max(254).check(z.email());
const Password = z.string().max(1000);
const NewPassword = Password.min(10, 'must be at least 10 characters');
const LinkSecret = z.string().max(200).describe('What follows the # of the link');

export const SignedIn = component('SignedIn', { token: z.string().describe("The console's token"), expiresAt: Time });
export type SignedIn = z.output<typeof SignedIn>;

export const Account = component('Account', {
  name: z.string(),
  email: z.string().nullable(),
  hasPassword: z.boolean(),
  workspaces: z.array(Named.extend({ role: Role })).describe('An API key is told only of its own'),
});
export type Account = z.output<typeof Account>;

const AccountChange = z.strictObject({
  name: Name.optional(),
  email: Email.optional(),
  password: NewPassword.optional(),
  currentPassword: Password.optional().describe('Needed to change the address or the password, once there is one'),
});
export type AccountChange = z.output<typeof AccountChange>;

export const LinkOffer = component('LinkOffer', {
  kind: z.enum(['invitation', 'sign_in', 'reset']),
  workspace: z.string(),
  role: Role,
  memberId: z.string().nullable(),
  name: z.string().nullable(),
  email: z.string().nullable(),
});
export type LinkOffer = z.output<typeof LinkOffer>;

const LinkAnswer = z.strictObject({
  secret: LinkSecret,
  name: Name.optional(),
  email: Email.optional(),
  password: NewPassword.optional(),
});
export type LinkAnswer = z.output<typeof LinkAnswer>;

export const Token = component('Token', {
  id: z.string(),
  kind: z.enum(['console', 'key', 'agent', 'oauth']),
  name: z.string(),
  agent: Named.nullable(),
  current: z.boolean().describe('Whether this request was made with it'),
  createdAt: Time,
  expiresAt: Time.nullable(),
  usedAt: Time.nullable(),
});
export type Token = z.output<typeof Token>;

export const accountRoutes = {
  'POST /api/v1/sign-in': {
    summary: 'Sign in to the console with an e-mail address and password',
    who: 'anyone',
    body: z.strictObject({ email: Email, password: Password }),
    reply: SignedIn,
  },
  'POST /api/v1/sign-out': { summary: 'End the token that this is sent with', who: 'member' },
  'POST /api/v1/links/read': {
    summary: 'Say what a one-time link is for, without using it up',
    who: 'anyone',
    body: z.strictObject({ secret: LinkSecret }),
    reply: LinkOffer,
  },
  'POST /api/v1/links/use': {
    summary: 'Use a one-time link. An invitation takes an address and password, and a reset the new password',
    who: 'anyone',
    body: LinkAnswer,
    reply: SignedIn,
  },
  'GET /api/v1/account': { summary: "Show the caller's account", who: 'member', reply: Account },
  'PATCH /api/v1/account': {
    summary: "Change the caller's name, address or password. A new password signs out their other browsers",
    who: 'member',
    body: AccountChange,
    reply: Account,
  },
  'POST /api/v1/account/join': {
    summary: 'Accept an invitation as the person who is signed in, and move to its workspace',
    who: 'member',
    body: z.strictObject({ secret: LinkSecret }),
    reply: SignedIn,
  },
  'POST /api/v1/account/switch': {
    summary: "Swap the console's token for one in another of the caller's workspaces",
    who: 'member',
    body: z.strictObject({ workspace: z.string().max(100) }),
    reply: SignedIn,
  },
  'GET /api/v1/tokens': {
    summary: "List the caller's browsers, API keys, agent tokens and OAuth clients",
    who: 'member',
    reply: z.array(Token),
  },
  'POST /api/v1/tokens': {
    summary: 'Make an API key that acts as the caller in this workspace',
    who: 'member',
    body: z.strictObject({
      name: Name,
      expiresAt: Expiry.nullable().optional().describe('In 90 days unless given; null for never'),
    }),
    reply: IssuedToken.extend({ expiresAt: Time.nullable() }),
    status: 201,
  },
} satisfies Routes;

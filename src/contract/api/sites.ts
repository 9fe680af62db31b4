import { z } from 'zod';
import { FIELD_LIMITS } from '../login-fields.ts';
import { GrantInput } from './agents.ts';
import { component, Name, Named, type Routes, strictComponent, Time, VisitorWarnings } from './route.ts';

export const Engine = z.enum(['auto', 'basic', 'advanced']);
export const Provider = z.enum(['google', 'microsoft']);

export const LoginInput = strictComponent('LoginInput', {
  username: z.string().trim().max(500).optional(),
  password: z
    .string()
    .min(1)
    .max(1000)
    .optional()
    .describe('Without it, the rest changes the login that the caller stored for this username'),
  totpSecret: z.string().max(2000).optional().describe('A base32 seed or an otpauth:// URI'),
  fields: z
    .record(
      z.string().trim().min(1).max(FIELD_LIMITS.label),
      z.union([z.string().min(1).max(FIELD_LIMITS.value), z.literal(true), z.null()]),
    )
    .optional()
    .describe('What else the form asks for, by its label: a text, true for a box to tick, or null to remove it'),
  provider: Provider.nullable()
    .optional()
    .describe("The password is this provider's, and is typed only on its sign-in pages"),
});
export type LoginInput = z.output<typeof LoginInput>;

export const NeededField = component('NeededField', {
  label: z.string().describe("The site's own words, which are untrusted"),
  kind: z.enum(['text', 'secret', 'choice', 'tick']),
  options: z.array(z.string()).optional().describe('What a choice offers'),
});
export type NeededField = z.output<typeof NeededField>;

/** What a person needs in order to mend a failed sign-in. */
export const ProblemFacts = z.object({
  origin: z.string().optional().describe('The origin that the sign-in led to, which is not approved'),
  provider: Provider.optional().describe("That origin is this provider's, so the login has to be marked as theirs"),
  fields: z.array(NeededField).optional().describe('What the form asks for and the login lacks'),
});
export type ProblemFacts = z.output<typeof ProblemFacts>;

const settings = {
  name: Name.optional(),
  domains: z.array(z.string().max(300)).max(100).optional().describe("Approved domains; the URL's host is always one"),
  signInUrl: z.string().nullable().optional(),
  signInOrigins: z.array(z.string()).max(20).optional().describe('Extra exact origins, usable only while signing in'),
  engine: Engine.optional(),
  shared: z.boolean().optional(),
  strict: z.boolean().optional().describe("Keep a page's assets and API calls inside the boundary too"),
  requestsPerMinute: z.number().int().min(1).max(10_000_000).nullable().optional(),
  login: LoginInput.optional(),
};

export const NewSite = strictComponent('NewSite', {
  url: z.string(),
  ...settings,
  agents: z.array(z.string()).max(100).optional().describe('Agents, by name or id, that get a grant'),
  ...GrantInput.pick({ access: true, showCredentials: true }).shape,
});
export type NewSite = z.output<typeof NewSite>;

export const SiteChange = strictComponent('SiteChange', { url: z.string().optional(), ...settings });
export type SiteChange = z.output<typeof SiteChange>;

export const Passkey = component('Passkey', {
  origin: z.string().describe('The one origin on which it signs in'),
  account: z.string().describe("The site's name for the account that it was made for, which is untrusted"),
  enrolledAt: Time,
  workedAt: Time.nullable().describe('When it last signed in. Null until it has'),
  refused: z.boolean().describe('The site has turned it down, so it is not offered until a person confirms it'),
});
export type Passkey = z.output<typeof Passkey>;

export const Site = component('Site', {
  id: z.string(),
  name: z.string(),
  url: z.string(),
  domains: z.array(z.string()),
  signInUrl: z.string().nullable(),
  signInOrigins: z.array(z.string()),
  engine: Engine,
  shared: z.boolean(),
  strict: z.boolean(),
  requestsPerMinute: z.number().nullable(),
  status: z.enum(['new', 'active', 'expired', 'revoked']),
  problem: z
    .object({
      code: z.string(),
      detail: z.string(),
      retryAt: Time.optional().describe('From then on it is tried again, with no person needed'),
      ...ProblemFacts.shape,
    })
    .nullable()
    .describe('Why a site is expired'),
  hasLogin: z.boolean(),
  hasTotp: z.boolean(),
  passkey: Passkey.nullable(),
  hasSession: z.boolean(),
  hasScreenshot: z.boolean(),
  username: z.string().nullable(),
  provider: Provider.nullable(),
  fields: z
    .array(z.string())
    .optional()
    .describe("The labels of the login's fields. They are sealed: only who stored it gets them, and not in a list"),
  agents: z.array(Named).describe('Agents with a grant that is switched on'),
  own: z.boolean().describe('Whether the caller is its creator, who alone decides whether it is shared'),
  editable: z.boolean().describe('Whether the caller may edit and grant it'),
  conversationId: z.string().nullable().describe('The conversation that added it, until it is edited'),
  liveViewId: z.string().optional().describe("The caller's live view of it, while one is open"),
  warnings: VisitorWarnings,
  checkedAt: Time.nullable(),
  usedAt: Time.nullable(),
  createdAt: Time,
});
export type Site = z.output<typeof Site>;

const Counts = z.object({ cookies: z.number(), origins: z.number() });

export const ImportReport = component('ImportReport', {
  site: Site,
  format: z.string(),
  kept: Counts,
  dropped: Counts.describe('What lay outside the boundary'),
  verified: z.boolean().describe('False when no known page looks different signed in, so it could not be tried'),
  partial: z.boolean().describe('An IndexedDB database was too large, and its largest records are left out'),
});
export type ImportReport = z.output<typeof ImportReport>;

const LoginTrial = z.object({
  signedIn: z.boolean(),
  detail: z.string(),
  code: z.string().optional().describe('The error code, if an error kept it from being signed in'),
  closedHost: z.string().optional().describe('The private `host:port` that was refused, which the owner can open'),
});
export type LoginTrial = z.output<typeof LoginTrial>;

export const LoginReport = component('LoginReport', { ...Site.shape, ...LoginTrial.shape });
export type LoginReport = z.output<typeof LoginReport>;

const EnteringLogin = z.object({
  untried: z.stringbool().optional().describe('Store the login without trying it, even in place of one that works'),
});

export const CheckReport = component('CheckReport', { site: Site, ...LoginTrial.shape });
export type CheckReport = z.output<typeof CheckReport>;

export const LoginsReport = component('LoginsReport', {
  logins: z.array(
    z.object({
      line: z.number(),
      name: z.string(),
      url: z.string(),
      username: z.string(),
      outcome: z.enum(['listed', 'added', 'exists', 'updated', 'skipped', 'failed']),
      siteId: z.string().optional(),
      detail: z.string().optional(),
    }),
  ),
  discarded: z.number().describe("How many logins are left out because they lie in the manager's trash or archive"),
});
export type LoginsReport = z.output<typeof LoginsReport>;

/** Wherever a path has `{id}`, a name works too. */
export const siteRoutes = {
  'GET /api/v1/sites': { summary: 'List sites', who: 'member', reply: z.array(Site) },
  'POST /api/v1/sites': { summary: 'Add a site', who: 'member', body: NewSite, reply: Site, status: 201 },
  'GET /api/v1/sites/{id}': { summary: 'Show a site', who: 'member', reply: Site },
  'PATCH /api/v1/sites/{id}': {
    summary: 'Edit a site',
    who: 'member',
    query: EnteringLogin,
    body: SiteChange,
    reply: Site,
  },
  'DELETE /api/v1/sites/{id}': { summary: 'Delete a site with its secrets and grants', who: 'member', destroys: true },
  'PUT /api/v1/sites/{id}/login': {
    summary: 'Try a login and store it. One that fails does not replace one that works',
    who: 'member',
    query: EnteringLogin,
    body: LoginInput,
    reply: LoginReport,
  },
  'DELETE /api/v1/sites/{id}/passkey': {
    summary: "Delete the site's passkey from Keyporter. The site lists it until it is removed there too",
    who: 'member',
    destroys: true,
    reply: Site,
  },
  'POST /api/v1/sites/{id}/check': {
    summary: 'Try the session now, and sign in if it has ended',
    who: 'member',
    query: z.object({
      confirmPassword: z.stringbool().optional().describe('Try a rejected password or passkey once more'),
    }),
    reply: CheckReport,
  },
  'POST /api/v1/sites/{id}/reset': { summary: 'Drop the session', who: 'member', destroys: true, reply: Site },
  'POST /api/v1/sites/{id}/revoke': {
    summary: 'Delete the login and the session, and refuse every agent until it is reconnected',
    who: 'member',
    destroys: true,
    reply: Site,
  },
  'GET /api/v1/sites/{id}/screenshot': {
    summary: 'The masked picture of the last failed sign-in',
    who: 'member',
    reply: 'raw',
  },
  'POST /api/v1/files': {
    summary: "Download a file behind a site's login, for a member",
    who: 'member',
    body: z.strictObject({
      url: z.string(),
      site: z.string().optional(),
      agent: z.string().optional().describe("Download under this agent's grant"),
    }),
    reply: 'raw',
  },
} satisfies Routes;

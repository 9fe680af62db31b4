import { z } from 'zod';
import { Description, ParameterName, ProcedureName, Value } from '../procedure.ts';
import { Grant } from './agents.ts';
import { Procedure } from './procedures.ts';
import { component, Expiry, Named, PageSize, type Routes, Time } from './route.ts';
import { ImportReport, LoginInput, Provider } from './sites.ts';

export const RequestKind = z.enum(['site', 'act', 'login', 'code', 'push', 'takeover', 'write', 'confirm']);
export type RequestKind = z.output<typeof RequestKind>;

export const RequestStatus = z.enum(['open', 'done', 'declined', 'expired']);
export type RequestStatus = z.output<typeof RequestStatus>;

export const ShownWrite = component('ShownWrite', {
  method: z.string().describe('`SEND` for a WebSocket message'),
  url: z.string(),
  kind: z.string().describe('The same for writes that differ only in their values: `POST /orders/{id}/refund`'),
  reason: z.string().describe('Why it counts as a write'),
  isOfAccount: z.boolean().describe('It changes the account itself, so its kind can be neither allowed nor marked'),
  step: z.string().nullable().describe('What the agent did. Null if the page sent it by itself'),
  fields: z.array(z.object({ name: z.string(), value: z.string() })).describe('Masked, and untrusted'),
});
export type ShownWrite = z.output<typeof ShownWrite>;

export const WriteOutcome = z
  .enum(['held', 'sending', 'sent', 'unanswered', 'not_sent'])
  .describe('`unanswered` was let go, but no answer of the site was seen, so it may have taken effect');
export type WriteOutcome = z.output<typeof WriteOutcome>;

export const WriteKind = component('WriteKind', {
  id: z.string(),
  kind: ShownWrite.shape.kind,
  standing: z
    .enum(['stopped', 'read', 'allowed'])
    .describe('Lately `stopped` by a read grant, marked as a `read` on its site, or `allowed` for one grant'),
  site: Named,
  agent: Named.nullable().describe('Whose grant it is allowed for'),
  example: ShownWrite,
  changedAt: Time,
});
export type WriteKind = z.output<typeof WriteKind>;

export const ShownConfirmation = component('ShownConfirmation', {
  asks: z.enum(['password', 'code']),
  page: z.string().describe('The address that the agent wants. Masked, and untrusted'),
  step: z.string().nullable().describe('What the agent did there, if the site asked at that'),
  byHand: z.string().nullable().describe('Why the gateway cannot type it, so that only the live view can answer'),
});
export type ShownConfirmation = z.output<typeof ShownConfirmation>;

export const AccessRequest = component('AccessRequest', {
  id: z.string(),
  kind: RequestKind,
  status: RequestStatus,
  reopenable: z.boolean().describe('Whether it is declined, and that can be taken back'),
  host: z.string().describe('In ASCII, so that a look-alike shows as punycode'),
  domains: z.array(z.string()).describe('Everything that the answer opens'),
  reason: z.string().nullable().describe("The agent's own words, which are untrusted"),
  cause: z.string().nullable().describe('The error code that led to it'),
  agent: Named.nullable(),
  runId: z.string().nullable(),
  site: Named.extend({
    shared: z.boolean(),
    signedIn: z.boolean().describe('Holds a login or a session'),
  }).nullable(),
  held: z.boolean().describe('Whether the page of the sign-in is still waiting'),
  number: z.string().nullable().describe("What to match on the phone for an open `push`: digits from the site's page"),
  access: z.enum(['ask', 'act']).nullable().describe('What allowing a request of kind `act` gives'),
  grant: Grant.pick({ access: true, paths: true, showCredentials: true, expiresAt: true })
    .extend({ state: z.enum(['on', 'off', 'expired', 'unconfirmed']) })
    .nullable()
    .describe("The agent's grant for the site, as it is now"),
  stillRefused: z
    .object({ code: z.string(), detail: z.string() })
    .nullable()
    .describe('Once it is done: what a call of the agent would be refused for all the same'),
  write: ShownWrite.extend({
    outcome: WriteOutcome,
    siteStatus: z.number().nullable().describe("The HTTP status of the site's answer"),
    hasPicture: z.boolean(),
  }).nullable(),
  confirmation: ShownConfirmation.extend({
    outcome: z
      .enum(['allowed', 'confirmed', 'failed', 'unused'])
      .nullable()
      .describe('After a yes. While it is `allowed`, the agent has yet to come back for it'),
    setback: z.string().nullable().describe('Why it failed'),
    otherAgents: z.array(Named).describe('Those that are granted the site, and so share its session'),
  }).nullable(),
  createdAt: Time,
  expiresAt: Time,
});
export type AccessRequest = z.output<typeof AccessRequest>;

export const RequestFilter = z.object({
  site: z.string().optional().describe("A site's id"),
  run: z.string().optional(),
  all: z.stringbool().optional().describe('Also those that are answered or expired'),
  limit: PageSize,
});
export type RequestFilter = z.output<typeof RequestFilter>;

export const Answer = z
  .discriminatedUnion('answer', [
    z.strictObject({
      answer: z.literal('allow'),
      always: z.boolean().optional().describe("For a write: the agent's grant sends this kind unasked from now on"),
      access: z.enum(['ask', 'act']).optional().describe('For a request of kind `act`, in place of what it offers'),
      expiresAt: Expiry.nullable()
        .optional()
        .describe(
          'For a request of kind `site`: when the grant ends, or null for never. Without it, an expired one is renewed for 24 hours',
        ),
    }),
    z.strictObject({ answer: z.literal('decline') }),
    z.strictObject({ answer: z.literal('login'), login: LoginInput }),
    z.strictObject({ answer: z.literal('code'), code: z.string().trim().min(1).max(100) }),
  ])
  .meta({ id: 'Answer' });
export type Answer = z.output<typeof Answer>;

export const LiveState = component('LiveState', {
  id: z.string(),
  site: Named,
  origin: z.string().nullable().describe('Of the page that is shown'),
  popup: z.boolean(),
  loading: z.boolean(),
  busy: z.boolean().describe('The gateway is typing or saving, and sends no pictures and takes no input'),
  dialog: z.object({ type: z.string(), message: z.string(), defaultText: z.string() }).nullable(),
  blocked: z.array(z.string()).describe('Origins that the page wanted and that are not approved'),
  providers: z
    .record(z.string(), Provider)
    .describe("Those of them that are a provider's, and get only the password of a login that is marked as theirs"),
  notice: z.string().nullable(),
  login: z.enum(['none', 'own', 'other']).describe('Whether a login is stored, and if so whether the caller stored it'),
  passkey: z
    .enum(['off', 'awaited', 'made', 'refused', 'stored'])
    .describe(
      'How adding a passkey stands: the page may make one; it has, and the site has yet to take it; the site seems ' +
        'to have refused it; the site took it, and it is stored',
    ),
  recording: z
    .object({
      steps: z.int(),
      entries: z
        .array(z.object({ label: z.string(), value: z.string() }))
        .describe('What was typed or chosen for a procedure'),
      flaw: z.string().nullable().describe('Why the steps cannot be kept'),
    })
    .nullable()
    .describe('Set while the steps of a procedure or a sign-in are noted'),
  expiresAt: Time,
});
export type LiveState = z.output<typeof LiveState>;

/** One picture of the page, `width` by `height` CSS pixels. */
export interface LiveFrame {
  /** Base64. */
  jpeg: string;
  width: number;
  height: number;
}

/** What the stream of a live view carries. */
export type LiveEvent =
  { event: 'state'; data: LiveState } | { event: 'frame'; data: LiveFrame } | { event: 'closed'; data: object };

const LIVE_SIZE = { least: 280, width: 1280, height: 800 } as const;

const pixels = z.number().min(-100_000).max(100_000);
const point = { x: pixels, y: pixels };
const side = (most: number): z.ZodNumber => z.number().int().min(LIVE_SIZE.least).max(most);

export const PageInput = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('mouse'),
    phase: z.enum(['down', 'move', 'up']),
    ...point,
    held: z.boolean().optional().describe('Whether the button is down during a move'),
    clicks: z.number().int().min(0).max(3).optional(),
  }),
  z.strictObject({ type: z.literal('touch'), phase: z.enum(['down', 'move', 'up']), ...point }),
  z.strictObject({ type: z.literal('wheel'), ...point, deltaX: pixels, deltaY: pixels }),
  z.strictObject({ type: z.literal('key'), key: z.string().max(50).describe('As in `a`, `Enter` or `Control+a`') }),
  z.strictObject({ type: z.literal('text'), text: z.string().max(100_000) }),
  z.strictObject({ type: z.literal('dialog'), accept: z.boolean(), text: z.string().max(2000).optional() }),
  z.strictObject({ type: z.literal('resize'), width: side(LIVE_SIZE.width), height: side(LIVE_SIZE.height) }),
  z.strictObject({ type: z.literal('back').describe('Closes a popup that has no page to go back to') }),
  z.strictObject({ type: z.literal('reload') }),
]);
export type PageInput = z.output<typeof PageInput>;

export const LiveInput = z
  .union([PageInput, z.strictObject({ type: z.literal('open'), url: z.string() })])
  .meta({ id: 'LiveInput' });
export type LiveInput = z.output<typeof LiveInput>;

export const requestRoutes = {
  'GET /api/v1/requests': {
    summary: 'List the requests that wait for the caller, newest first',
    who: 'member',
    query: RequestFilter,
    reply: z.array(AccessRequest),
  },
  'GET /api/v1/requests/{id}': { summary: 'Show a request', who: 'member', reply: AccessRequest },
  'POST /api/v1/requests/{id}/answer': {
    summary: 'Answer a request, once',
    who: 'member',
    body: Answer,
    reply: AccessRequest,
  },
  'POST /api/v1/requests/{id}/reopen': {
    summary: 'Take back a decline, so that the request can be answered again',
    who: 'member',
    reply: AccessRequest,
  },
  'GET /api/v1/requests/{id}/picture': {
    summary: 'Get the masked picture of the page whose write a request holds',
    who: 'member',
    reply: 'raw',
  },
  'GET /api/v1/write-kinds': {
    summary: 'List the kinds of write that are marked as reads, allowed for a grant, or were lately stopped',
    who: 'member',
    query: z.object({ site: z.string().optional(), agent: z.string().optional() }),
    reply: z.array(WriteKind),
  },
  'GET /api/v1/write-kinds/{id}': { summary: 'Show a kind of write', who: 'member', reply: WriteKind },
  'POST /api/v1/write-kinds/{id}/mark': {
    summary: 'Mark a kind that was stopped as a read, for every grant on its site',
    who: 'member',
    reply: WriteKind,
  },
  'DELETE /api/v1/write-kinds/{id}': { summary: 'Take back a kind that was marked or allowed', who: 'member' },
} satisfies Routes;

export const liveViewRoutes = {
  'POST /api/v1/sites/{id}/live-view': {
    summary:
      "Open the gateway's browser on a site's sign-in, or return to the page that is open or held for the caller",
    who: 'member',
    reply: LiveState,
  },
  'POST /api/v1/sites/{id}/recording': {
    summary: 'Open a live view that is signed in, and records a procedure',
    who: 'member',
    body: z.strictObject({ url: z.string().optional().describe("Where it begins. The default is the site's address") }),
    reply: LiveState,
  },
  'POST /api/v1/live-views/{id}/procedure': {
    summary: 'Save what a live view has recorded as a procedure, and close the view',
    who: 'member',
    body: z.strictObject({
      name: ProcedureName,
      description: Description.optional(),
      parameters: z.record(ParameterName, Value).optional().describe('Each name with the value that was used'),
    }),
    reply: Procedure,
  },
  'GET /api/v1/sites/{id}/sign-in-steps': {
    summary: 'Show the steps that were kept from a sign-in by hand',
    who: 'member',
    reply: z.object({ steps: z.array(z.string()), shownAt: Time.nullable() }),
  },
  'DELETE /api/v1/sites/{id}/sign-in-steps': { summary: 'Forget those steps', who: 'member' },
  'GET /api/v1/live-views/{id}/stream': {
    summary: 'Watch a live view, as the server-sent events `state`, `frame` and `closed`',
    who: 'member',
    reply: 'raw',
  },
  'POST /api/v1/live-views/{id}/input': {
    summary: 'Use the mouse, the keyboard or a finger in a live view',
    who: 'member',
    body: z.strictObject({ events: z.array(LiveInput).max(500) }),
  },
  'POST /api/v1/live-views/{id}/origins': {
    summary: "Approve an origin that the live view blocked, as one of the site's sign-in origins",
    who: 'member',
    body: z.strictObject({ origin: z.string() }),
  },
  'POST /api/v1/live-views/{id}/provider': {
    summary: "Mark the login that the caller stored as a provider's, and let the live view go to that provider",
    who: 'member',
    body: z.strictObject({ provider: Provider }),
  },
  'POST /api/v1/live-views/{id}/stored-login': {
    summary: 'Have the gateway type the login that the caller stored into the live view, as after a CAPTCHA',
    who: 'member',
  },
  'POST /api/v1/live-views/{id}/passkey': {
    summary: "Let the live view's page make one passkey, which is stored once the site has taken it",
    who: 'member',
  },
  'POST /api/v1/live-views/{id}/passkey/keep': {
    summary: 'Store the passkey that the page made, although the site was not seen to take it',
    who: 'member',
  },
  'DELETE /api/v1/live-views/{id}/passkey': {
    summary: 'Stop adding a passkey, and forget one that is not stored yet',
    who: 'member',
  },
  'POST /api/v1/live-views/{id}/save': {
    summary: "Try the live view's session, make it the site's own, and close the view",
    who: 'member',
    reply: ImportReport,
  },
  'DELETE /api/v1/live-views/{id}': { summary: 'Close a live view, and keep nothing of it', who: 'member' },
} satisfies Routes;

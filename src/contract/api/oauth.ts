import { z } from 'zod';
import { component, type Routes } from './route.ts';

const RequestQuery = z.string().max(8192).describe("The query string of the client's authorization request");

export const Consent = component('Consent', {
  clientName: z.string().describe('What the client calls itself'),
  publishedBy: z.string().nullable().describe('The host of its metadata document; null if it registered itself'),
  redirectUri: z.string(),
  loopback: z.boolean().describe("Whether that is a program on the member's own computer"),
});
export type Consent = z.output<typeof Consent>;

/** What OAuth clients call, in the forms and with the errors that the RFCs give. */
const OPEN = { who: 'anyone', crossOrigin: true } as const;
const METADATA = { ...OPEN, reply: z.looseObject({}) };
const POSTED = { ...OPEN, body: 'bytes', reply: 'raw' } as const;

export const oauthRoutes = {
  'GET /.well-known/oauth-protected-resource/mcp': { ...METADATA, summary: 'Who authorizes /mcp (RFC 9728)' },
  'GET /.well-known/oauth-protected-resource': { ...METADATA, summary: 'The same, for clients that drop the path' },
  'GET /.well-known/oauth-authorization-server': { ...METADATA, summary: 'The OAuth endpoints (RFC 8414)' },
  'POST /oauth/register': { ...POSTED, summary: 'Register an OAuth client (RFC 7591, JSON)', status: 201 },
  'POST /oauth/token': { ...POSTED, summary: 'Exchange a code or a refresh token (OAuth 2.1, a form)' },
  'POST /oauth/revoke': { ...POSTED, summary: 'End an access or refresh token (RFC 7009, a form)' },
  'GET /api/v1/consent': {
    summary: 'Check an authorization request, and say who is asking',
    who: 'member',
    query: z.object({ request: RequestQuery }),
    reply: Consent,
  },
  'POST /api/v1/consent': {
    summary: 'Answer an authorization request',
    who: 'member',
    body: z.strictObject({
      request: RequestQuery,
      agent: z.string().max(100).nullable().describe('The agent that the client may act as, or null to refuse'),
    }),
    reply: z.object({ redirect: z.string().describe("Where to send the member's browser") }),
  },
} satisfies Routes;

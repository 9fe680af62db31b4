import { KeyporterError } from '../../../contract/errors.ts';
import { retryAfterMs } from '../../../core/net/retry-after.ts';
import { type Complaint, readErrorBody, readStreamError } from './error-body.ts';
import type { Exchange } from './exchange.ts';

export type Reason =
  | 'credit'
  | 'key'
  | 'forbidden'
  | 'model_name'
  | 'no_tools'
  | 'pictures'
  | 'too_long'
  | 'truncated'
  | 'rate_limit'
  | 'overloaded'
  | 'filter'
  | 'web_page'
  | 'wrong_url'
  | 'other_api'
  | 'wants_reasoning'
  | 'stale_reasoning'
  | 'no_reasoning'
  | 'silent'
  | 'broke_off'
  | 'unreachable'
  | 'certificate'
  | 'closed_address'
  | 'refused';

/** Why a request gave no reply that can be used. */
export class Failure extends Error {
  readonly reason: Reason;
  readonly facts: {
    status?: number | undefined;
    /** The provider's own words, not yet masked. */
    said?: string | undefined;
    /** The gateway's own words. */
    detail?: string;
    retryMs?: number | undefined;
    /** What the provider says of trying again. */
    shouldRetry?: boolean | undefined;
  };

  constructor(reason: Reason, facts: Failure['facts'] = {}) {
    super(reason);
    this.reason = reason;
    this.facts = facts;
  }
}

/**
 * Providers share neither codes nor statuses: an empty account is a 400, a 402 or a 429, and a wrong key a 400 or a 401.
 * The first line that fits the codes and the message decides, or the first that fits the status.
 */
const SIGNS: [Reason, RegExp | number[]][] = [
  ['credit', [402]],
  [
    'credit',
    /insufficient.(?:quota|balance|credit|funds)|credit balance|billing_hard|usage limits|per.?day|limit: 0\b/i,
  ],
  ['key', [401]],
  ['too_long', /request too large/i],
  ['rate_limit', [429]],
  ['rate_limit', /rate_limit|too_many_requests/],
  ['key', /API_KEY_INVALID|(?:invalid|incorrect).{0,10}api.?key|authentication_error/i],
  ['other_api', /(?:use|only supported in) \/?v1\/responses/i],
  [
    'other_api',
    /OperationNotSupported|operation is unsupported|enabled only for api-version|not supported by responses/i,
  ],
  ['no_reasoning', /reasoning\w*'? is unsupported|encrypted content is not supported/i],
  ['wants_reasoning', /missing a thought_signature|reasoning details to be preserved|must be passed back/i],
  ['stale_reasoning', /(?:invalid|corrupted) .{0,10}signature|encrypted.content|`thinking`|required 'reasoning' item/i],
  ['too_long', [413]],
  [
    'too_long',
    /(?:prompt|input|messages?).{0,20}too (?:long|large)|too many tokens|context.{0,20}(?:length|size|window)|maximum context|input token count/i,
  ],
  ['filter', /content.?(?:filter|policy|management)|ResponsibleAI|flagged|moderation|invalid_prompt/i],
  [
    'no_tools',
    /support\w* (?:tool|function)|(?:tool|function)[\w ]{0,20} not (?:supported|enabled)|tool-choice|--jinja/i,
  ],
  ['pictures', /(?<![\w.-])(?:image|vision|multi-?modal)|\.image\b/i],
  [
    'model_name',
    /model_not_found|DeploymentNotFound|not_found_error.* model:|(?:valid|unknown|such) model|no endpoints/i,
  ],
  ['model_name', /\bmodels?\b.{0,120}(?:not found|not exist|decommissioned|deprecated|retired)/i],
  ['forbidden', [403]],
  ['wrong_url', [404, 405]],
  ['overloaded', /overloaded|server_error|unavailable/i],
];

/** Tells from what came over the wire why a request failed. The packages' own errors lose most of that. */
export function failureOf({ reply, body, silentSeconds, networkError }: Exchange): Failure {
  if (silentSeconds) return new Failure('silent', { detail: `for ${silentSeconds} s` });
  if (networkError instanceof KeyporterError || !reply) return networkFailure(networkError);
  const { headers } = reply;
  const isOk = reply.status < 300;
  const isPage = /^\s*<|<\/html>\s*$/i.test(body);
  const isWhole =
    !isOk || (!/^(?:data|event):/m.test(body) && /^application\/json/.test(`${headers.get('content-type')}`));
  const complaint = isPage ? titleOf(body) : isWhole ? readErrorBody(body) : readStreamError(body);
  if (!complaint) return new Failure('broke_off');
  const status = isOk ? complaint.status : reply.status;
  const reason = isPage ? reasonOfPage(reply.status) : (reasonOf(status, complaint) ?? unknownReason(status, isWhole));
  const askedMs = Number.parseFloat(headers.get('retry-after-ms') ?? '');
  const advice = headers.get('x-should-retry');
  return new Failure(reason, {
    status,
    said: complaint.message,
    retryMs: askedMs >= 0 ? askedMs : (retryAfterMs(headers.get('retry-after')) ?? complaint.retryMs),
    shouldRetry: advice === null ? undefined : advice === 'true',
  });
}

function reasonOf(status: number | undefined, { codes, message }: Complaint): Reason | undefined {
  const text = `${codes.join(' ')} ${message}`;
  return SIGNS.find(([, sign]) => (Array.isArray(sign) ? sign.includes(status ?? 0) : sign.test(text)))?.[0];
}

function unknownReason(status: number | undefined, isWhole: boolean): Reason {
  if (status === undefined) return isWhole ? 'wrong_url' : 'broke_off';
  if (status < 400) return 'wrong_url';
  return status >= 500 || status === 408 || status === 409 ? 'overloaded' : 'refused';
}

/** A proxy in front of a provider answers with a page too. */
function reasonOfPage(status: number): Reason {
  if (status >= 500) return 'overloaded';
  return status === 413 ? 'too_long' : status === 429 ? 'rate_limit' : 'web_page';
}

function titleOf(page: string): Complaint {
  return { message: /<title[^<>]*>([^<]*)/i.exec(page)?.[1]?.trim() ?? '', codes: [] };
}

function networkFailure(error: unknown): Failure {
  if (error instanceof KeyporterError) {
    const mayPass = error.code === 'site_unreachable' || error.code === 'proxy_unreachable';
    return new Failure(mayPass ? 'unreachable' : 'closed_address', { detail: error.message });
  }
  const { code = 'no answer' } = (error ?? {}) as NodeJS.ErrnoException;
  return new Failure(/CERT|TLS|SSL|SIGNATURE/.test(code) ? 'certificate' : 'broke_off', { detail: `(${code})` });
}

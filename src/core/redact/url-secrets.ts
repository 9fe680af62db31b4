import type { Span } from './span.ts';
import { isJwt, isUnguessable, isUuid } from './value-shape.ts';

const PARAMETER = /[?&#;]([\w.-]{1,40})=([^&#;?\s]+)/g;
const USER_PASSWORD = /(?<=\/\/[^/\s:@?#]{0,100}:)[^/\s@?#]{1,200}(?=@)/g;

/** Names are compared in lower case and without punctuation. */
const ALWAYS =
  /^(?:(?:access|id|refresh|auth|oauth|session|private|bearer)token|idtokenhint|clientsecret|clientassertion|codeverifier|oauthverifier|samlresponse|password|passwd|jsessionid|phpsessid)$/;
/** Ordinary links use these names too, as in `?code=US` or `?ticket=4711`. */
const WHEN_RANDOM = /^(?:token|code|authcode|sessioncode|ticket|jwt|apikey|secret|assertion|sessionid)$/;
const SHORTEST_RANDOM = 16;

function isSecretParameter(name: string, value: string, isCallback: boolean): boolean {
  if (ALWAYS.test(name) || (isJwt(value) && !/cursor|page|next|after|before/.test(name))) return true;
  if (!WHEN_RANDOM.test(name) || (name === 'ticket' && isUuid(value))) return false;
  if (isCallback && name === 'code') return value.length >= SHORTEST_RANDOM || isUnguessable(value);
  return value.length >= SHORTEST_RANDOM && (name === 'token' || isUnguessable(value));
}

function plainName(name: string): string {
  return name.toLowerCase().replace(/[_.-]/g, '');
}

/** Whether a field holds a token by OAuth's own names, such as `access_token` in a JSON reply. */
export function isOAuthField(name: string, value: string): boolean {
  const isNamed = value.length >= SHORTEST_RANDOM && /(?:token|secret)$/i.test(name) && ALWAYS.test(plainName(name));
  return isNamed && isUnguessable(value);
}

/** Where a URL carries OAuth codes, tokens and passwords, judged by the parameter's name and the value's shape. */
export function urlSecrets(url: string): Span[] {
  const spans: Span[] = [];
  if (url.includes('@')) {
    for (const { 0: value, index } of url.matchAll(USER_PASSWORD))
      spans.push({ start: index, end: index + value.length });
  }
  if (!url.includes('=')) return spans;
  const isCallback = /[?&#]state=|callback|oauth|oidc/i.test(url);
  for (const { 0: whole, 1: name = '', 2: value = '', index } of url.matchAll(PARAMETER)) {
    if (isSecretParameter(plainName(name), value, isCallback)) {
      spans.push({ start: index + whole.length - value.length, end: index + whole.length });
    }
  }
  return spans;
}

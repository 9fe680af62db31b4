import { isPlainValue, isUnguessable, UNIX_TIME } from './value-shape.ts';

/** `stsTokenManager.refreshToken` and `X-CSRF-Token` become lower-case words with single spaces. */
function wordsOf(name: string): string {
  return name
    .slice(-100)
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z]+/g, ' ')
    .trim();
}

const PASSWORD = /(?:pass(?:word|wd|phrase|code|wort)|\b(?:pass|pwd?|pin|t?otp|secret))(?: confirm\w*| again)?$/;
const ONE_TIME_CODE = /\b(?:one time|verification|security|auth\w*|t?otp|mfa|fa|recovery|backup) ?code$/;
const CREDENTIAL =
  /token|secret|(?<!as|pos)sess|sid\b|jwt|[cx]srf|bearer|credential|remember|cookie$|auth(?!or(?!iz))|(?:api|access|private) ?key/;
const DESCRIPTION =
  /(?:name|user|mail|lang|language|locale|theme|zone|\btz|type|method|provider|scopes?|stat(?:us|e)|roles?|mode|title|label|message|version|expires|expiry| at|time(?:out|stamp)?|start|date|\bcount|amount|total|currency|country|city|url|path)$/;
const IDENTIFIER = / ?\b(?:u?u?ids?|guid|sub|sha|hash|etag|commit|slug|ref|cursor|n[or]|number|(?:page|next) token)$/;
/** Things that an account has, as against whoever holds it. */
const RECORD =
  /(?:order|invoice|company|\borg|organi[sz]ation|workspace|project|tenant|\bteam|product|item|document|\bsku|search|query|tracking|iban)s?$/;
const CHOSEN = /\b(?:last|current|selected|active|recent(?:ly)?|default|viewed)\b(?!.*(?:key|login|hash))/;

/** What the name of a field, cookie or storage key says about its value. */
export type NameKind = 'password' | 'credential' | 'description' | 'record' | 'identifier' | 'unknown';

/** Judges a name by its words. The last word decides: `tokenType` describes a token and is none. */
export function kindOfName(name: string): NameKind {
  const words = wordsOf(name);
  if (PASSWORD.test(words) || ONE_TIME_CODE.test(words)) return 'password';
  if (DESCRIPTION.test(words)) return 'description';
  const subject = words.replace(IDENTIFIER, '');
  if (RECORD.test(subject)) return 'record';
  if (CREDENTIAL.test(subject === words ? words : subject.slice(subject.lastIndexOf(' ') + 1))) return 'credential';
  return CHOSEN.test(words) ? 'record' : subject === words ? 'unknown' : 'identifier';
}

/** Whether a name is that of a session's own id. */
export function namesSession(name: string): boolean {
  return /(?:sess(?:ion)?|sid|session ?(?:id|key)|(?:auth|access|session|remember) ?token|\bauth)$/.test(wordsOf(name));
}

/** Whether a value is plainly no credential. A session's id may be any number, even one that reads as a time. */
export function isHarmless(name: string, value: string): boolean {
  return isPlainValue(value) || (UNIX_TIME.test(value) && !namesSession(name));
}

/** Whether a value is plain words under a name that is loosely about signing in, as in `remember_me=margaret`. */
export function isWordAboutSignIn(name: string, value: string): boolean {
  if (namesSession(name) || isUnguessable(value)) return false;
  return /\s/.test(value) || (/^\p{L}[\p{Ll}.]*$/u.test(value) && !/token|secret|sess|sid|key/i.test(name));
}

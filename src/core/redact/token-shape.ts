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
  /(?:name|user|mail|lang|language|locale|theme|zone|\btz|type|method|provider|scopes?|status|roles?|mode|title|label|version|expires|expiry| at|time|date|\bcount|currency|country|url|path)$/;
const IDENTIFIER = /(?:\b(?:u?u?ids?|guid|sub|sha|hash|etag|commit|slug|sku|ref|cursor)|(?:page|next) token)$/;
const SESSION_ID = /(?:sess(?:ion)?|token|auth) id$/;

/** What the name of a field, cookie or storage key says about its value. */
export type NameKind = 'password' | 'credential' | 'description' | 'identifier' | 'unknown';

/** Judges a name by its words. The last word decides: `tokenType` describes a token and is none. */
export function kindOfName(name: string): NameKind {
  const words = wordsOf(name);
  if (PASSWORD.test(words) || ONE_TIME_CODE.test(words)) return 'password';
  if (DESCRIPTION.test(words)) return 'description';
  if (IDENTIFIER.test(words) && !SESSION_ID.test(words)) return 'identifier';
  return CREDENTIAL.test(words) ? 'credential' : 'unknown';
}

const HARMLESS = [
  /^(?:true|false|null|none|undefined|yes|no|on|off|\d|deleted|expired|anonymous|(?:un)?authenticated|logged.?(?:in|out)|password|accepted|dismissed|enabled|disabled|required)$/i,
  /^[^\s@|:]{1,64}@(?:[\w-]+\.)+[a-z]{2,12}$/i, // e-mail address
  /^(?:[a-z][a-z\d+.-]{1,20}:\/\/|data:|blob:)/i,
  /^\/(?:[a-z\d._-]*\/)*[a-z\d._-]*(?:[?#].*)?$/, // path
  /^(?:Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc)\/[\w/+-]+$/,
  /^\d{4}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|[+-][\d:]+)?)?$/,
  /^(?:1[6-9]|20)\d{8}(?:\d{3}|\.\d+)?$/, // Unix time
  /^\d{1,3}(?:\.\d{1,5}){2,3}$/, // version or IPv4 address
];

/** Whether a value is plainly no credential, whatever it is stored under. */
export function isHarmless(value: string): boolean {
  return value === '' || HARMLESS.some((shape) => shape.test(value));
}

/** Whether a value is one plain word under a name that is loosely about signing in, as in `remember_me=margaret`. */
export function isWordAboutSignIn(name: string, value: string): boolean {
  return /^\p{L}[\p{Ll}.]{0,14}$/u.test(value) && !/token|secret|sess|sid|key/i.test(name);
}

/** Whether a value is a JSON Web Token. */
export function isJwt(value: string): boolean {
  return /^eyJ[\w-]{8,}\.[\w-]*\.[\w.-]*$/.test(value);
}

/** Whether a value is a UUID, which more often names a record than a session. */
export function isUuid(value: string): boolean {
  return /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value);
}

/** Whether a value looks drawn by a machine, as against words, a slug or a numbered name. */
export function looksRandom(value: string): boolean {
  if (/[^\x21-\x7e]|[<>]/.test(value) || /\.(?:png|jpe?g|gif|svg|webp|pdf|js|css|html?)$/i.test(value)) return false;
  const sample = value.slice(0, 200);
  const digitTurns = sample.match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0;
  const caseTurns = sample.match(/[a-z][A-Z](?![a-z]{2})/g)?.length ?? 0;
  return digitTurns + caseTurns >= 3 || /[a-z]{24}|[A-Z]{24}|\d{20}|[\da-f]{16}/.test(sample);
}

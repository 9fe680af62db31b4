const PLAIN = [
  /^(?:true|false|null|none|undefined|yes|no|on|off|\d|deleted|expired|(?:in)?active|anonymous|(?:un)?authenticated|logged.?(?:in|out)|password|accepted|dismissed|enabled|disabled|required)$/i,
  /^[^\s@|:]{1,64}@(?:[\w-]+\.)+[a-z]{2,12}$/i, // e-mail address
  /^(?:[a-z][a-z\d+.-]{1,20}:\/\/|data:|blob:)/i,
  /^\/(?:[a-z\d._-]*\/)*[a-z\d._-]*(?:[?#].*)?$/, // path
  /^(?:Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc)\/[\w/+-]+$/,
  /^\d{4}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|[+-][\d:]+)?)?$/,
  /^\d{1,3}(?:\.\d{1,5}){2,3}$/, // version or IPv4 address
];
/** A number that could be a time of these years, in seconds or milliseconds. */
export const UNIX_TIME = /^(?:1[6-9]|20)\d{8}(?:\d{3}|\.\d+)?$/;

/** Whether a value is a flag, an address, a time zone, a date or a version. */
export function isPlainValue(value: string): boolean {
  return value === '' || PLAIN.some((shape) => shape.test(value));
}

/** Whether a value is a JSON Web Token. */
export function isJwt(value: string): boolean {
  return /^eyJ[\w-]{8,}\.[\w-]*\.[\w.-]*$/.test(value);
}

/** Whether a value is a UUID, which more often names a record than a session. */
export function isUuid(value: string): boolean {
  return /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value);
}

/** Whether a value is one id or a list of like ids. What has a signature is longer, or has parts of two lengths. */
export function isRecordIds(value: string): boolean {
  const ids = value.split(/[,|]/);
  const isId = (id: string): boolean => isUuid(id) || /^(?:[a-z]{2,8}_)?(?:[\w-]{1,26}|[\da-f]{32})$/i.test(id);
  return ids.every((id) => id.length === ids[0]?.length && isId(id));
}

/** Ten random letters and digits hold this many bits. Serial numbers and product codes hold fewer. */
const UNGUESSABLE_BITS = 56;
const SEGMENT = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
/** A number that a counter or a clock could reach, or letters that can be spoken. */
const READABLE = /^(?:\d{1,15}|(?=.*[aeiouy])(?!.*(?:[^aeiouy]{6}|q[^u]|[jvx][^aeiouy]{2}))[a-z]{3,15})$/i;
const MEASURE_OR_MODEL = /^(?:[a-z]{1,3}|\d{1,4}[a-z]{0,2}|[a-z]{1,3}\d{1,4})$/;

/** What it takes to guess a run of letters and digits: next to nothing, if it is made of words and a number. */
function bitsOf(run: string): number {
  const readable = run.match(SEGMENT)?.filter((segment) => READABLE.test(segment)) ?? [];
  const turns = run.match(/\d(?=\D)|\D(?=\d)/g)?.length ?? 0;
  const isWords = turns <= 2 && readable.join('').length >= 0.85 * run.length;
  if (isWords ? !/^(?=.*[a-f])[\da-f]{12,}$/i.test(run) : run.length < 3 || MEASURE_OR_MODEL.test(run)) return 0;
  const alphabet = (/\d/.test(run) ? 10 : 0) + (/[a-z]/.test(run) ? 26 : 0) + (/[A-Z]/.test(run) ? 26 : 0);
  return run.length * Math.log2(alphabet);
}

/** Whether a value was drawn by a machine, as against words, a slug, an amount or a numbered name. */
export function isUnguessable(value: string): boolean {
  if (/\.(?:png|jpe?g|gif|svg|webp|pdf|js|css|html?)$/i.test(value)) return false;
  const bitsIn = (word: string): number => word.split(/[^a-z\d]+/i).reduce((sum, run) => sum + bitsOf(run), 0);
  const words = value.slice(0, 1000).split(/\s+/);
  return words.some((word) => isUuid(word) || bitsIn(word) >= UNGUESSABLE_BITS);
}

/** What a value holds if it is JSON, also in base64 as some libraries store it. */
export function parseJson(text: string): unknown {
  const json = text.startsWith('base64-') ? Buffer.from(text.slice(7), 'base64').toString() : text;
  try {
    return /^\s*["[{]/.test(json) ? JSON.parse(json) : undefined;
  } catch {
    return undefined;
  }
}

/** A cookie with several values, written like a query. */
const FIELDS = /^[a-z_.]{1,30}=[^=&][^&]*(?:&[a-z_.]{1,30}=[^&]*)*$/i;

/** The parts of a cookie's value, if it has named ones. Express puts `j:` before JSON. */
export function fieldsOf(value: string): unknown {
  if (!FIELDS.test(value)) return parseJson(value.replace(/^j:/, ''));
  return Object.fromEntries(value.split('&').map((field) => field.split(/=(.*)/, 2)));
}

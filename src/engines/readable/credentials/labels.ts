/** `token`: one value. `codes`: a list of short ones. */
export type LabelKind = 'token' | 'codes';

export interface Label {
  kind: LabelKind;
  /** It is "token", "secret" or "password" with no word that says what for. */
  isBare: boolean;
  /** No other words stand before it, as they do in the title of a commit or an article. */
  isWhole: boolean;
}

/** Where a label may end. The rest of it is read backwards from there. */
export const NOUN =
  /(?:key|token|secret|code|password|passphrase|credential|seed|bearer|schlüssel|clé|clave|chave|chiave|jeton|ключ|токен|密钥|令牌|恢复码|キー|トークン|コード)s?(?: base| value| string| (?:d['’e] ?|di )?(?:api|accès|acceso|acesso|accesso|secr[eè]t[ea]?|priv[aé][de]a?|récupération|recuperación|secours)\b)?(?![a-z])|códigos? de (?:recupera|respaldo)\S*/gi;

const KEY_FOR =
  'api|access|secret|private|app|application|auth|authentication|authenticator|authorization|client|consumer|signing|encryption|master|admin|account|service|server|stream|webhook|integration|developer|shared|set ?up|totp|otp|2fa|mfa|manual|manual entry|role|subscription|rest';
const CODES =
  /(?:(?:recovery|back ?up|scratch|emergency|rescue) ?(?:code|key|token)s?|(?:wiederherstellungs|sicherungs|backup) ?(?:codes?|schlüssel)|(?:codes?|clés?|claves?|códigos?) de (?:r[eé]cup[eé]ra|secours|respaldo)\S*|恢复码|(?:リカバリー?|バックアップ)コード)$/;
const NAMED = new RegExp(
  `(?:\\b(?:${KEY_FOR}) ?(?:key|token|secret|credential|schlüssel)s?(?: base)?|\\b(?:refresh|bearer|oauth|id|bot|deploy|personal|session|registration|runner) ?tokens?|\\b(?:app|application|app specific) passwords?|\\b(?:set ?up|secret|totp|otp) ?(?:code|seed)|\\bbearer|zugriffs(?:token|schlüssel)|geheimer schlüssel|(?:clé|clave|chave|chiave|jeton|token)s? (?:d['’e] ?|di )?(?:api|acc?[eè]s+o?|secr[eè]t[ea]?|priv\\S+)|(?:api|секретный) ?(?:ключ|キー)|токен|密钥|令牌|トークン)$`,
);
const BARE = /(?:token|secret|password|passphrase|\bjeton)s?$/;
/** Tokens and keys that open nothing. */
const HARMLESS =
  /\b(?:public|publishable|site|page|paging|pagination|next|prev|previous|continuation|cursor|sync|delta|resume|idempotency|client request|design|tracking|order|cancellation|change|version|lock|[cx]srf|authenticity) ?(?:api |access )?(?:key|token)s?$/;
const MODIFIERS = new RegExp(
  `^(?:(?:${KEY_FOR}|your|my|the|new|current|personal|live|test|production|sandbox|default|active|generated|manage|unused|user|oauth2?|two factor|gui|x|ihre?|dein|votre|vos|tu|su) )*$`,
);
/** The words before a value that say it is something else. */
const OTHER =
  /\b(?:u?u?ids?|identifier|fingerprint|thumbprint|sha\d*|md5|hash|digest|checksum|commit|revision|etag|order|invoice|tracking|serial|reference|ref|iban|number|no|name|user|username|prefix|version|public key|publishable key|site key|ssh \w+|ecdsa \w+ \w+)$/;

/** `apiKey`, `X-API-Key` and `api\_key:` become lower-case words with single spaces. */
function wordsOf(text: string): string {
  return text
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}\d'’]+/gu, ' ')
    .replace(/^[' ]+|[' ]+$/g, '');
}

/** What a text says of the value after it, judged by its last words. */
export function labelAtEnd(text: string): Label | undefined {
  const words = wordsOf(text).replace(/ (?:value|string)$/, '');
  const codes = CODES.exec(words);
  const named = codes ?? NAMED.exec(words);
  const found = named ?? BARE.exec(words);
  if (!found || HARMLESS.test(words)) return undefined;
  return { kind: codes ? 'codes' : 'token', isBare: !named, isWhole: MODIFIERS.test(words.slice(0, found.index)) };
}

/** Whether a text ends by naming an id, a hash, a public key or the like. */
export function namesOtherValue(text: string): boolean {
  const words = wordsOf(text);
  return OTHER.test(words) || HARMLESS.test(words);
}

/** A sentence that hands a credential over, which then stands by itself. */
export const HANDS_OVER =
  /\b(?:your (?:new |personal )|new )[\w -]{0,30}(?:key|token|secret|password)\b[^\n]{0,60}\b(?:generated|created|below|ready)|(?:copy|save|store|here is|here['’]s) (?:your|this)\b[\w -]{0,30}(?:key|token|secret)|(?:not|n['’]t|never) (?:be )?(?:able to )?(?:shown?|displayed|see|view)\b[^\n.]{0,20}again|(?:shown|displayed) only once|only (?:be )?(?:shown|displayed) once/i;

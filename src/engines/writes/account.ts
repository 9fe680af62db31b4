import { type Call, leafOf } from './call.ts';
import type { Pressed, PressedField } from './pressed.ts';
import { SIGN_OUT_VERB, signsOut } from './sign-out.ts';
import { isId, segmentsOf, wordsOf } from './words.ts';

// All of these are matched against lower-case words with one space between them.
const SIGN_OUT = new RegExp(`^(?:(?:auth|user|session|account) )?(?:${SIGN_OUT_VERB.replaceAll('[_-]', ' ')})\\b`);
const OWN = /\b(?:me|my|your|self|own|account|profile|preferences|prefs|settings|security|user|viewer)\b/;
const OWN_FOR_SURE = /\b(?:me|my|your|self|own|current user|viewer)\b/;
const OF_OTHERS =
  /\b(?:invite|invitations?|members?|customers?|clients?|contacts?|employees?|team|share|newsletter|smtp|billing|notifications?)\b/;
const SIGNS_IN = /\b(?:log ?[io]n|sign ?[io]n|authenticate|reauthenticate|challenge|sudo)\b/;
const MAKES_USER =
  /\b(?:sign ?up|register|registration|(?:create|add|new|invite) (?:an? |new )?(?:user|account|member)|users? (?:add|new|create))\b/;
const PASSWORD = /\b(?:pass ?(?:word|wd|phrase)?|pwd?|(?:new|old|cur|conf)(?:pass(?:wd|word)?|pwd?)|passwort)\d?\b/;
const OTHER_PASSWORD =
  /\b(?:smtp|imap|ldap|database|db|proxy|wi ?fi|share|link|webhook|mirror|encryption|meeting|post)\b/;
const NEW = /\b(?:new|confirm|confirmation|repeat|retype|again)|\bpass\w*[12]\b/;
const CURRENT = /\b(?:cur|current|old|existing)/;
const SETS = '(?:change|update|set|reset|new|edit|add)';
const SETS_PASSWORD = new RegExp(`\\b${SETS} (?:my |your |user |account )?password\\b|\\bpassword ${SETS}\\b`);
const SETS_EMAIL = new RegExp(
  `\\b(?:${SETS}|primary|recovery|login) (?:my |your |account )?e ?mail\\b|\\bemail ${SETS}\\b`,
);
const EMAIL = /^(?:(?:new|user|account|primary|recovery|backup|login|your) )?e? ?mail(?: address)?$/;
const SECOND_FACTOR =
  /\b(?:2 ?fa|mfa|t?otp|(?:two|2|multi|second) ?(?:factor|step)|webauthn|passkeys?|authenticators?|(?:recovery|backup) codes?|security keys?)\b/;
const KEY =
  /\b(?:api ?(?:keys?|tokens?)|(?:access|personal|auth|secret|ssh|deploy) (?:keys?|tokens?)|app(?:lication)? passwords?|service accounts?|client secret)\b/;
const MAKES = /\b(?:create|generate|regenerate|new|add|issue|rotate|roll|reset|refresh)\b/;
const ENDS = '(?:delete|close|deactivate|destroy|remove|terminate|erase)';
const ENDS_ACCOUNT = new RegExp(
  `\\b${ENDS} (?:my |your |own |this )?(?:account|profile|me)$|\\b(?:account|profile|me|user|self) (?:${ENDS}|deletion)$`,
);

/** What is known of a write, each part as plain words. */
interface Scene {
  call: Call;
  /** Its path and its operations. */
  named: string;
  label: string;
  heading: string;
  /** The address of the page that sent it. */
  place: string;
  /** It is about one record among many, such as a customer. */
  isOfRecord: boolean;
  /** The names of the fields that it gives a value. */
  sent: string[];
  fields: (PressedField & { words: string })[];
}

const spaced = (text: string): string => wordsOf(text).join(' ');

export function isSignOut({ request, method, segments, operations, graphql }: Call): boolean {
  const names = [...operations, ...(graphql?.flatMap(({ roots }) => roots) ?? [])];
  const endsSession =
    method === 'DELETE' && /(?:^|\/)_?(?:sessions?|auth|login)(?:\/current)?$/i.test(segments.join('/'));
  const isAddressed = request.type !== 'message' && signsOut(request.url.href);
  return isAddressed || endsSession || names.some((name) => SIGN_OUT.test(spaced(name)));
}

export function labelSignsOut(label: string): boolean {
  return /^(?:| of \w+| everywhere| now)$/.test(spaced(label).replace(SIGN_OUT, '')) && SIGN_OUT.test(spaced(label));
}

/** How a write takes over or ends the account that is signed in, if it does. */
export function accountChangeOf(call: Call, pressed: Pressed | undefined, page: URL | undefined): string | undefined {
  const scene = sceneOf(call, pressed, page);
  if (labelSignsOut(scene.label)) return 'it signs out';
  if (changesPassword(scene)) return 'it changes a password';
  if (changesSecondFactor(scene)) return 'it changes a second factor';
  if (makesKey(scene)) return 'it makes a key or a token';
  if (endsAccount(scene)) return 'it deletes the account';
  return changesEmail(scene) ? "it changes the account's e-mail address" : undefined;
}

function sceneOf(call: Call, pressed: Pressed | undefined, page: URL | undefined): Scene {
  const place = page ? segmentsOf(page.pathname + page.hash.replace(/^#!?/, '/')) : [];
  const roots = call.graphql?.flatMap((operation) => operation.roots) ?? [];
  const named = [...call.segments, ...call.operations, ...roots].map(spaced).join(' ');
  return {
    call,
    named,
    label: spaced(pressed?.label ?? ''),
    heading: spaced(pressed?.heading ?? ''),
    place: place.map(spaced).join(' '),
    // A page of the account's own settings may well save to `/users/7`.
    isOfRecord: !OWN_FOR_SURE.test(named) && (place.some(isId) || (call.segments.some(isId) && !isOwnPlace(place))),
    sent: call.fields.filter(({ value }) => value !== '').map(({ name }) => spaced(leafOf(name))),
    fields: (pressed?.fields ?? []).map((field) => ({ ...field, words: spaced(`${field.name} ${field.label}`) })),
  };
}

function isOwnPlace(segments: string[]): boolean {
  const words = segments.map(spaced).join(' ');
  return /\b(?:me|my|account|profile)\b/.test(words) && !OF_OTHERS.test(words);
}

/** Any existing user's counts, since nothing on the wire tells an administrator's own record from another's. */
function changesPassword({ call, named, label, heading, place, sent, fields }: Scene): boolean {
  const typed = fields.filter(
    ({ type, autocomplete, words, isFilled, isChanged }) =>
      (type === 'password' || /-password/.test(autocomplete)) && isFilled && isChanged && !OTHER_PASSWORD.test(words),
  );
  const given = sent.filter((name) => PASSWORD.test(name) && !OTHER_PASSWORD.test(name));
  const names = [...given, ...typed.map(({ words, autocomplete }) => `${words} ${spaced(autocomplete)}`)];
  const hasCurrent = names.some((name) => CURRENT.test(name));
  if (!hasCurrent && [named, label, heading].some((words) => MAKES_USER.test(words))) return false;
  if (SETS_PASSWORD.test(named) || (names.length > 0 && SETS_PASSWORD.test(label))) return true;
  if (!hasCurrent && OTHER_PASSWORD.test(named)) return false;
  if (typed.length > 1 || names.some((name) => NEW.test(name))) return true;
  // One password alone signs in or confirms, unless it is saved to a user.
  if (names.every((name) => CURRENT.test(name)) || SIGNS_IN.test(`${named} ${label}`)) return false;
  if (/\bpassword$/.test(named) && !/\b(?:confirm|verify|check)\b/.test(named)) return true;
  const isSaved = call.method !== 'POST' || /\b(?:save|update|change|apply)\b/.test(`${label} ${named}`);
  const isOfUser = (words: string): boolean => OWN.test(words) || /\busers\b/.test(words);
  return (
    (isSaved || given.length > 1 || OWN_FOR_SURE.test(named)) &&
    [named, ...(typed.length > 0 ? [heading, place] : [])].some(isOfUser)
  );
}

function changesSecondFactor({ named, label, heading, fields, sent }: Scene): boolean {
  const manages =
    /\b(?:enable|disable|activate|deactivate|enroll?|set ?up|turn|remove|delete|add|register|reset|(?:re)?generate|settings)\b/;
  if (SECOND_FACTOR.test(named))
    return manages.test(`${named} ${label}`) || !(SIGNS_IN.test(`${named} ${label}`) || /\bverify\b/.test(named));
  if ((SECOND_FACTOR.test(label) || SECOND_FACTOR.test(heading)) && manages.test(label)) return true;
  const switches = fields.filter(({ words, type }) => SECOND_FACTOR.test(words) && /checkbox|radio|select/.test(type));
  if (switches.length > 0) return switches.some(({ isChanged }) => isChanged);
  return sent.some((name) => SECOND_FACTOR.test(name) && /\b(?:enabled?|disabled?|secret)\b/.test(name));
}

function makesKey({ call, named, label, heading }: Scene): boolean {
  if (call.method === 'DELETE' || /\b(?:delete|revoke|remove)\b/.test(`${named} ${label}`)) return false;
  const isOwnList =
    /\b(?:tokens|keys)(?: new| create)?$/.test(named) &&
    (OWN.test(named) || /^(?:api )?(?:v\d+ )?(?:users \S+ )?(?:tokens|keys)/.test(named));
  if (KEY.test(named) || isOwnList || /\b(?:create|generate|regenerate|new) token\b/.test(named)) return true;
  return MAKES.test(label) && (KEY.test(label) || /\btoken$/.test(label) || KEY.test(heading));
}

function endsAccount({ call, named, label, heading, isOfRecord }: Scene): boolean {
  const says = [label, ...(/\b(?:yes|confirm|delete|close|ok|continue)\b/.test(label) ? [heading] : [])];
  if (says.some((words) => ENDS_ACCOUNT.test(words) && (OWN_FOR_SURE.test(words) || !isOfRecord))) return true;
  if (call.method === 'DELETE' && /\b(?:me|self|account|profile|user|users current)$/.test(named)) return !isOfRecord;
  // `/user/delete` with a user's id beside it is an administrator's.
  const namesOther = call.fields.some(({ name }) => /(?:^|_)(?:id|uid)$|[a-z]Id$/.test(name)) && !call.body.json;
  return ENDS_ACCOUNT.test(named) && !isOfRecord && !(namesOther && /\buser \w+$/.test(named));
}

function changesEmail({ named, label, heading, place, isOfRecord, sent, fields }: Scene): boolean {
  const boxes = fields.filter(
    ({ type, name, label: own }) => type === 'email' || EMAIL.test(spaced(leafOf(name))) || EMAIL.test(spaced(own)),
  );
  const changed = boxes.filter(({ isChanged, words }) => isChanged && !OF_OTHERS.test(words));
  const given = sent.filter((name) => EMAIL.test(name));
  const isAddressed = /\b(?:accounts?|user|me|settings|profile) e ?mails?\b/.test(named) && !OF_OTHERS.test(named);
  if (isOfRecord && !OWN_FOR_SURE.test(heading)) return false;
  if ([named, label].some((words) => SIGNS_IN.test(words) || MAKES_USER.test(words))) return false;
  if ([named, label, heading, place].some((words) => OF_OTHERS.test(words) && !OWN_FOR_SURE.test(words))) return false;
  if (SETS_EMAIL.test(named) || (isAddressed && given.length > 0)) return true;
  // A profile that is saved with the address that it had changes nothing of the kind.
  if (boxes.length > 0 ? changed.length === 0 : given.length === 0) return false;
  const asksPassword = fields.some(
    ({ autocomplete, words }) => autocomplete === 'current-password' || (PASSWORD.test(words) && CURRENT.test(words)),
  );
  const says = [label, heading, ...given, ...changed.map(({ words }) => words)];
  return (
    says.some((words) => SETS_EMAIL.test(words)) ||
    (asksPassword && /\b(?:save|update|change)\b/.test(label)) ||
    [named, place].some((words) => OWN.test(words)) ||
    /\b(?:account|profile)\b/.test(heading)
  );
}

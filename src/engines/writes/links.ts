import { ACTION } from './call.ts';
import { type Field, formFields } from './fields.ts';
import { signsOut } from './sign-out.ts';
import { CHANGES, DEEDS_OR_PLACES, DESTROYS, isId, segmentsOf, verbOf, wordsOf } from './words.ts';

/** Parameters that hold a path, as in `?r=post/delete`. */
const ROUTE = /^_?(?:route|r|p|page|module|view|controller|mode|a|go)$/i;
const SERVER_SCRIPT = /\.(?:php|aspx?|ashx|jsp|cgi|cfm|pl|do|action|x?html?|json)$/i;
/** What follows these is the title of something to read. */
const LIBRARY = /^(?:docs?|help|wiki|blog|faq|kb|guides?|articles?|manual|reference|support|search|tags?|topics?)$/i;
const BROWSES_CODE = /^(?:src|tree|blob|raw|branch|commits|compare)$/;
const NAMES_RECORD = /(?:^|[_[-])(?:ids?|uid|pk)\]?$|[a-z]Ids?$/;
const SHOWS_LESS = /^(?:filters?|search|sort|sorting|selection|query|facets?|view|tab|lang|language|locale|page)$/;
const NONCE =
  /csrf|xsrf|nonce$|^(?:_token|authenticity_token|sectok|sesskey|form_key|requesttoken|atl_token)$|verificationtoken/i;
const MOST_WORDS = 3;

/** Whether a GET of this address may change something, so that the gateway must not load it of its own accord. */
export function isActionLink(url: URL): boolean {
  return signsOut(url.href) || carriesNonce(url) || saysItActs(url);
}

/** Whether the address says that a GET of it destroys or changes something. */
export function saysItActs(url: URL): boolean {
  const fields = formFields(url.search.replaceAll(';', '&'));
  const namesRecord = fields.some(({ name, value }) => value !== '' && NAMES_RECORD.test(name));
  const route = /^#!?(\/[^?]*)/.exec(url.hash)?.[1] ?? '';
  const paths = [url.pathname, route, ...fields.filter(({ name }) => ROUTE.test(name)).map(({ value }) => value)];
  return paths.some((path) => pathActs(segmentsOf(path), namesRecord)) || fields.some(parameterActs);
}

/** Whether the address has a token that guards against forged requests, which only a change needs. */
export function carriesNonce(url: URL): boolean {
  // OpenID Connect has a nonce of its own.
  const isSignIn = url.searchParams.has('client_id') && url.searchParams.has('response_type');
  return !isSignIn && [...url.searchParams].some(([name, value]) => value !== '' && NONCE.test(name));
}

/** Whether the words on a link or a button say that it destroys something. A longer text is a title. */
export function labelDestroys(label: string): boolean {
  const words = wordsOf(label).filter(
    (word) => !/^(?:yes|this|the|my|all|selected|permanently|forever|now|it|\d+)$/.test(word),
  );
  if (words.some((word) => SHOWS_LESS.test(word))) return false;
  return (
    (words.length <= 2 && DESTROYS.has(words[0] ?? '')) || /^(?:move to|empty) (?:trash|bin)$/.test(words.join(' '))
  );
}

/** Whether they say that it changes something. "Reset" and "Apply" are left out, as they belong to filters too. */
export function labelSaves(label: string): boolean {
  const words = wordsOf(label);
  const saves = /^(?:save|create|add|send|publish|post|pay)$/.test(words[0] ?? '') || DESTROYS.has(words[0] ?? '');
  return saves && !words.some((word) => SHOWS_LESS.test(word));
}

function pathActs(segments: string[], namesRecord: boolean): boolean {
  return segments.some((segment, i) => {
    const name = segment.replace(SERVER_SCRIPT, '');
    const words = wordsOf(name);
    const [before = '', after] = [segments[i - 1], segments[i + 1]];
    // `delete.go` and `delete.svg` are files.
    if (words.length > MOST_WORDS || /\.[a-z\d]{1,4}$/i.test(name) || words.some((w) => SHOWS_LESS.test(w)))
      return false;
    const has = (verbs: ReadonlySet<string>): boolean => verbs.has(words[0] ?? '') || verbs.has(words.at(-1) ?? '');
    const isFollowedById = after !== undefined && isId(after);
    const isOfRecord = after === undefined && (namesRecord || (isId(before) && !/^(?:19|20)\d\d$/.test(before)));
    const isTitle = LIBRARY.test(before) || segments.slice(0, i).some((each) => BROWSES_CODE.test(each));
    if (has(DESTROYS)) return isOfRecord || isFollowedById || (!isTitle && i >= segments.length - 2);
    if (verbOf(name) !== 'write' || (isTitle && !namesRecord)) return false;
    // A slug after a number, as in `/questions/7/reset-router`, is a title too.
    if (words.length > 1 && name.includes('-') && !namesRecord && words[0] !== 'mark') return false;
    return has(CHANGES) ? isOfRecord || isFollowedById : words.length === 1 && has(DEEDS_OR_PLACES) && isOfRecord;
  });
}

function parameterActs({ name, value }: Field): boolean {
  if (ACTION.test(name)) {
    const words = wordsOf(value);
    if (verbOf(value) !== 'write' || words.some((word) => SHOWS_LESS.test(word))) return false;
    return words.some((word) => DESTROYS.has(word) || CHANGES.has(word) || DEEDS_OR_PLACES.has(word));
  }
  const [first = '', ...rest] = wordsOf(name);
  const isBare =
    rest.length <= 1 && !rest.some((word) => SHOWS_LESS.test(word) || /^(?:at|date|after|before)$/.test(word));
  return DESTROYS.has(first) && isBare && !/^(?:0|false|no)$/i.test(value);
}

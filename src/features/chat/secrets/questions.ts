import { anyOf, CODE, PASSWORD, PASSWORD_UNSPACED, PHRASE, PIN, POSTAL } from './words.ts';

const OTHER_NAMES =
  'credentials|log-?in details|(?:\\d|four|six|eight)[- ]digit (?:code|pin)|' +
  'code (?:(?:that|which) )?(?:was |we |they |you )?(?:just )?(?:sent|texted|e-?mailed|received|got|from your)';
const NAME = `${anyOf(PHRASE, PASSWORD, CODE, OTHER_NAMES, PIN)}|${PASSWORD_UNSPACED}`;
const MENTION = new RegExp(NAME, 'i');
/** In small letters, and nobody's, it is more often a verb or a mark on a map. */
const OTHER_PIN = /(?<!your )\bpin/g;
/** The secret itself, and not "your password policy" or "that your password works". */
const SECRET =
  `(?:${NAME})(?=\\W*$|[^\\w -]| \\W| (?:and|or|for|to|so|of|on|in|into|at|from|with|that|which|you|we|they|it|i|sent|` +
  'shown|here|below|please|now|again|first|too|as|if|when|before|is|do|did|should|shall|can|app|phone|authenticator)\\b)';
const NOUNS =
  "(?:(?!(?:to|for|of|about|if|whether|when|why|how|not|never|in|on|a|an|the|your|that|and|or|between)\\b)[\\w’'-]+:? ){0,3}?";
const THING = `(?:(?:your|the|that|those|its) )?${NOUNS}`;
/** The secret as a verb's object, perhaps in a list: "me your username and password". */
const OBJECT = `(?: (?:me|us|over|back|both))*(?: with)?(?: the following)?:? (?:[-•] |\\d[.)] )?(?:${THING}[\\w-]+(?:,? (?:and|or|along with)|,| ?/) ){0,3}?${THING}["“(]?${SECRET}`;
/** The person is to do it: not the site, the agent or a stranger. */
const YOU =
  '(?:^\\W*|[,;:—–-] |\\b(?:please|kindly|just|now|then|and|so|or|first|also|simply|ahead and|free to|' +
  "(?:i|we)(?:['’]\\w+| will| would)?(?: \\w+)? (?:need|want|like|ask) you to|" +
  "(?<!(?:ask|asks|asked|tell|tells|let|lets) )you(?:['’]\\w+| can| could| may| must| should| will| mind)?(?: need to| have to| able to)?) )";
const HANDING =
  'send(?:ing)?|giv(?:e|ing)|tell(?:ing)?|provid(?:e|ing)|shar(?:e|ing)|supply|forward|text|dm|drop|read (?:me|out)|' +
  'let (?:me|us) (?:know|have)|(?:reply|respond|answer) with';
const TYPING = 'type|enter|re-?enter|input|paste|confirm';

const pattern = (...sources: string[]): RegExp => new RegExp(sources.join('|'), 'i');
const ASKS_TO_HAND = pattern(
  `${YOU}(?:${HANDING})${OBJECT}`,
  `\\b(?:i|we(?= \\S+ your|['’]ll))(?:['’]ll|['’]d|['’]m going to| will| would)?(?: (?:also|just|still|only|first|now|do))? (?:need|require)${OBJECT}`,
  `\\b(?:may|can|could) (?:i|we)(?: please)? (?:have|get|ask for)${OBJECT}`,
  `\\bwhat(?:['’]s| is| are| was) (?=your|the|that)${THING}(?:\\w+ and )?${SECRET}[^.]*$`,
  `\\b(?:what|which) (?:\\w+ )?${SECRET} (?:do|did|should|shall|can) (?:you|i)\\b`,
  `^\\W*(?:and )?(?:(?:your|the) (?:\\w+ ){0,2})?${SECRET}(?:,? please\\W*|\\s*\\?\\s*)$`,
  `${SECRET} is (?:what|all) i need`,
);
const ASKS_TO_TYPE = pattern(`${YOU}(?:${TYPING})${OBJECT}`);
/** After a sentence that has named the secret. */
const ASKS_FOR_IT = pattern(
  `${YOU}(?:(?:${HANDING}|${TYPING}) (?:me (?:it|that)|(?:it|them|that) (?:to me|here|below|in (?:the|this) chat)))`,
  '^what is it\\?',
);
const ASKS_ABROAD = pattern(
  anyOf(
    'wie lautet|(?:senden|schicken|nennen|geben|sagen|teilen) sie mir|(?:sende|schick|schicke|nenne|gib|sag) mir|ich (?:brauche|benötige)',
    "quel est|(?:envoyez|donnez|indiquez|envoie|donne)-moi|me (?:donner|fournir|communiquer)|m['’]envoyer|j['’]ai besoin",
    'cuál es|envíame|envíeme|dime|dígame|dame|necesito|qual é|me (?:envie|informe|diga)|пришлите|сообщите|назовите|отправьте',
  ),
  '请(?:提供|告诉|发送)|教えて|送ってください',
);
const NEGATION = pattern(
  anyOf("never|not|\\w+n['’]t|no need|nobody|no one|nie|niemals|nicht|jamais|pas|nunca|no|não|не|никогда"),
  '不要|勿|ないで',
);
const WARNS = pattern(
  `(?:\\bnever|\\bnot|n['’]t|\\bno need to)(?: \\w+){0,3}(?:,| or| and)? (?:${HANDING}|${TYPING}|ask)\\b`,
);

const IN_THE_CHAT = /\b(?:here|(?:send|tell|give|to|with) (?:me|us)|reply|in (?:the|this) chat|next message)\b/i;
const PLACES =
  'forms?|cards?|console|page|dialog|field|box|screen|prompt|site|website|portal|app|settings|checkout|keypad|terminal|' +
  'atm|device|door|counter|locker|courier|driver|agent|browser|window|link|live view';
const ELSEWHERE = new RegExp(
  `\\b(?:in|into|on|at|to|with|using|via|through|under) (?:\\S+ ){0,4}?(?:${PLACES})\\b(?<!(?:sent|texted|mailed) to \\w+ \\w+)|\\b(?:there|when (?:asked|prompted))\\b`,
  'i',
);
/** Steps to take in some other place, in which "enter your password" is one. */
const DIRECTIONS =
  /\b(?:click|tap|press|select|choose|open|visit|go to|navigate|you can|to (?:reset|change|update|connect|unlock)|(?:^|password )to (?:sign|log) in)\b/i;
const SENTENCE_END = /(?<=[.!?:]\s|[\n。？！])/;
const ITEM = /^\s*(?:[-*•]|\d+[.)])?\s*$|^\s*[-*•]\s/;
/** No question is longer, and it bounds the time. */
const LONGEST_SENTENCE = 600;

export const INSTEAD_OF_ASKING = {
  member:
    "(Keyporter never takes a password, PIN or code in a message. Use the login form, or Connect on the site's page.)",
  visitor: '(Please never send a password, PIN or code in this chat.)',
};

/** An agent's words, with a notice in place of each sentence that asks the person to write a secret into the chat. */
export function withoutSecretQuestions(text: string, notice: string): string {
  if (!MENTION.test(plain(text))) return text;
  let leadIn = '';
  let follows = false;
  let inDirections = false;
  const sentences = text.split(SENTENCE_END).map((written) => {
    const sentence = plain(written).replace(OTHER_PIN, 'mark').trim().slice(-LONGEST_SENTENCE);
    const isItem = ITEM.test(written) || leadIn.endsWith(':');
    const mentions = MENTION.test(sentence);
    inDirections ||= DIRECTIONS.test(sentence);
    const readings = isItem ? [sentence, `${leadIn} ${sentence}`] : [sentence];
    const asks = mentions
      ? !WARNS.test(readings.at(-1) ?? '') && readings.some((reading) => asksFor(reading, inDirections))
      : follows && ASKS_FOR_IT.test(sentence);
    if (sentence) follows = mentions;
    if (!isItem || sentence.endsWith(':')) leadIn = sentence;
    if (/[.!?]$/.test(sentence) && sentence.length > 5) leadIn = '';
    return asks ? `${notice}${/\s$/.exec(written)?.[0] ?? ''}` : written;
  });
  return sentences.join('');
}

/** As much of a growing text as can be judged: whole words, and of a sentence about a secret nothing before its end. */
export function settledPart(text: string): string {
  const sentences = text.split(SENTENCE_END).slice(-2);
  const last = sentences.at(-1) ?? '';
  const isOpen = MENTION.test(plain(sentences.join('')));
  const unsettled = isOpen ? last.length : (/[a-z]{0,30}$/i.exec(last.slice(-30))?.[0].length ?? 0);
  return text.slice(0, text.length - unsettled);
}

function plain(text: string): string {
  return text.replace(/[*_`\p{Cf}]/gu, '');
}

function asksFor(sentence: string, inDirections: boolean): boolean {
  if (POSTAL.test(sentence) && !MENTION.test(sentence.replace(/\bpin/gi, ''))) return false;
  if (ASKS_ABROAD.test(sentence)) return !NEGATION.test(sentence);
  const isHanded = ASKS_TO_HAND.test(sentence);
  if (!isHanded && !ASKS_TO_TYPE.test(sentence)) return false;
  if (IN_THE_CHAT.test(sentence)) return true;
  // "What is your password on that site?" names a place too.
  if (isHanded)
    return !ELSEWHERE.test(sentence) || /\b(?:what|which|need|require|have|get)\b(?!.*\bform\b)/i.test(sentence);
  return !inDirections && !ELSEWHERE.test(sentence);
}

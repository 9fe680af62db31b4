const PASSWORD =
  'pass(?:word|phrase|code|wort)s?|kennwort|mot de passe|contraseña|senha|wachtwoord|пароль|密码|パスワード';
const CODE_KINDS =
  'one[- ]time|verification|security|authenticat(?:ion|or)|log-?in|sign[- ]in|sms|2fa|mfa|backup|recovery|digit';
const SECRET = new RegExp(
  `${PASSWORD}|\\b(?:credentials|log-?in details|t?otp|your pin|(?:${CODE_KINDS}) (?:code|pin)s?|` +
    'code (?:(?:that|which) )?(?:was |we |they |you )?(?:just )?(?:sent|texted|e-?mailed|received|got|from your))\\b',
  'i',
);
/** In small letters it is more often a verb. */
const PIN = /\bPINs?\b/;
const ASKING = new RegExp(
  '\\b(?:send|give|tell|provide|share|paste|type|enter|reply|respond|supply|confirm|forward|read (?:me|out)|let me (?:know|have)|' +
    "i(?:['’]ll| will)?(?: \\w+)? (?:need|require)|what(?:['’]s| is| are| was)|(?:may|can|could) i (?:have|get)|please|" +
    'bitte|wie lautet|quel est|veuillez|cuál es|qual é|por favor)\\b|请|ください|введите|пришлите',
  'i',
);
/** It points to where a secret belongs, warns against sending one, or is about passwords in general. */
const HARMLESS = new RegExp(
  "\\b(?:(?:never|not|don['’]t|no need to)(?: \\w+){0,2} (?:send|give|tell|share|paste|type|need|ask|see)|" +
    '(?:in|into|on|use|using|via|through|with|under) (?:the|a|its|that) (?:[\\w"\'’*-]+ ){0,3}(?:form|card|console|page|dialog)|' +
    '(?:reset|change|forgot|update)(?: \\w+)? password|password (?:reset|policy|manager))\\b',
  'i',
);
const IN_THE_CHAT = /\b(?:here|(?:send|tell|give) me|reply|in (?:the|this) chat)\b/i;
const WARNING = /\b(?:never|not|don['’]t)\b/i;
const SENTENCE_END = /(?<=[.!?:]\s|[\n。？！])/;
const TYPED_SECRET = new RegExp(
  `((?:${PASSWORD}|\\bpin|\\b(?:${CODE_KINDS}) code)(?: is:? |[:=] ?))(\\S{4,200})(?<![.,?])`,
  'gi',
);

export const INSTEAD_OF_ASKING =
  "(Keyporter never takes a password, PIN or code in a message. Use the login form, or Connect on the site's page.)";

/** An agent's words, with a notice in place of each sentence that asks for a password, a PIN or a code. */
export function withoutSecretQuestions(text: string): string {
  if (!mentionsSecret(text)) return text;
  let leadIn = '';
  const sentences = text.split(SENTENCE_END).map((sentence) => {
    const isItem = /^\s*(?:[-*•]|\d+[.)])?\s*$|^\s*[-*•]\s/.test(sentence) || leadIn.trimEnd().endsWith(':');
    const asks = mentionsSecret(sentence) && asksFor(isItem ? `${leadIn} ${sentence}` : sentence);
    if (!isItem || sentence.trimEnd().endsWith(':')) leadIn = sentence;
    if (/[.!?]\s*$/.test(sentence) && sentence.length > 5) leadIn = '';
    return asks ? `${INSTEAD_OF_ASKING}${/\s$/.exec(sentence)?.[0] ?? ''}` : sentence;
  });
  return sentences.join('');
}

/** As much of a growing text as can be judged: whole words, and of a sentence about a secret nothing before its end. */
export function settledPart(text: string): string {
  const last = text.split(SENTENCE_END).at(-1) ?? '';
  const unsettled = mentionsSecret(last) ? last.length : (/[a-z]{0,30}$/i.exec(last.slice(-30))?.[0].length ?? 0);
  return text.slice(0, text.length - unsettled);
}

/** A person's message without the password or code that they put in it all the same. */
export function withoutTypedSecrets(message: string): string {
  return message
    .replace(/(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,200}@/g, '$1[removed]@')
    .replace(TYPED_SECRET, (all, label: string, value: string) =>
      /[:=]/.test(label) || /[\d@#$%^&*_]|!.|[a-z][A-Z]/.test(value) ? `${label}[removed]` : all,
    );
}

function mentionsSecret(text: string): boolean {
  const plain = text.replace(/[*_`\p{Cf}]/gu, '');
  return SECRET.test(plain) || PIN.test(plain);
}

function asksFor(sentence: string): boolean {
  if (IN_THE_CHAT.test(sentence) && !WARNING.test(sentence)) return ASKING.test(sentence);
  return !HARMLESS.test(sentence) && (ASKING.test(sentence) || /^\W*(?:\w+ ){0,3}\w+\W*\?\s*$/.test(sentence));
}

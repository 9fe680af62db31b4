/** The words by which people and agents speak of secrets. Each is the source of a regular expression. */

/** One of these, where no letter or digit touches it. Scripts without spaces need no such edge. */
export function anyOf(...lists: string[]): string {
  return `(?<![a-zà-ÿа-я\\d])(?:${lists.join('|')})(?![a-zà-ÿа-я\\d])`;
}

export const PHRASE = '(?:pass ?|(?:secret|recovery|seed|backup) )phrases?';
export const PASSWORD =
  '[a-z]{2,12}password|pass[ -]?(?:words?|codes?)|passw(?:or[t]?|ro?d|d)?|pasword|passowrd|p\\/?w|pwd|pword|pswd?|' +
  "kennwort|mot de passe|mdp|contraseña|senha|wachtwoord|lösenord|hasło|parola d'ordine|пароль";
export const PASSWORD_UNSPACED = '密码|密碼|パスワード|비밀번호';

const CODE_KINDS =
  'one[- ]time|verification|security|auth(?:enticat(?:ion|or))?|log-?in|sign[- ]in|sms|2fa|mfa|two[- ](?:factor|step)|' +
  'backup|recovery';
export const CODE = `(?:${CODE_KINDS}) (?:code|pin)s?|t?otp(?: code)?|2fa|mfa|cvv|cvc|bestätigungscode`;
export const PIN = 'pin(?: ?code| number)?s?';

/** In India a PIN is also the postal code. */
export const POSTAL = new RegExp(
  anyOf(
    'ship\\w*|deliver\\w*|dispatch\\w*|courier|postal|zip|(?<!mail )address|area|city|town|locality|location|' +
      'road|street|nagar|servic(?:e?able|ed)|availability|india',
  ),
  'i',
);

/** After "password", these make it the name of something else. */
export const COMPOUNDS =
  'reset\\w*|recovery|change[sd]?|updates?|managers?|polic(?:y|ies)|rules?|requirements?|hints?|strength|length|' +
  'complexity|expir\\w+|rotation|history|fields?|box|forms?|pages?|prompts?|screens?|dialog|links?|e-?mails?|settings?|' +
  'protect\\w+|sharing|security|problems?|issues?|errors?|questions?|help|generator|pad|app|set-?up|options?|methods?';

/** What is said about a password, in place of the password. */
export const STATES =
  'wrong|incorrect|correct|right|fine|ok|okay|good|bad|valid|invalid|expired|expiring|old|new|outdated|stale|same|' +
  'different|unchanged|changed|weak|strong|short|long|simple|easy|hard|safe|secure|private|empty|blank|missing|unknown|' +
  'lost|forgotten|gone|stolen|leaked|compromised|locked|blocked|disabled|rejected|refused|accepted|required|needed|' +
  'necessary|mandatory|optional|remember|stored|saved|set|entered|typed|filled|used|known|shared|hidden|visible|shown|masked|encrypted|' +
  'written|sent|asked|working|works|failing|failed|fails|broken|temporary|due|sensitive|there|here|' +
  'vault|keyporter|console|browser|keychain|note|file|characters?|chars|digits?|letters?|words|days|months|' +
  'falsch|abgelaufen|richtig|gespeichert|vergessen|expiré|oublié|incorrect[ao]|incorreta|errada|неверный';

/** The small words of a sentence, which by themselves are no password. */
export const SMALL_WORDS =
  'a|an|the|my|your|our|his|her|their|its|this|that|these|those|i|you|we|he|she|it|they|me|us|them|one|some|any|something|whatever|' +
  "(?:i|you|we|it|that|they)['’]\\w+|\\w+n['’]t|am|is|are|was|were|be|been|being|has|have|had|do|does|did|can|cannot|" +
  'could|will|would|should|must|may|might|and|or|but|so|because|since|if|though|although|when|while|until|as|than|then|' +
  'in|on|at|to|for|from|of|with|without|by|about|after|before|under|into|via|like|not|no|never|too|very|still|also|just|' +
  'only|now|again|already|yet|always|anymore|today|yesterday|tomorrow|last|every|first|least|most|longer|enough|case|' +
  'really|definitely|probably|apparently|what|which|who|how|why|where|please|pls|thanks|thank|thx|nicht|pas|não';

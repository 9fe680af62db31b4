import { anyOf } from '../walls/words.ts';

const MAIL_NOUN =
  'e-?mail|inbox|mailbox|postfach|courriel|boîte|correo|bandeja|caixa de entrada|posta|почт|メール|邮|이메일';
const SENT =
  'sent\\b|on its way|gesendet|geschickt|verschickt|envoyé|enviad|enviamos|inviat|gestuurd|verzonden|отправ(?:или|лен)|送信しました|已发送|보냈';

export const MAIL = anyOf(MAIL_NOUN, '\\S@\\S');
export const PHONE = anyOf('sms|text(?:ed| message)|phone|handy|téléphone|teléfono|телефон|電話|短信');

/** A page says that a message is on its way, and not merely that it could send one. */
export const MAIL_SENT = anyOf(
  `(?:check|prüfen?|vérifie[zr]|consultez|revisa|verifique|controlla|проверьте) .{0,20}(?:${MAIL_NOUN})|e-?mailed`,
  `(?:${SENT})[^.]{0,60}(?:${MAIL_NOUN}|link|lien|enlace|\\S@\\S)|(?:${MAIL_NOUN}|link|lien|enlace)[^.]{0,60}(?:${SENT})`,
);

/** A button that has the site send a code or a link. */
export const BY_MAIL = anyOf(
  'magic link|passwordless|without (?:a )?password|e-?mail me\\b.{0,24}(?:code|link)|e-?mail (?:a )?code',
  '(?:code|link|lien|código|enlace).{0,16}(?:by|via|to|per|par|por) .{0,10}(?:mail|correo)|(?:send|get|use|with|e-?mail) .{0,12}(?:sign[ -]?in|log[ -]?in|e-?mail) link',
);

export const CODE_NOUN = anyOf('\\w*code\\b|pin\\b|código|codice|kod|код|コード|码|碼|코드');

/** What stands before a number that is no code. */
export const OTHER_NUMBER = anyOf(
  '(?:order|invoice|ticket|reference|zip|postal|post|promo|coupon|discount|voucher|call|phone|suite|box)\\b.{0,12}$',
);

/** What a link that completes a sign-in says, if not "sign in". */
export const LETS_IN = anyOf(
  'magic|verif|confirm|approve|authori[sz]e|auth\\b|callback|continue|was me|bestätig|vérifi|подтверд|確認|验证',
);

/** Links beside that one, which do something else to the account. */
export const NOT_THE_WAY_IN = anyOf(
  "(?:was|is|did)(?:n'?t| not)|not (?:you|me)\\b|(?:don'?t|do not) recogni|unsubscribe|opt.?out|preferences|reset|forgot|recover",
  'change (?:your )?password|secure (?:your|my)|(?:un)?lock|block|deny|reject|revoke|cancel|report|delete|deactivate',
  'nicht sie|abbestell|zurücksetz|désabonn|réinitialis|pas vous|restablec|no fuiste|отпис|сброс',
);

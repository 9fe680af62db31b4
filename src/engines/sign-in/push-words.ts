import { anyOf, SIGN_IN } from '../walls/words.ts';

const NOTICE =
  'push|notification|prompt\\b|(?:sign[ -]?in|log[ -]?in|approval|authentication) request|benachrichtigung|notificac|notifica\\b|melding|уведомлени|通知';
const SENT =
  'sent\\b|pushed|gesendet|geschickt|envoy[eé]|enviad|enviamos|inviat|gestuurd|verzonden|отправ(?:или|лен)|送信しました|已发送';
const APPROVE =
  'approv|confirm|accept|tap\\b|genehmig|bestätig|tippe|approuve|valide[zr]|appuye|aprueb|aprov[ae]|toca\\b|toque|подтвердите|承認|批准';
const DEVICE =
  'phone|device|mobile|app\\b|authenticator|handy|smartphone|gerät|téléphone|appareil|application|teléfono|móvil|celular|aplica|telefo|телефон|приложени|アプリ|手机';

/** A page says that a notification is on the phone, and not merely that it could send one. */
export const PUSH_SENT = anyOf(
  `(?:${SENT})[^.]{0,50}(?:${NOTICE})|(?:${NOTICE})[^.]{0,50}(?:${SENT})|check for a[^.]{0,20}push`,
  'approve (?:the |this |your )?(?:sign|log|request|push|notification)|tap (?:yes|approve|allow)|waiting for (?:your )?(?:approval|confirmation)',
  `(?:open|öffne|ouvre|abr[ae])[^.]{0,40}(?:${DEVICE})[^.]{0,40}(?:${APPROVE}|number (?:shown|below))`,
  `(?:${APPROVE})[^.]{0,50}\\b(?:on|in|from|with|auf|sur|dans|en|no|na) (?:your|the|ihre\\w|deine\\w|der|votre|tu|su|seu|sua) [^.]{0,30}(?:${DEVICE})`,
);

/** Also said of a code that was texted. */
export const CHECK_PHONE = anyOf('check your (?:phone|device|mobile)');
export const NOT_A_PUSH = anyOf('link\\b|inbox|check your e-?mail|qr\\b|security key|passkey');
export const STILL_WAITING = anyOf(
  'waiting|pending|not (?:yet )?(?:been )?approved yet|checking|warte|attente|esperando|aguardando',
);

/** A button that has the site send one. */
export const BY_PUSH = anyOf(
  '(?:send|get|use|receive)\\b.{0,24}(?:push|notification|prompt\\b)|push(?:$|[ -](?:noti|benach|to\\b))|notifica\\w+ push',
  'approve (?:a |the |this )?(?:request|sign|log|with|on|in\\b|using)|tap yes',
);
export const AGAIN = anyOf("re-?send|again|another|new\\b|(?:didn|haven)'?t|erneut|renvoyer|reenviar|turn on|allow");

/** A button that only has the page look whether the answer has come. */
export const APPROVED = anyOf("i(?:'ve| have)? (?:already )?(?:approved|confirmed)|check (?:the )?(?:status|again)");

export const DENIED = anyOf(
  'denied|rejected|chosen? to reject|declined|refused|refusée|cancell?ed|not approved(?! yet)|abgelehnt|verweigert|rechazad|denegad|recusad|negad|rifiutat|geweigerd|отклон[её]н|拒否され|[已被]拒绝',
);
export const TIMED_OUT = anyOf(
  "expired|timed[ -]?out|didn'?t hear|no response|not? (?:\\w+ ){1,3}in time|abgelaufen|expirée|caducad|expirad|expirou|scadut|verlopen|истек|期限切れ|已过期|超时",
);
/** "If you denied it by mistake…" and "Denied it by mistake?" are no reports. */
export const SUPPOSING = anyOf('if\\b|unless|will\\b|should|wenn|falls|si\\b|\\?$');
/** What is denied or has expired, if it is no order or card. */
export const OF_SIGN_IN = anyOf(
  NOTICE,
  APPROVE,
  SIGN_IN.source,
  "request|verif|authenticat|didn'?t hear|anfrage|demande|solicit|richiesta|verzoek|запрос",
);
export const OF_NUMBER = anyOf(
  'number|digit|code|match|tap\\b|select|choose|pick|enter|zahl|nummer|numero|nombre|chiffre|codi|числ|код|番号|数字',
);

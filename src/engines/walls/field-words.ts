// What the fields of a form are called. As in `words.ts`, every pattern expects text in plain form.
import { anyOf, PASSWORD } from './words.ts';

/** Names the person, where "account" or "ID" might as well name their company. */
export const PERSON = anyOf(
  'user|usr|e-?mail|e mail|log ?(?:in|on) ?(?:name|id)\\b|benutzer|utilisateur|courriel|usu[aá]ri|correo|utente|gebruiker|użytkownik',
  'användar|bruger|bruker|käyttäj|uživatel|felhasználó|kullanıcı|логин|пользовател|ユーザ|メール|用户|邮箱|아이디|이메일',
);

/** The firm that a person belongs to. No sign-in that asks for it can do without. */
export const TENANT = anyOf(
  'company|tenant|organi[sz]a|org\\b|workspace|sub-?domain|employer|corporate id|business (?:id|code|number)|firm(?:\\b|a|en)|mandant',
  'unternehmen|soci[eé]t[eéà]|entreprise|empresa|azienda|bedrijf|företag|yritys|şirket|компани|организац|会社|企業|企业|公司|租户|회사',
);

/** Where an account is kept. Left empty, it often means the usual place. */
export const REALM = anyOf('domain|dom[aä]ine?|dominio|realm|server|host|database|datenbank|instance|домен|ドメイン');

export const ACCOUNT_NUMBER = anyOf(
  '(?:account|acct|customer|member(?:ship)?|contract|branch|store|agency) ?(?:id\\b|no\\b|num|#)',
  '(?:kunden|konto|vertrags|mitglieds|klant)-?n(?:umme)?r|num[eé]ro de (?:client|compte|cuenta|conta)|agência',
);

export const PIN = /\bpin\b|\bpin ?code|geheimzahl|暗証番号|\bпин|(?:^| )пин/;

/** Something that only the account's holder knows, besides the password. */
export const KNOWLEDGE = anyOf(
  '(?:security|secret|challenge|verification) ?(?:question|answer|word|phrase)|answer\\b|memorable|maiden name|date of birth|birth ?date',
  'sicherheitsfrage|antwort|geburtsdatum|réponse|question secrète|respuesta|resposta|risposta|antwoord|odpowiedź|ответ|秘密の質問|答え|合言葉|答案|密保',
);

export const OPTIONAL = anyOf(
  'optional|if (?:any|applicable|you have|required|needed)|leave (?:\\S+ )?(?:blank|empty)|facultati|optionnel|opcional|opzional',
  'facoltativ|optioneel|freiwillig|необязательн|任意|选填|可选|선택 ?사항',
);

/** What the empty first option of a list says. */
export const CHOOSE =
  /^(?:[-–—.…\s]*$|[-–—[(<\s]*(?:please|select|choose|pick|bitte|choisi|selec|scegli|kies|выбер|选择|请选择|選択))/;

const NEW =
  'new|old\\b|neue|alte[sn]\\b|nouveau|ancien|nuev[ao]|nov[ao]\\b|nuov[ao]|nieuw|nowe|nytt|yeni|новый|старый|新|旧|새';
const CHANGE =
  'change|reset|update|expired|recover|forgot|(?:set|choose|create)\\b|ändern|zurücksetzen|vergessen|abgelaufen|modifi|réinitialis|oublié|cambi|restablec|' +
  'recuper|alterar|redefin|reimposta|wijzig|zmi[eae]|измен|смен|сброс|восстанов|変更|再設定|修改|重置|找回|변경|재설정';

/** The label of a field that only a change of password has. */
export const OTHER_PASSWORD = anyOf(
  `(?:${NEW})\\S* ?(?:${PASSWORD.source}|pass\\b|pw\\b|pin\\b)`,
  'pass(?:word)? ?(?:new|old)\\b',
);

/** A heading, button or path about changing or resetting a password. */
export const PASSWORD_CHANGE = anyOf(
  `(?:${CHANGE}).{0,16}(?:${PASSWORD.source})`,
  `(?:${PASSWORD.source}).{0,16}(?:${CHANGE})`,
  OTHER_PASSWORD.source,
);

/** A password that an application keeps for something else. */
export const FOREIGN_SECRET = anyOf(
  'smtp|imap|proxy|ssid|wi-?fi|wpa|port\\b|api ?(?:key|token|secret)|(?:client|shared|webhook) secret|bind (?:dn|pass)|(?:server|db|database) pass',
);

export const SETTINGS = anyOf(
  'settings|preferences|configuration|integrations?\\b|(?:edit|my|your) profile|einstellungen|paramètres|ajustes|configura[cçz]|impostazioni',
  'instellingen|настройки|設定|设置|설정',
);

/** A message that asks for something which was left out. */
export const MUST_GIVE = anyOf(
  'required|must|missing|mandatory|blank|empty|please (?:enter|select|choose|provide|fill|accept|agree|tick|check the box)|need to|have to',
  'erforderlich|pflicht|müssen|fehlt|obligat|requi[es]|obrigat|obbligat|verplicht|wymagan|обязательн|必須|必填|不能为空|필수',
);

// What a site says in place of what was asked for. Like every pattern of this folder, these take plain text.
import { anyOf, PASSWORD, REJECTED, SIGN_IN, USERNAME } from './words.ts';

/** The site says that it is closed for a while. */
export const MAINTENANCE = anyOf(
  'maintenance|back (?:soon|shortly)|right back|(?:temporarily|service) unavailable',
  'wartung|mantenimiento|manutenção|manutenzione|onderhoud|przerwa techniczna|bakım|технические работы|メンテナンス|维护|維護|점검',
);

/** The site says that it is itself out of order. */
export const OUTAGE = anyOf(
  MAINTENANCE.source,
  "(?:could ?n[o']t|can ?n?[o']t|unable to|failed to|error) (?:connect|contact|reach|establish|communicat)|connection (?:to .{1,40} )?(?:error|fail|refused|lost|timed)",
  // "No such user in our database" is a rejection.
  '(?<!(?<!error )in (?:the |our )?)database|sqlstate|fatal:|econn|unavailable|not (?:available|reachable|responding)|unreachable|on our (?:end|side)',
  '(?:server|internal|network|system|technical) (?:error|problem|issue|difficult|is down)|bad gateway|timed? ?out|failed to fetch|overloaded|is (?:starting|restarting)',
  'nicht (?:verfügbar|erreichbar)|datenbank|serverfehler|störung|indisponible|base de données|erreur (?:du serveur|interne)',
  'no (?:está )?disponible|base de d[ao]t?d?os|error (?:del servidor|interno)|indisponível|non disponibile',
  'niet beschikbaar|niedostępn|недоступ|ошибка сервера|баз\\S+ данных',
  'サーバー?エラー|データベース|(?:服务器|系统|网络)错误|数据库|不可用|서버 오류',
);

/** The site counts attempts against the account, or has shut it. More of them would make that worse. */
export const LOCKOUT = anyOf(
  'too many|(?:b?locked|suspended|disabled|banned)\\b|zu viele|gesperrt|trop de|bloqu|verrouill|demasiad|muitas tentativas',
  'troppi|bloccat|geblokkeerd|zablokowan|слишком много|заблокирован|ロック|锁定|鎖定|잠겼|잠금',
);

/** What is called wrong or invalid when the login is not. */
const MACHINERY = anyOf(
  'request|token|state\\b|nonce|parameter|server|response|config|certificate|signature|backend|upstream|page\\b|url\\b|json|client|table\\b',
);
/** What was entered, as a whole. Many languages make it the end of a longer word. */
const ENTRIES =
  /creden[tczs]|passkey|security key|details|combina|kombina|informat|authenti|daten|eingabe|datos|dados|\bdati|gegevens|\bdane|udaje|uppgifter|bilgi|kata sandi|данн|дані|認証|情報|认证|凭|账户|정보|\bid\b|\bpin\b/;
/** Whatever follows is the reason, and may be any. */
const FAILED_BECAUSE = /^.{0,24}(?:failed|failure|fehlgeschlagen) ?(?:[:(]|[-–] )/;

/** Whether what a message calls wrong is the login. A session, a licence or a table may be "invalid" or "not found" too. */
export function rejectsLogin(message: string): boolean {
  const reason = message.replace(FAILED_BECAUSE, '');
  if (!REJECTED.test(reason) || MACHINERY.test(reason)) return false;
  const isOneWord = /^[a-z]+(?:[.!]|$)/.test(reason.trim());
  return isOneWord || [PASSWORD, USERNAME, SIGN_IN, ENTRIES].some((words) => words.test(reason));
}

/** The page says that it holds back the rest of its text. */
export const TEASER = anyOf(
  '(?:subscribe|sign in|log in|register|become a (?:member|subscriber))(?: \\S+){0,4} (?:to|and) (?:continue|keep|finish) reading',
  '(?:subscribe|sign in|log in|register)(?: \\S+){0,3} to (?:read|unlock|view|see) (?:on|more|the (?:rest|full|whole|entire)|this (?:article|story|post))',
  'to (?:continue|keep) reading(?: \\S+){0,3},? (?:please )?(?:subscribe|sign in|log in|register|you (?:must|need))',
  '(?:article|story|post|content) is (?:only |exclusively )?(?:available |reserved |exclusive )?(?:only )?(?:for|to) (?:paid |paying |our )?(?:subscribers|members)',
  "you(?:'ve| have) (?:reached|read|used) (?:all )?(?:of )?your .{0,30}(?:free (?:articles|stories)|article limit)",
  'weiterlesen mit|um (?:\\S+ ){0,4}weiterzulesen|nur für abonnenten|réservée? aux abonnés|pour lire la suite|para (?:seguir|continuar) (?:leyendo|lendo)',
  'exclusivo para (?:suscriptores|assinantes)|riservato agli abbonati|per continuare a leggere|om verder te lezen|alleen voor abonnees',
  'только для подписчиков|有料会員限定|会員限定です|付费内容|订阅后继续阅读',
);

// What a site says in place of what was asked for. Like every pattern of this folder, these take plain text.
import { anyOf } from './words.ts';

/** The site says that it is itself out of order. */
export const OUTAGE = anyOf(
  "(?:could ?n[o']t|can ?n?[o']t|unable to|failed to|error) (?:connect|contact|reach|establish|communicat)|connection (?:to .{1,40} )?(?:error|fail|refused|lost|timed)",
  'database|sqlstate|unavailable|not (?:available|reachable|responding)|unreachable|maintenance|back (?:soon|shortly)|right back',
  '(?:server|internal|network|system|technical) (?:error|problem|issue|difficult|is down)|bad gateway|timed? ?out|failed to fetch|overloaded|is (?:starting|restarting)',
  'wartung|nicht (?:verfügbar|erreichbar)|datenbank|serverfehler|störung|indisponible|base de données|erreur (?:du serveur|interne)',
  'mantenimiento|no (?:está )?disponible|base de d[ao]t?d?os|error (?:del servidor|interno)|manutenção|indisponível|manutenzione|non disponibile',
  'onderhoud|niet beschikbaar|przerwa techniczna|niedostępn|bakım|технические работы|недоступ|ошибка сервера|баз\\S+ данных',
  'メンテナンス|サーバー?エラー|データベース|维护|維護|服务器错误|数据库|不可用|점검|서버 오류',
);

/** The site counts attempts against the account, or has shut it. More of them would make that worse. */
export const LOCKOUT = anyOf(
  'too many|(?:b?locked|suspended|disabled|banned)\\b|zu viele|gesperrt|trop de|bloqu|verrouill|demasiad|muitas tentativas',
  'troppi|bloccat|geblokkeerd|zablokowan|слишком много|заблокирован|ロック|锁定|鎖定|잠겼|잠금',
);

/** What is called wrong or invalid when the login is not. */
export const MACHINERY = anyOf(
  'request|token|state\\b|nonce|parameter|server|response|config|certificate|signature|backend|upstream|page\\b|url\\b|json|client',
);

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

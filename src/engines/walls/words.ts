function anyOf(phrases: string[]): string {
  return phrases.join('|').replaceAll(' ', '[ -]?');
}

const SIGN_IN = anyOf([
  'sign in|sign on|log in|log on|anmelden|anmeldung|einloggen|se connecter|connexion|s.identifier',
  'iniciar sesi[oó]n|inicia sesi[oó]n|iniciar sess[aã]o|acceder|ingresar|entrar|fazer login|accedi|inloggen|aanmelden',
  'logga in|logg inn|log ind|kirjaudu(?: sisään)?|zaloguj(?: się)?|přihlásit(?: se)?|prihlásiť(?: sa)?|bejelentkezés',
  'autentificare|giriş(?: yap)?|oturum aç|войти|вход|увійти|σύνδεση|masuk|đăng nhập|เข้าสู่ระบบ|تسجيل الدخول|ورود',
  'התחברות|כניסה|लॉग इन|साइन इन|ログイン|サインイン|登录|登錄|登入|로그인',
]);

const SIGN_OUT = anyOf([
  'sign out|sign off|log out|log off|abmelden|ausloggen|(?:se |me )?déconnecter|déconnexion|cerrar sesi[oó]n|salir',
  'sair|terminar sess[aã]o|encerrar sess[aã]o|esci|disconnetti(?:ti)?|uitloggen|afmelden|logga ut|logg ut|log ud',
  'kirjaudu ulos|wyloguj(?: się)?|odhlásit(?: se)?|odhlásiť(?: sa)?|kijelentkezés|deconectare|çıkış(?: yap)?',
  'oturumu kapat|выйти|выход|вийти|αποσύνδεση|keluar|đăng xuất|ออกจากระบบ|تسجيل الخروج|خروج|התנתק(?:ות)?|लॉग आउट',
  'साइन आउट|ログアウト|サインアウト|退出(?:登录)?|登出|注销|로그아웃',
]);

/** A label that starts with the words and has little after them, such as "Log out (alice)". */
function label(words: string): RegExp {
  return new RegExp(`^[^\\p{L}]{0,4}(?:${words})(?!\\p{L})`, 'iu');
}

export const SIGN_IN_LABEL = label(SIGN_IN);
export const SIGN_OUT_LABEL = label(SIGN_OUT);
/** The words anywhere in a title or heading. */
export const SIGN_IN_WORDS = new RegExp(`(?<![a-z])(?:${SIGN_IN})(?![a-z])`, 'i');

/** The word ends a path segment or a parameter's value, so `/blog/login-tips` and `/catalogout` do not count. */
export const SIGN_IN_ADDRESS = /(?:^|[/=?&_.-])(?:log|sign)[-_]?(?:in|on)(?:$|[/?&#.;])|\/sessions?\/new\b/i;
export const SIGN_OUT_ADDRESS = /(?:^|[/=?&_.-])(?:(?:log|sign)[-_]?(?:out|off)|end[-_]?session)(?:$|[/?&#.;=])/i;

export const SIGN_UP_WORDS =
  /sign.?up|regist|create.{0,8}account|join\b|inscri|créer|crear|criar|cadastr|konto erstellen|iscriviti|регистр|注册|註冊|登録|가입/i;
export const PASSWORD_CARE_WORDS =
  /change|reset|forgot|recover|update|save|delete|setting|subscribe|newsletter|ändern|speichern|modifier|cambiar|guardar/i;

// The words of walls, and of the steps that lead through them. This folder also runs in pages, so it uses neither Node nor the DOM.

/** Lower case, single spaces and no accents: the form in which every pattern below expects its text. */
export function plain(text: string): string {
  return withoutAccents(text).toLowerCase().replace(/’/g, "'").replace(/\s+/g, ' ').trim();
}

/** Splits identifiers such as `txtUserName` or `user[login]` into plain words. */
export function identifierWords(identifiers: string): string {
  return plain(identifiers.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[^\p{L}\d]+/gu, ' '));
}

export function withoutAccents(text: string): string {
  if (!/[\u00a0-\uffff]/.test(text)) return text;
  return text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
}

/** Matches any of the alternatives, but not from the middle of a Latin word. */
export function anyOf(...alternatives: string[]): RegExp {
  return new RegExp(`(?:\\b|(?![a-z]))(?:${withoutAccents(alternatives.join('|'))})`);
}

export const SIGN_IN = anyOf(
  'log[ -]?(?:in|on)\\b|sign[ -]?(?:in|on)\\b|authenticate|anmeld(?:en|ung)|einloggen|(?:se |me )?connecter|connexion',
  "s'identifier|identifiez-vous|inici(?:ar?|o de|e) (?:la )?sess?i[oó]n?|iniciar sessão|acced(?:er|ir?)|acceso|acess(?:ar|o)",
  'entrar?\\b|ingres(?:ar|a)\\b|inloggen|aanmelden|logga in|logg? in[nd]|kirjaudu(?! ulos)(?: sisään)?|zaloguj(?: się)?',
  'logowanie|přihlásit(?: se)?|přihlášení|prihlásiť(?: sa)?|prijav[ai]|bejelentkezés|belépés|autentificare|conectare',
  'prisijungti|pieslēgties|logi sisse|giriş(?: yap)?|gırış|oturum aç(?:ın)?|masuk|đăng nhập|ingia|войти|вход|авторизация|увійти',
  'вхід|σύνδεση|είσοδος|התחבר(?:ות)?|כניסה|تسجيل الدخول|دخول|ورود|लॉग ?इन|साइन इन|เข้าสู่ระบบ|ログイン|サインイン|登录|登入|登錄|登陆|로그인',
);

/** The same in an id, a class or a path. */
export const SIGN_IN_NAME = /log ?(?:in|on)|sign ?(?:in|on)|auth(?!or\b)|\bsessions?\b|\bsso\b/;

export const SIGN_OUT = anyOf(
  'log[ -]?(?:out|off)\\b|sign[ -]?(?:out|off)\\b|abmelden|ausloggen|(?:se |me )?déconne(?:cter|xion)|cerrar (?:la )?sesión',
  '(?:salir|sair|esci|keluar|выход)(?! ?[a-zа-я])|sair da conta|(?:terminar|encerrar) sessão|disconnetti(?:ti)?',
  'выход из (?:системы|аккаунта)|uitloggen|afmelden|logga ut|logg? u[td]\\b|kirjaudu ulos|wyloguj|odhlásit',
  'odjava|kijelentkezés|deconectare|atsijungti|çıkış|oturumu kapat|đăng xuất|выйти|вийти|αποσύνδεση|התנתק(?:ות)?',
  'تسجيل الخروج|خروج|लॉग ?आउट|साइन आउट|ออกจากระบบ|(?:ログ|サイン)アウト(?:する)?|(?:安全)?(?:退出|登出|注销)(?:登[录陆錄入]|系统)?|로그아웃',
);

export const SIGN_UP = anyOf(
  'sign[ -]?up|regist|rejestr|zarejestr|(?:create|open)\\b.{0,16}account|new (?:user|account|customer)|join\\b|enroll?\\b',
  "get started|free trial|subscribe|newsletter|konto erstellen|créer|s'inscrire|inscription|crear|criar|cadastr|iscriviti",
  'abonn|kayıt|kaydol|daftar|đăng ký|регистр|реєстр|εγγραφή|הרשמה|إنشاء حساب|ثبت نام|สมัคร|登録|注册|註冊|가입',
);

export const RECOVER = anyOf(
  "forgot|reset|recover|lost\\b|trouble|can'?t |cannot|vergessen|oubli|olvid|recuper|esquec|dimentic|vergeten|glömt|glemt",
  'zapom|unuttum|lupa|quên|забыл|восстанов|не могу|忘|找回|찾기',
);

/** What a form that changes something says on its button. */
export const SAVE = anyOf(
  'save|update|change|delete|remove|add\\b|create|apply|disable|enable|set\\b|speichern|ändern|löschen|enregistrer|modifier',
  'supprimer|guardar|cambiar|eliminar|salva|alterar|opslaan|zapisz|сохран|измен|удал|保存|変更|修改|删除|削除|저장|변경',
);

export const NEW_PASSWORD = anyOf(
  'new|old ?pass|confirm|repeat|re-?type|re-?enter|again|choose|create|neues|wiederhol|bestätig|nouveau|nuev[ao]|nov[ao]\\b|nuov[ao]',
  'repet|ripeti|nieuw|herhaal|новый|повтор|подтвер|新|確認|确认|再|확인',
);

/** What a link beside a form is about when it has nothing to do with getting in. */
export const UNRELATED = anyOf(
  'help\\b|support\\b|faq|docs\\b|documentation|manual\\b|learn more|what is|about\\b|contact|licen[cs]|[al]?gpl|copyright|©',
  'powered by|terms\\b|privacy|imprint|hilfe|impressum|datenschutz|lizenz|aide\\b|ayuda|ajuda|aiuto|помощь|справка|ヘルプ|帮助',
);

export const NEXT = anyOf(
  'next|continu|proceed|weiter|suivant|siguiente|avan[cçt]|próxim|volgende|dalej|nästa|devam|далее|продолж|次へ|続|下一步|继续|다음',
);

export const SEND = anyOf(
  'submit|go\\b|ok\\b|enter\\b|verif|confirm|valid|unlock|bestätigen|senden|enviar|подтверд|確認|确[定认]|확인',
);

/** Buttons beside a form that do not send it. */
export const ASIDE = anyOf(
  'show|hide|reveal|toggle|visib|eye|cancel|close|clear|back\\b|help|info\\b|search|language|resend|keyboard|guest|demo\\b',
  'anzeigen|abbrechen|zurück|afficher|annuler|retour|mostrar|volver|показать|отмена|назад|表示|戻る|取消|显示',
);

export const SEARCH = anyOf('search|query|filter|q$|such|recherche|busca|pesquis|cerca|zoek|szukaj|поиск|検索|搜|검색');

export const USERNAME = anyOf(
  'user|usr|uid|log ?(?:in|on)|e-? ?mail|mail|account|acct|ident|member|benutzer|kennung|utilisateur|courriel|usu[aá]ri',
  'correo|utente|gebruiker|użytkownik|kullanıcı|логин|пользовател|почт|ユーザ|メール|用户|帐号|账号|帳號|邮箱|아이디|이메일',
);

export const PASSWORD = anyOf(
  'passw|pwd|kennwort|mot de passe|contrase|senha|wachtwoord|hasło|heslo|lösenord|salasana|şifre|парол|パスワード|密码|密碼|비밀번호',
);

export const REMEMBER = anyOf(
  "remember|(?:keep|stay|remain)\\b.{0,12}(?:sign|log|connect)|persist|kmsi|auto ?log|trust (?:this )?(?:device|browser)|don'?t ask",
  'angemeldet bleiben|merken|souvenir|rester connect|recordar|recuérd|mantener|lembr|manter|ricord|onthoud|ingelogd blijven',
  'zapamiętaj|hatırla|запомнить|оставаться|保持|記憶|记住|自动登录|유지',
);

export const CODE = anyOf(
  't?otp|one[ -]?time|2 ?fa|mfa|tfa|(?:two|2|multi|second)[ -]?(?:factor|step)|authenticator|passcode|\\d[ -]digit',
  '(?:verification|authentication|security|auth|login|app) code|einmal|zwei-?faktor|(?:bestätigungs|sicherheits)code',
  'code de (?:vérification|sécurité)|deux (?:facteurs|étapes)|código de (?:verifica|seguri|autentica)|codice di verifica',
  'verificatiecode|код подтверждения|двухфактор|одноразов|認証コード|確認コード|ワンタイム|验证码|驗證碼|인증 ?(?:코드|번호)',
);

export const AUTHENTICATOR = anyOf(
  'authenticator|totp|authentication app|(?:mobile|your|an|the) app\\b|code generator',
);

/** A code that the seed cannot make: it was sent somewhere, or printed once. */
export const OTHER_CODE = anyOf(
  "(?:we|was|been|just|we've|code) (?:have )?(?:sent|e-?mailed|texted)|sent (?:to|you|an?)\\b|(?:sms|e-?mail) code|(?:from|in) (?:the|your) (?:sms|text|e-?mail)|check your (?:e-?mail|inbox)",
  'gesendet|geschickt|envoyé|enviad|enviamos|inviato|отправ|送信しました|已发送',
);

export const NOT_A_FACTOR =
  /captcha|zip|post(?:al)? ?code|promo|coupon|discount|voucher|gift|invit|referr|country|area|product|cv[cv]/;

export const BACKUP_CODE = anyOf('(?:recovery|backup|scratch|emergency) ?(?:code|key|token)');

export const PASSKEY = anyOf(
  "passkey|security key|webauthn|fido|u2f|fingerprint|windows hello|clé d'accès|パスキー|通行密钥",
);

export const APPROVE_ELSEWHERE = anyOf(
  'check your (?:phone|device|e-?mail|inbox)|approve (?:the |this |your )?(?:sign|log|request)|push notification|tap yes',
  'open your .{0,30}app|magic link|sent (?:you )?a .{0,12}(?:link|notification)',
);

export const OTHER_WAY = anyOf(
  "(?:another|other|different|more|alternative) (?:\\S+ ){0,2}(?:way|method|option)|sign-in options|(?:with|try|use) something else|can'?t use|andere (?:option|methode)",
  'autre (?:méthode|moyen)|otr[ao] (?:forma|manera|método)|outr[ao] (?:forma|método)|другой способ|別の方法|其他方式',
);

export const OTHER_ACCOUNT = anyOf(
  '(?:another|other|different) account|anderes konto|autre compte|otra cuenta|outra conta',
);

/** "Sign in with …". */
export const THROUGH = anyOf(
  '(?:sign|log)[ -]?(?:in|on) (?:with|using|via|through)|continue with|connect with|single sign|sso\\b|saml|oidc|open ?id|oauth',
  '(?:anmelden|weiter) (?:mit|über)|mit .{2,30} (?:anmelden|fortfahren)|(?:connecter|continuer|connexion) (?:avec|via)',
  '(?:sesión|continuar|entrar|accedi|continua) co[nm]\\b|inloggen met|войти (?:через|с помощью)|で(?:ログイン|サインイン|続)|使用.{1,20}登[录入]',
);

export const PROVIDER_NAMES = {
  google: anyOf('google|gmail'),
  microsoft: anyOf('microsoft|azure|entra\\b|office ?365|o365|outlook|work or school'),
};

export const SOCIAL = anyOf(
  'google|microsoft|facebook|apple|github|gitlab|twitter|linkedin|discord|amazon|yahoo|wechat|slack',
);

export const SKIP = anyOf(
  "not now|skip|(?:maybe |remind me |ask (?:me )?|do (?:this|it) )later|later$|no,? thanks|continue without|don'?t (?:save|enable)",
  'später|nicht jetzt|jetzt nicht|überspringen|plus tard|pas maintenant|ignorer|ahora no|más tarde|omitir|agora não|pular',
  'non ora|più tardi|niet nu|overslaan|не сейчас|пропустить|позже|後で|スキップ|跳过|以后再说|暂不|나중에|건너뛰기',
);

export const AGREE = anyOf(
  'authori[sz]e|allow|accept|approve|grant|agree|i agree|yes\\b|continu|proceed|confirm|ok\\b|got it|looks good|zulassen|erlauben|akzeptier',
  'zustimmen|autori[sz]|ja\\b|weiter|oui\\b|permitir|acept|aceit|accett|consenti|toestaan|разрешить|принять|да$|許可|同意|はい|允许|授权|허용',
);

export const REFUSE = anyOf(
  "reject|declin|deny|refus|cancel|no\\b|don'?t|do not|necessary|essential|ablehnen|notwendig|abbrechen|nein|annul|non\\b|rechaz",
  'rejeit|rifiut|weiger|отклон|отмена|拒|取消|キャンセル|거부',
);

/** What a bot check says, and a page that merely has a CAPTCHA does not. */
export const ROBOT_CHECK = anyOf(
  "(?:verify|verifying|confirm|prove|sure)(?: that)? you(?: are|'?re) (?:a )?(?:human|not a (?:ro)?bot)|are you a (?:robot|human)",
  'checking (?:your browser|if the site)|unusual traffic|pardon our interruption|press (?:&|and) hold|ddos.guard',
  'human verification|robot check|enable javascript and cookies to continue',
);

export const CAPTCHA = anyOf("(?:re|h)?captcha|not a robot|(?:are|you'?re) (?:a )?human|капч", ROBOT_CHECK.source);

/** The site says that the username or password is wrong. */
export const REJECTED = anyOf(
  "incorrect|invalid|wrong|not (?:correct|valid|match|recogni[sz]ed|found)|(?:do|does|did)n'?t match|correct (?:user|e-?mail|pass)",
  "(?:login|log in|sign[ -]?in|authentication) (?:failed|failure)|bad credentials|unknown (?:user|e-?mail)|couldn'?t find|unrecogni",
  'falsch|ungültig|fehlgeschlagen|erron|inválid|incorret|errat|non valid|onjuist|ongeldig|nieprawidłow|błędn|nesprávn|felaktig',
  'hatalı|yanlış|salah|неверн|неправильн|невірн|正しくありません|間違|違います|错误|錯誤|不正确|올바르지|잘못|일치하지',
);

/** The site says that something other than the password is at fault. */
export const HINDERED = anyOf(
  'too many|rate.?limit|throttl|slow down|try again (?:later|in )|right now|at (?:the moment|this time)|temporar|unavailable|maintenance|server error|internal error',
  'went wrong|unexpected error|timed? ?out|network error|failed to fetch|csrf|xsrf|(?:session|page|form|token) (?:has )?expired|cookies',
  'zu viele|später erneut|trop de|réessayer plus tard|demasiad|muitas tentativas|troppi|слишком много|しばらく|频繁|稍后',
);

const LOADING = anyOf(
  'loading|please wait|redirecting|(?:wird ge)?laden|chargement|cargando|carregando|caricamento|загрузка|読み込み中|加载中',
);

/** A page that is on its way to another. */
export const BUSY = anyOf('redirect|(?:sign|logg)ing (?:you )?in|one moment|weitergeleitet|patient', LOADING.source);

/** A page that urges something on a person who has just signed in. */
export const OFFER = anyOf(
  'set ?up|enable|turn on|add (?:a|your)\\b|scan\\b|qr\\b|notification|einrichten|aktivieren|configur|activ[ae]r',
);

export const OPTIONAL = anyOf('optional|optionnel|facultati|opcional|opzional|optioneel|необязательн|任意|可选');

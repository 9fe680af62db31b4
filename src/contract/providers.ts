/** The endings in https://www.google.com/supported_domains. A pattern would also match names that anyone can register. */
const GOOGLE_COUNTRIES = `
  ad ae com.af com.ag al am co.ao com.ar as at com.au az ba com.bd be bf bg com.bh bi bj com.bn com.bo com.br bs bt
  co.bw by com.bz ca cat cd cf cg ch ci co.ck cl cm cn com.co co.cr com.cu cv com.cy cz de dj dk dm com.do dz com.ec
  ee com.eg es com.et fi com.fj fm fr ga ge gg com.gh com.gi gl gm gr com.gt gy com.hk hn hr ht hu co.id ie co.il im
  co.in iq is it je com.jm jo co.jp co.ke com.kh ki kg co.kr com.kw kz la com.lb li lk co.ls lt lu lv com.ly co.ma
  md me mg mk ml com.mm mn com.mt mu mv mw com.mx com.my co.mz com.na com.ng com.ni ne nl no com.np nr nu co.nz
  com.om com.pa com.pe com.pg com.ph com.pk pl pn com.pr ps pt com.py com.qa ro rs ru rw com.sa com.sb sc se com.sg
  sh si sk com.sl sn so sm sr st com.sv td tg co.th com.tj tl tm tn to com.tr tt com.tw co.tz com.ua co.ug co.uk
  com.uy co.uz com.vc co.ve co.vi com.vn vu ws co.za co.zm co.zw`;

const origins = (...hosts: string[]): string[] => hosts.map((host) => `https://${host}`);

/** Where each provider takes its password, and the `passages` that its sign-in only loads. */
export const PROVIDER_ORIGINS = {
  google: origins('accounts.google.com'),
  microsoft: origins('login.microsoftonline.com', 'login.live.com', 'login.microsoft.com'),
  passages: {
    google: origins(
      'accounts.youtube.com',
      'gds.google.com',
      ...GOOGLE_COUNTRIES.trim()
        .split(/\s+/)
        .map((ending) => `accounts.google.${ending}`),
    ),
    microsoft: origins(
      'account.live.com',
      'privacynotice.account.microsoft.com',
      'login.windows.net',
      'device.login.microsoftonline.com',
      'autologon.microsoftazuread-sso.com',
    ),
  },
};

export const PROVIDER_TITLES = { google: 'Google', microsoft: 'Microsoft' } as const;

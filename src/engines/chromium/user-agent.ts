import type { Protocol } from 'devtools-protocol';

type Hints = Protocol.Emulation.UserAgentMetadata;

/** A word of the User-Agent, its name in the client hints, and `navigator.platform`. */
const PLATFORMS = [
  ['Windows', 'Windows', 'Win32'],
  ['Macintosh', 'macOS', 'MacIntel'],
  ['Android', 'Android', 'Linux armv81'],
  ['CrOS', 'Chrome OS', 'Linux x86_64'],
  ['Linux', 'Linux', 'Linux x86_64'],
] as const;

/** What Chromium says when a person types an address. */
const ACCEPT =
  'text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,image/apng,*/*;q=0.8,' +
  'application/signed-exchange;v=b3;q=0.7';
const NAVIGATION = {
  'sec-fetch-site': 'none',
  'sec-fetch-mode': 'navigate',
  'sec-fetch-user': '?1',
  'sec-fetch-dest': 'document',
};

/** The User-Agent that the same Chromium sends when a person uses it. */
export function ordinaryUserAgent(headless: string): string {
  return headless.replace(/HeadlessChrome\/(\d+)[\d.]*/, 'Chrome/$1.0.0.0');
}

/** A User-Agent with what goes with it. */
export function presenting(userAgent: string): Protocol.Network.SetUserAgentOverrideRequest {
  const platform = platformOf(userAgent)?.[2];
  return { userAgent, acceptLanguage: 'en-US,en', platform, userAgentMetadata: hintsOf(userAgent) };
}

/** The headers with which the browser would open this address, under that User-Agent. */
export function navigationHeaders(userAgent: string, { protocol, hostname }: URL): Record<string, string> {
  const isSecure = protocol === 'https:' || /^(?:127\.[\d.]+|\[::1\]|(?:.+\.)?localhost)$/.test(hostname);
  const hints = isSecure ? hintsOf(userAgent) : undefined;
  return {
    ...(hints && {
      'sec-ch-ua': `${hints.brands?.map(({ brand, version }) => `"${brand}";v="${version}"`).join(', ')}`,
      'sec-ch-ua-mobile': hints.mobile ? '?1' : '?0',
      'sec-ch-ua-platform': `"${hints.platform}"`,
    }),
    'upgrade-insecure-requests': '1',
    'user-agent': userAgent,
    accept: ACCEPT,
    ...(isSecure && NAVIGATION),
    'accept-language': 'en-US,en;q=0.9',
  };
}

function platformOf(userAgent: string): (typeof PLATFORMS)[number] | undefined {
  return PLATFORMS.find(([word]) => userAgent.includes(word));
}

/**
 * Every hint says what the User-Agent says, and nothing is made up. Chromium would fill one that is left out from its
 * own build, which may be another version on another system than an imported session's.
 */
function hintsOf(userAgent: string): Hints | undefined {
  const fullVersion = /Chrome\/(\d[\d.]*)/.exec(userAgent)?.[1];
  if (!fullVersion) return undefined;
  const edge = /\bEdg\/(\d[\d.]*)/.exec(userAgent)?.[1];
  const fullVersionList = [
    { brand: 'Chromium', version: fullVersion },
    ...(edge ? [{ brand: 'Microsoft Edge', version: edge }] : []),
    { brand: 'Not_A Brand', version: '24.0.0.0' },
  ];
  const mobile = userAgent.includes('Mobile');
  const architecture = /aarch64|arm64/i.test(userAgent) ? 'arm' : /x86_64|x64|Intel/.test(userAgent) ? 'x86' : '';
  return {
    brands: fullVersionList.map(({ brand, version }) => ({ brand, version: version.replace(/\..*/, '') })),
    fullVersionList,
    fullVersion: edge ?? fullVersion,
    platform: platformOf(userAgent)?.[1] ?? '',
    platformVersion: '',
    architecture,
    bitness: architecture && '64',
    wow64: false,
    model: '',
    mobile,
    formFactors: [mobile ? 'Mobile' : 'Desktop'],
  };
}

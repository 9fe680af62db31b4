import type { Protocol } from 'devtools-protocol';

const PLATFORMS = { Windows: 'Windows', Macintosh: 'macOS', Android: 'Android', Linux: 'Linux' };

/** The User-Agent that the same Chromium sends when a person uses it. */
export function ordinaryUserAgent(headless: string): string {
  return headless.replace(/HeadlessChrome\/(\d+)[\d.]*/, 'Chrome/$1.0.0.0');
}

/** A User-Agent with the headers that go with it. A Chrome that sent no client hints would stand out. */
export function presenting(userAgent: string): Protocol.Network.SetUserAgentOverrideRequest {
  const version = /Chrome\/(\d+)/.exec(userAgent)?.[1];
  const platform = Object.entries(PLATFORMS).find(([word]) => userAgent.includes(word))?.[1] ?? '';
  const userAgentMetadata = version
    ? {
        brands: [
          { brand: 'Chromium', version },
          { brand: 'Not_A Brand', version: '24' },
        ],
        ...{ platform, platformVersion: '', architecture: '', model: '', mobile: userAgent.includes('Mobile') },
      }
    : undefined;
  return { userAgent, acceptLanguage: 'en-US,en', userAgentMetadata };
}

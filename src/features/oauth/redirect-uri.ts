const LOOPBACK_HOSTS = new Set(['localhost', '127.0.0.1', '[::1]']);
const LOOPBACK_PORT = /^(http:\/\/(?:localhost|127\.0\.0\.1|\[::1\])):\d{1,5}(?=[/?]|$)/;

export function isLoopbackUri(uri: string): boolean {
  return LOOPBACK_HOSTS.has(new URL(uri).hostname);
}

/** HTTPS, or HTTP to the member's own computer. Any other scheme could run script in the console or start a program. */
export function isSafeRedirectUri(uri: string): boolean {
  const url = /^https?:\/\/[!-~]+$/.test(uri) && !uri.includes('#') ? URL.parse(uri) : null;
  if (!url || url.username || url.password) return false;
  return url.protocol === 'https:' || isLoopbackUri(uri);
}

/** Compares letter for letter, but for a loopback port, which a program only learns when it starts (RFC 8252). */
export function isRegisteredUri(registered: string[], uri: string): boolean {
  const portless = (text: string): string => text.replace(LOOPBACK_PORT, '$1');
  return isSafeRedirectUri(uri) && registered.some((known) => portless(known) === portless(uri));
}

import { cookieInsideBoundary, parseDomain } from '../src/core/policy/boundary.ts';

/**
 * The hosts whose cookies a browser sends to the approved domains. `app.example.com` also gets those set for
 * `.example.com`, and Chrome shows them only with permission for `example.com` itself, which opens none of its other
 * subdomains. Cookies have no port, and a pattern with one would hide them.
 */
export function patternsFor(domains: string[]): string[] {
  const hosts = domains.map((domain) => new URL(`https://${parseDomain(domain)}`).hostname);
  const patterns = hosts.flatMap((host) => {
    if (/^[\d.]+$|^\[/.test(host)) return host;
    const labels = host.split('.');
    const parents = labels.slice(1, -1).map((_, index) => labels.slice(index + 1).join('.'));
    return [`*.${host}`, ...parents.filter((parent) => cookieInsideBoundary([host], `.${parent}`))];
  });
  return [...new Set(patterns)].map((pattern) => `*://${pattern}/*`);
}

/** Gives up access to every website. */
export async function giveBack(): Promise<void> {
  const { origins = [] } = await chrome.permissions.getAll();
  if (origins.length > 0) await chrome.permissions.remove({ origins });
}

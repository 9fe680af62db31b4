import { KeyporterError } from '../../contract/errors.ts';

/** The errors of RFC 9209 that mean a refusal. Its others come from a site's own CDN too, with the site's statuses. */
const DENIED = /\berror=(?:http_request_denied|destination_ip_prohibited)\b/;

/**
 * Why a reply is not the site's, if it bears the mark of a proxy or a captive portal. One that inspects TLS answers
 * inside the tunnel, under the site's name, and its page must be taken neither for content nor for a sign-in wall.
 */
export function proxyPage(host: string, status: number, headers: Record<string, unknown>): KeyporterError | undefined {
  if (status === 407 || status === 511) {
    return new KeyporterError(
      'proxy_refused',
      `A proxy or portal on the way to ${host} wants a sign-in of its own (${status}). Ask the network's ` +
        'administrator to let the gateway through, or set KEYPORTER_PROXY to a proxy with its user and password.',
    );
  }
  const isMarked =
    'x-squid-error' in headers || DENIED.test(`${headers['proxy-status']}`) || /^zscaler/i.test(`${headers.server}`);
  // A 401 is a site's own wall, even where a Squid in front of it asks.
  return isMarked && status >= 400 && status !== 401 ? proxyRefusal(host, status) : undefined;
}

export function proxyRefusal(host: string, status: number): KeyporterError {
  const [code, what, step] =
    status >= 500
      ? (['site_unreachable', 'could not reach', 'Check the address and that the site is up, then try again.'] as const)
      : (['proxy_refused', 'blocks', "Ask the proxy's administrator to allow it."] as const);
  return new KeyporterError(code, `The proxy ${what} ${host} (${status}). ${step}`);
}

import { KeyporterError } from '../../contract/errors.ts';
import { proxyPage } from '../../core/net/proxy-page.ts';

/** The document that a call was meant for has been replaced or closed. Reading the tab again may succeed. */
export class PageGoneError extends KeyporterError {}

export function pageGone(): PageGoneError {
  return new PageGoneError('action_failed', 'The page changed or closed during the call. Read it again.');
}

/** @param detail says why a step did not take, and what to do instead */
export function actionFailed(detail: string): KeyporterError {
  return new KeyporterError('action_failed', detail);
}

export function browserCrashed(): KeyporterError {
  return new KeyporterError('browser_crashed', 'The browser stopped unexpectedly. Open the page again.');
}

export function browserClosed(): KeyporterError {
  return new KeyporterError('browser_not_open', 'The browser has been closed. Open the page again.');
}

export function browserBusy(count: number): KeyporterError {
  const detail = `All ${count} browsers are in use. Close one with browser_close, or try again shortly.`;
  return new KeyporterError('browser_busy', detail);
}

export function browserTimeout(timeoutMs: number): KeyporterError {
  return new KeyporterError(
    'browser_timeout',
    `The page did not respond within ${timeoutMs / 1000} s and was stopped. Read it again, or open it anew.`,
  );
}

export function dialogOpen(): KeyporterError {
  return actionFailed('A dialog is open on the page. Accept or dismiss it first.');
}

/** Explains one of Chromium's `net::ERR_…` names. */
export function loadFailed(host: string, netError: string): KeyporterError {
  const name = netError.replace('net::', '');
  if (/CERT|SSL/.test(name)) {
    return new KeyporterError(
      'site_tls_error',
      `The browser has no trusted HTTPS connection to ${host} (${name}). If a private authority signed its ` +
        'certificate, or a proxy inspects TLS, name that authority in NODE_EXTRA_CA_CERTS and restart the gateway.',
    );
  }
  const fromProxy = name === 'ERR_UNEXPECTED_PROXY_AUTH' && proxyPage(host, 407, {});
  if (fromProxy) return fromProxy;
  if (name === 'ERR_TOO_MANY_REDIRECTS') {
    return new KeyporterError('redirect_loop', `${host} keeps redirecting. Try \`keyporter site reset\`.`);
  }
  return new KeyporterError(
    'site_unreachable',
    `The browser could not load the page from ${host} (${name}). Check that the site is up, then try again.`,
  );
}

/** Gives nothing if the work fails or takes too long, as it may in an embedded frame that has gone or hangs. */
export function unlessFails<Value>(work: Promise<Value>, withinMs: number): Promise<Value | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, withinMs, undefined);
    work.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}

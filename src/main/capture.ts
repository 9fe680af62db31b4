import type { CaptureWindow } from '../cli/commands/site-capture.ts';
import { cookieInsideBoundary, insideBoundary } from '../core/policy/boundary.ts';
import { parseWebUrl } from '../core/policy/url.ts';
import { VisibleWindow } from '../engines/chromium/visible-window.ts';

/** The browser's side of `site capture`. What lies outside the boundary never leaves this machine. */
export async function openCaptureWindow(): Promise<CaptureWindow> {
  const window = await VisibleWindow.launch();
  return {
    parseUrl: parseWebUrl,
    covers: insideBoundary,
    showUntilClosed: (url) => window.showUntilClosed(url),
    close: () => window.close(),
    async read(domains) {
      const isInside = (url: URL): boolean => insideBoundary(domains, url);
      const cookies = (await window.cookies()).filter(({ domain }) => cookieInsideBoundary(domains, domain));
      const origins = await window.storage(isInside);
      return { state: { cookies, origins, userAgent: window.userAgent }, url: window.visited.find(isInside)?.href };
    },
  };
}

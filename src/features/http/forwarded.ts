import { isIP } from 'node:net';

/** The entries of an `X-Forwarded-For`, the nearest proxy's last. Azure's and IIS's proxies add the port. */
export function forwardedFor(header: string | string[] | null | undefined): string[] {
  return (String(header ?? '').match(/[^,\s]+/g) ?? []).map((entry) =>
    isIP(entry) ? entry : entry.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1'),
  );
}

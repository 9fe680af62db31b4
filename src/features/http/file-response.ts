interface Described {
  contentType?: string;
  name?: string;
  /** The bytes are not the original's. */
  isMasked?: boolean;
}

/** Bytes that came from a site. They are never rendered on the gateway's own origin, where a script could use them. */
export function fileResponse(
  bytes: Uint8Array,
  { contentType = 'application/octet-stream', name, isMasked }: Described = {},
): Response {
  return new Response(bytes as Uint8Array<ArrayBuffer>, {
    headers: {
      'content-type': contentType,
      'content-disposition': name === undefined ? 'attachment' : `attachment; ${nameParameters(name)}`,
      'content-security-policy': 'sandbox',
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
      ...(isMasked && { 'keyporter-masked': 'true' }),
    },
  });
}

/** RFC 6266: a plain name for old clients, and the real one with everything but letters and digits escaped. */
function nameParameters(name: string): string {
  const escaped = encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return `filename="${name.replace(/[^\w. -]/g, '_')}"; filename*=UTF-8''${escaped}`;
}

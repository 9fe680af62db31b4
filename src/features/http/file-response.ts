/** Bytes that came from a site. They are never rendered on the gateway's own origin, where a script could use them. */
export function fileResponse(bytes: Uint8Array, contentType = 'application/octet-stream'): Response {
  return new Response(bytes as Uint8Array<ArrayBuffer>, {
    headers: {
      'content-type': contentType,
      'content-disposition': 'attachment',
      'content-security-policy': 'sandbox',
      'x-content-type-options': 'nosniff',
      'cache-control': 'no-store',
    },
  });
}

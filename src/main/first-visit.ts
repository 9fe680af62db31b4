import type { GatewayParts } from '../server/gateway-parts.ts';

/** The link that `serve` prints for the console. */
export async function consoleLink(parts: GatewayParts): Promise<string> {
  return parts.access.publicUrl().href;
}

import type { GatewayParts } from '../server/gateway-parts.ts';
import type { Settings } from './settings.ts';

export interface MailServer {
  /** Nothing if it could not listen. */
  port: number | undefined;
  /** A line for the operator. */
  notice: string;
  close(): Promise<void>;
}

export async function startMailServer(_settings: Settings, _parts: GatewayParts): Promise<MailServer> {
  return { port: undefined, notice: '', close: async () => undefined };
}

import type { Database } from '../store/database.ts';
import type { Toolbox } from '../tools/call.ts';

/** What the handlers work with. `src/main` wires it. */
export interface GatewayParts extends Toolbox {
  db: Database;
  /** The address at which people reach the gateway, for links and for the Host and Origin checks. */
  publicUrl(): URL;
}

import type { OwnCommand } from '../client/own-command.ts';
import type { Secret } from '../contract/secret.ts';
import type { Engines } from '../engines/engines.ts';
import type { Forwarder } from '../features/cluster/forward.ts';
import type { Toolbox } from '../tools/tool.ts';

/** What the server and the core's handlers work with. `src/main` wires it. */
export interface GatewayParts extends Engines {
  toolbox: Toolbox;
  /** Only where there can be other nodes. */
  forwarder: Forwarder | undefined;
  metricsToken: Secret | undefined;
  /** It holds a path of this machine, so only the owner is told. */
  ownCommand(): OwnCommand | undefined;
}

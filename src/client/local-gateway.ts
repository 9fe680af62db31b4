import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** How programs of the same OS user find the gateway. `serve` writes it, readable by that user only. */
export interface LocalGateway {
  url: string;
  /** The owner's token. */
  token: string;
  pid: number;
}

/** The folder that holds all local state. */
export function keyporterHome(env: NodeJS.ProcessEnv): string {
  return resolve(env.KEYPORTER_HOME || join(homedir(), '.keyporter'));
}

export function localGatewayFile(home: string): string {
  return join(home, 'gateway.json');
}

/** Nothing if no gateway has started in this home. */
export function readLocalGateway(home: string): LocalGateway | undefined {
  try {
    return JSON.parse(readFileSync(localGatewayFile(home), 'utf8'));
  } catch {
    return undefined;
  }
}

import type { IssuedToken } from '../../contract/api/agents.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { type Connection, clientFor } from '../connection.ts';
import type { Upstream } from './bridge.ts';

const END_TOKEN_MS = 2000;

/** The gateway, with an agent's token: the caller's own, or one obtained for the named agent until `close`. */
export function agentLink(findCaller: () => Connection, agent?: string): Upstream & { close(): Promise<void> } {
  let connection: Promise<Connection> | undefined;
  let issued: Promise<IssuedToken> | undefined;

  async function connect(): Promise<Connection> {
    const caller = findCaller();
    if (agent === undefined) {
      await clientFor(caller).call('GET /api/v1/tools').catch(refuseMember);
      return caller;
    }
    issued ??= clientFor(caller)
      .call('POST /api/v1/agents/{id}/tokens', { id: agent, body: { name: 'keyporter mcp' } })
      .catch((error: unknown) => {
        issued = undefined;
        throw error;
      });
    return { url: caller.url, token: (await issued).token };
  }

  function lost(): void {
    connection = undefined;
  }

  return {
    lost,
    connection() {
      connection ??= connect();
      connection.catch(lost);
      return connection;
    },
    /** Ends the token that was obtained. If the gateway is down, the token is forgotten with this process. */
    async close() {
      const ending = issued?.then(({ id }) =>
        clientFor(findCaller()).call('DELETE /api/v1/tokens/{id}', { id, signal: AbortSignal.timeout(END_TOKEN_MS) }),
      );
      await ending?.catch(() => undefined);
    },
  };
}

function refuseMember(error: unknown): never {
  if (!(error instanceof KeyporterError) || error.code !== 'forbidden') throw error;
  throw new KeyporterError(
    'forbidden',
    "KEYPORTER_TOKEN is a member's token, and MCP runs with an agent's only. Add --agent NAME, or use the agent's token.",
  );
}

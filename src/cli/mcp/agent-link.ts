import type { IssuedToken } from '../../contract/api/agents.ts';
import { KeyporterError } from '../../contract/errors.ts';
import { type Connection, clientFor } from '../connection.ts';
import type { Upstream } from './bridge.ts';

const END_TOKEN_MS = 2000;

/** The gateway, with an agent's token: the caller's own, or one obtained for the named agent until `close`. */
export class AgentLink implements Upstream {
  readonly #findCaller: () => Connection;
  readonly #agent: string | undefined;
  #connection: Promise<Connection> | undefined;
  #issued: Promise<IssuedToken> | undefined;

  constructor(findCaller: () => Connection, agent: string | undefined) {
    this.#findCaller = findCaller;
    this.#agent = agent;
  }

  connection(): Promise<Connection> {
    this.#connection ??= this.#connect().catch((error: unknown) => {
      this.lost();
      throw error;
    });
    return this.#connection;
  }

  lost(): void {
    this.#connection = undefined;
  }

  /** Ends the token that was obtained. If the gateway is down, the token is forgotten with this process. */
  async close(): Promise<void> {
    const ending = this.#issued?.then(({ id }) =>
      clientFor(this.#findCaller()).call('DELETE /api/v1/tokens/{id}', {
        id,
        signal: AbortSignal.timeout(END_TOKEN_MS),
      }),
    );
    await ending?.catch(() => undefined);
  }

  async #connect(): Promise<Connection> {
    const caller = this.#findCaller();
    if (this.#agent === undefined) {
      await clientFor(caller).call('GET /api/v1/tools').catch(refuseMember);
      return caller;
    }
    this.#issued ??= clientFor(caller)
      .call('POST /api/v1/agents/{id}/tokens', { id: this.#agent, body: { name: 'keyporter mcp' } })
      .catch((error: unknown) => {
        this.#issued = undefined;
        throw error;
      });
    return { url: caller.url, token: (await this.#issued).token };
  }
}

function refuseMember(error: unknown): never {
  if (!(error instanceof KeyporterError) || error.code !== 'forbidden') throw error;
  throw new KeyporterError(
    'forbidden',
    "KEYPORTER_TOKEN is a member's token, and MCP runs with an agent's only. Add --agent NAME, or use the agent's token.",
  );
}

import { EventEmitter } from 'node:events';
import type { KeyporterError } from '../contract/errors.ts';
import type { Member } from './identity/members.ts';
import type { SiteRecord } from './sites/sites.ts';
import type { Database } from './store/database.ts';
import type { AgentRow } from './store/tables.ts';

/** A person has set a grant by hand. With `list` they want the agent to have the site wherever else that takes their word. */
export interface GivenGrant {
  member: Member;
  agent: AgentRow;
  site: SiteRecord;
  list: boolean;
  procedures?: string[] | undefined;
}

/**
 * What happens in the gateway, for features to follow. One that starts with a transaction is told inside it: what its
 * listeners write is committed with the change, and a listener that throws undoes it.
 */
export interface Events {
  'agent-added': [tx: Database, agent: AgentRow];
  granted: [tx: Database, given: GivenGrant];
  'site-revoked': [tx: Database, site: SiteRecord];
  /** A sign-in or a person has given the site a working session. */
  'site-signed-in': [tx: Database, site: SiteRecord];
  /** A person has made a provisional site a regular one. */
  'site-kept': [tx: Database, site: SiteRecord];
  /** A site has stopped working, and will not start again without its owner. */
  'person-needed': [site: SiteRecord, problem: KeyporterError, link?: string];
}

export class EventBus {
  readonly #listeners = new EventEmitter();

  on<Name extends keyof Events>(name: Name, listener: (...details: Events[Name]) => unknown): void {
    this.#listeners.on(name, listener as (...details: unknown[]) => unknown);
  }

  /** Waits for each listener in turn. */
  async emit<Name extends keyof Events>(name: Name, ...details: Events[Name]): Promise<void> {
    for (const listener of this.#listeners.listeners(name)) await listener(...details);
  }
}

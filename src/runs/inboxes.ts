import type { Access } from '../access/access.ts';

export class Inboxes {
  // biome-ignore lint/complexity/noUselessConstructor: the signature is wired
  constructor(_access: Access, _settings: { inboxDomain: string }) {}

  async close(): Promise<void> {}
}

import type { Access } from '../access/access.ts';

export class Transcripts {
  // biome-ignore lint/complexity/noUselessConstructor: the signature is wired
  constructor(_access: Access, _settings: { transcriptKeepMs: number }) {}

  async close(): Promise<void> {}
}

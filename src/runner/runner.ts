import type { Toolbox } from '../tools/tool.ts';

export class Runner {
  static async start(_toolbox: Toolbox): Promise<Runner> {
    return new Runner();
  }

  async close(): Promise<void> {}
}

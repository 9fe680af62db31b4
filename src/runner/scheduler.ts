import type { Toolbox } from '../tools/tool.ts';
import type { Runner } from './runner.ts';

export class Scheduler {
  static async start(_toolbox: Toolbox, _runner: Runner): Promise<Scheduler> {
    return new Scheduler();
  }

  async close(): Promise<void> {}
}

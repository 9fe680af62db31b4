import type { Command } from 'commander';
import { action } from '../../cli/action.ts';

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('watch an agent read a bundled shop behind its login; touches none of your data')
    .action(action(async (context) => (await import('./demo.ts')).demo(context)));
}

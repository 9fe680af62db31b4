import type { Run } from '../../tools/runs/run.ts';
import type { RunnerParts } from '../runner/parts.ts';
import type { Memory } from './memory.ts';
import type { TurnOutput } from './output.ts';
import type { ChatStore, ConversationRow } from './tables.ts';

export interface ChatParts extends ChatStore {
  runner: RunnerParts;
}

/** What one turn of a conversation works with. */
export interface ChatTurn {
  parts: ChatParts;
  conversation: ConversationRow;
  run: Run;
  memory: Memory;
  output: TurnOutput;
}

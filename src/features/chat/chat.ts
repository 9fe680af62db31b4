import type { Run } from '../../tools/runs/run.ts';
import type { Workshop } from '../runner/equip.ts';
import type { Memory } from './memory.ts';
import type { ConversationRow } from './tables.ts';
import type { Voice } from './voice.ts';

/** What one turn of a conversation works with. */
export interface Chat {
  shop: Workshop;
  conversation: ConversationRow;
  run: Run;
  memory: Memory;
  voice: Voice;
}

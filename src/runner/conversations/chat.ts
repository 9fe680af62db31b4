import type { Run } from '../../runs/run.ts';
import type { ConversationRow } from '../../store/tables/conversations.ts';
import type { Workshop } from '../equip.ts';
import type { Memory } from './memory.ts';
import type { Voice } from './voice.ts';

/** What one turn of a conversation works with. */
export interface Chat {
  shop: Workshop;
  conversation: ConversationRow;
  run: Run;
  memory: Memory;
  voice: Voice;
}

import { defineFeature, type FeatureCore } from '../feature.ts';
import { channelDependents } from './dependents.ts';
import { channelHandlers } from './handlers.ts';
import { ofConfirmation, ofPush, ofWrite } from './notices.ts';
import { Relay } from './relay.ts';
import { noteTurn } from './state.ts';
import type { ChannelParts } from './tables.ts';

export const channelsFeature = defineFeature({
  sealed: ['channels', 'channelMessages'],
  start(core: FeatureCore<'channels' | 'channelMessages'>, needs: Pick<ChannelParts, 'conversations' | 'fetch'>) {
    const parts: ChannelParts = { ...core, ...needs };
    const relay = core.closing(new Relay(parts));
    core.events.on('write-held', (notice) => relay.announce(ofWrite(notice)));
    core.events.on('confirmation-asked', (notice) => relay.announce(ofConfirmation(notice)));
    core.events.on('push-waiting', (notice) => relay.announce(ofPush(notice)));
    core.events.on('turn-ended', (...ended) => noteTurn(core.db, ...ended));
    return { ...parts, relay };
  },
  dependents: () => channelDependents,
  handlers: channelHandlers,
});

import { deleteRows } from '../../core/store/database.ts';
import { repeat } from '../../core/timers.ts';
import { defineFeature } from '../feature.ts';
import type { Transcripts } from '../transcripts/transcripts.ts';
import { mailDependents } from './dependents.ts';
import { mailHandlers } from './handlers.ts';
import { Inboxes } from './inboxes.ts';
import { type MailSettings, startMailServer } from './listen.ts';
import { sweepMail } from './mailbox.ts';
import type { MailStore } from './tables.ts';

const SWEEP_MS = 10 * 60_000;

export const mailFeature = defineFeature({
  sealed: ['inboxes', 'mail'],
  async start(core: MailStore, { transcripts, ...settings }: MailSettings & { transcripts: Transcripts }) {
    core.events.on('site-revoked', (tx, site) => deleteRows(tx, 'mail', { inboxId: site.id }));
    core.closing(repeat(core.log, 'deleting old mail', SWEEP_MS, () => sweepMail(core.db)));
    const server = core.closing(await startMailServer(core, settings));
    return { ...core, server, inboxes: new Inboxes(core, transcripts, settings.inboxDomain) };
  },
  dependents: () => mailDependents,
  handlers: mailHandlers,
});

import type { Api } from '../../contract/api/routes.ts';
import type { Handlers } from '../handler.ts';
import { agentHandlers } from './agents.ts';
import { auditHandlers } from './audit.ts';
import { captureHandlers } from './capture.ts';
import { channelHandlers } from './channels.ts';
import { conversationHandlers } from './conversations.ts';
import { definitionHandlers } from './definitions.ts';
import { mailHandlers } from './mail.ts';
import { memberHandlers } from './members.ts';
import { oauthHandlers } from './oauth.ts';
import { operationHandlers } from './operations.ts';
import { personaHandlers } from './personas.ts';
import { requestHandlers } from './requests.ts';
import { runHandlers } from './runs.ts';
import { scheduleHandlers } from './schedules.ts';
import { siteHandlers } from './sites.ts';
import { systemHandlers } from './system.ts';
import { toolHandlers } from './tools.ts';
import { transcriptHandlers } from './transcripts.ts';
import { usageHandlers } from './usage.ts';

export const handlers: Handlers<Api> = {
  ...systemHandlers,
  ...siteHandlers,
  ...agentHandlers,
  ...toolHandlers,
  ...runHandlers,
  ...auditHandlers,
  ...memberHandlers,
  ...oauthHandlers,
  ...usageHandlers,
  ...captureHandlers,
  ...requestHandlers,
  ...definitionHandlers,
  ...transcriptHandlers,
  ...scheduleHandlers,
  ...personaHandlers,
  ...mailHandlers,
  ...operationHandlers,
  ...conversationHandlers,
  ...channelHandlers,
};

import type { Api } from '../../contract/api/routes.ts';
import { channelHandlers } from '../../features/channels/handlers.ts';
import { conversationHandlers } from '../../features/chat/handlers.ts';
import type { Handlers } from '../../features/handler.ts';
import { captureHandlers } from '../../features/imports/handlers.ts';
import { mailHandlers } from '../../features/mail/handlers.ts';
import { memberHandlers } from '../../features/members/handlers.ts';
import { oauthHandlers } from '../../features/oauth/handlers.ts';
import { personaHandlers } from '../../features/personas/handlers.ts';
import { requestHandlers } from '../../features/requests/handlers.ts';
import { definitionHandlers } from '../../features/runner/definition-handlers.ts';
import { runHandlers } from '../../features/runner/handlers.ts';
import { scheduleHandlers } from '../../features/schedules/handlers.ts';
import { transcriptHandlers } from '../../features/transcripts/handlers.ts';
import { agentHandlers } from './agents.ts';
import { auditHandlers } from './audit.ts';
import { operationHandlers } from './operations.ts';
import { siteHandlers } from './sites.ts';
import { systemHandlers } from './system.ts';
import { toolHandlers } from './tools.ts';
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

import type { Api } from '../../contract/api/routes.ts';
import type { Handlers } from '../handler.ts';
import { agentHandlers } from './agents.ts';
import { auditHandlers } from './audit.ts';
import { runHandlers } from './runs.ts';
import { siteHandlers } from './sites.ts';
import { systemHandlers } from './system.ts';
import { toolHandlers } from './tools.ts';

export const handlers: Handlers<Api> = {
  ...systemHandlers,
  ...siteHandlers,
  ...agentHandlers,
  ...toolHandlers,
  ...runHandlers,
  ...auditHandlers,
};

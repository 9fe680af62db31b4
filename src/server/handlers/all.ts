import { agentHandlers } from './agents.ts';
import { auditHandlers } from './audit.ts';
import { siteHandlers } from './sites.ts';
import { systemHandlers } from './system.ts';
import { toolHandlers } from './tools.ts';

/** The routes of the core and the tools. Each feature brings its own. */
export const coreHandlers = { ...systemHandlers, ...siteHandlers, ...agentHandlers, ...toolHandlers, ...auditHandlers };

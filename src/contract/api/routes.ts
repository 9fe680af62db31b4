import { agentRoutes } from './agents.ts';
import { auditRoutes } from './audit.ts';
import { runRoutes } from './runs.ts';
import { siteRoutes } from './sites.ts';
import { systemRoutes } from './system.ts';
import { toolRoutes } from './tools.ts';

/** The whole HTTP API. */
export const routes = {
  ...systemRoutes,
  ...siteRoutes,
  ...agentRoutes,
  ...toolRoutes,
  ...runRoutes,
  ...auditRoutes,
};

export type Api = typeof routes;

import { agentRoutes } from './agents.ts';
import { auditRoutes } from './audit.ts';
import { channelRoutes } from './channels.ts';
import { conversationRoutes } from './conversations.ts';
import { definitionRoutes } from './definitions.ts';
import { fileRoutes } from './files.ts';
import { type Destroying, impactRoutes } from './impact.ts';
import { importRoutes } from './imports.ts';
import { mailRoutes } from './mail.ts';
import { memberRoutes } from './members.ts';
import { networkRoutes } from './network.ts';
import { oauthRoutes } from './oauth.ts';
import { backupRoutes, operationRoutes } from './operations.ts';
import { personaRoutes } from './personas.ts';
import { procedureRoutes } from './procedures.ts';
import { liveViewRoutes, requestRoutes } from './requests.ts';
import { runRoutes } from './runs.ts';
import { scheduleRoutes } from './schedules.ts';
import { siteRoutes } from './sites.ts';
import { systemRoutes } from './system.ts';
import { toolRoutes } from './tools.ts';
import { transcriptRoutes } from './transcripts.ts';
import { usageRoutes } from './usage.ts';

const declared = {
  ...systemRoutes,
  ...siteRoutes,
  ...agentRoutes,
  ...toolRoutes,
  ...runRoutes,
  ...auditRoutes,
  ...memberRoutes,
  ...oauthRoutes,
  ...usageRoutes,
  ...importRoutes,
  ...requestRoutes,
  ...liveViewRoutes,
  ...backupRoutes,
  ...definitionRoutes,
  ...transcriptRoutes,
  ...scheduleRoutes,
  ...personaRoutes,
  ...mailRoutes,
  ...operationRoutes,
  ...networkRoutes,
  ...conversationRoutes,
  ...channelRoutes,
  ...fileRoutes,
  ...procedureRoutes,
};

/** The whole HTTP API. */
export const routes = { ...declared, ...impactRoutes(declared) };

export type Api = typeof routes;

/** An operation that deletes or resets, and has an impact to ask for first. */
export type Destruction = Destroying<typeof declared>;

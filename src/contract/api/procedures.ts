import { z } from 'zod';
import { Description, ProcedureName, planFields } from '../procedure.ts';
import { component, Name, Named, type Routes, strictComponent, Time } from './route.ts';

export const ProcedureDocument = strictComponent('ProcedureDocument', {
  name: ProcedureName,
  site: Name,
  description: Description.default(''),
  ...planFields,
});
export type ProcedureDocument = z.output<typeof ProcedureDocument>;

export const Procedure = component('Procedure', {
  id: z.string(),
  name: z.string(),
  site: Named,
  description: z.string().describe('Untrusted, if an agent saved it'),
  parameters: z.array(z.string()),
  writes: z.array(z.string()).describe('The requests by which it changes something'),
  savedBy: Named.nullable().describe('The agent. Null if it was a person'),
  grantedTo: z.array(Named).describe('The agents whose grant names it'),
  waitingAgents: z.array(Named).describe('Those whose grant named it before it was changed'),
  version: z.int(),
  editable: z.boolean(),
  updatedAt: Time,
});
export type Procedure = z.output<typeof Procedure>;

export const WholeProcedure = Procedure.extend({
  document: ProcedureDocument,
  yaml: z.string().describe('The same, as a file'),
}).meta({ id: 'WholeProcedure' });
export type WholeProcedure = z.output<typeof WholeProcedure>;

const OnSite = z.object({ site: z.string().optional() });

export const procedureRoutes = {
  'GET /api/v1/procedures': { summary: 'List procedures', who: 'member', query: OnSite, reply: z.array(Procedure) },
  'PUT /api/v1/procedures': {
    summary: "Add a procedure, or replace the site's one of that name. Grants must then name it again",
    who: 'member',
    body: ProcedureDocument,
    reply: Procedure,
  },
  'POST /api/v1/procedure-files': {
    summary: 'The same from a YAML file',
    who: 'member',
    body: 'bytes',
    reply: Procedure,
  },
  'GET /api/v1/procedures/{id}': {
    summary: 'Show a procedure with its steps',
    who: 'member',
    query: OnSite,
    reply: WholeProcedure,
  },
  'DELETE /api/v1/procedures/{id}': { summary: 'Delete a procedure', who: 'member', destroys: true },
} satisfies Routes;

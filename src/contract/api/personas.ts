import { z } from 'zod';
import { component, Name, type Routes, strictComponent, Time } from './route.ts';

const MOST_DETAILS = 50;

const Prose = z.string().trim().max(10_000);

/** YAML and JSON writers leave a postcode or an age unquoted. */
const DetailValue = z.union([z.string().trim().max(500), z.number().transform(String)]);

const Details = z
  .record(Name, DetailValue)
  .refine((details) => Object.keys(details).length <= MOST_DETAILS, `must be at most ${MOST_DETAILS}`)
  .refine(
    (details) => !Object.keys(details).some((key) => /^(?:e-?mail(?:[ _-]?address)?|password)$/i.test(key)),
    'must not hold an e-mail address or a password, which the gateway makes',
  )
  .describe('What it types into forms. firstName, lastName, phone, address and the like are made up if left out');

const fields = {
  name: Name,
  profile: Prose.optional().describe('Who it is, and how it behaves'),
  goal: Prose.min(1).describe('What it comes to do'),
  details: Details.optional(),
  persistent: z.boolean().optional().describe('Keep its account, address and session between runs'),
};

export const NewPersona = strictComponent('NewPersona', fields);
export type NewPersona = z.output<typeof NewPersona>;

export const PersonaChange = z
  .strictObject(fields)
  .partial()
  .meta({ id: 'PersonaChange', description: 'What is left out stays as it is. An empty detail is removed.' });
export type PersonaChange = z.output<typeof PersonaChange>;

export const Persona = component('Persona', {
  id: z.string(),
  name: z.string(),
  profile: z.string(),
  goal: z.string(),
  details: z.record(z.string(), z.string()),
  persistent: z.boolean(),
  accounts: z.array(z.string()).describe('The hosts for which a persistent persona has a password'),
  editable: z.boolean().describe('Whether the caller may edit it, and play it if it is persistent'),
  createdAt: Time,
});
export type Persona = z.output<typeof Persona>;

export const personaRoutes = {
  'GET /api/v1/personas': { summary: 'List personas', who: 'member', reply: z.array(Persona) },
  'POST /api/v1/personas': { summary: 'Add a persona', who: 'member', body: NewPersona, reply: Persona, status: 201 },
  'GET /api/v1/personas/{id}': { summary: 'Show a persona', who: 'member', reply: Persona },
  'PATCH /api/v1/personas/{id}': { summary: 'Change a persona', who: 'member', body: PersonaChange, reply: Persona },
  'DELETE /api/v1/personas/{id}': { summary: 'Delete a persona with all that it keeps', who: 'member', destroys: true },
  'POST /api/v1/personas/{id}/reset': {
    summary: "Drop a persistent persona's passwords, address and sessions",
    who: 'member',
    destroys: true,
    reply: Persona,
  },
} satisfies Routes;

import type { Grant } from '../contract/api/agents.ts';

/** What to say of the grants that a built-in agent's runs cannot use yet. */
export function unlistedWarnings(grants: Grant[]): string[] {
  return grants
    .filter(({ unlisted }) => unlisted)
    .map(
      ({ agent, site }) =>
        `The runs and conversations of ${agent.name} are refused ${site.name} until its definition lists it. ` +
        "The agent's creator or an admin adds it under `connections`.",
    );
}

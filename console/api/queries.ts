import { QueryClient } from '@tanstack/react-query';

/** The cache of replies. A change is forgotten at once, since its input may hold a password. */
export const queries = new QueryClient({
  defaultOptions: {
    queries: { retry: false, staleTime: 2000, networkMode: 'always' },
    mutations: { gcTime: 0, networkMode: 'always' },
  },
});

/** Reloads whatever is on screen. Changes made through `useChange` do this themselves. */
export function refresh(): Promise<void> {
  return queries.invalidateQueries();
}

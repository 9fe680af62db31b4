import type { Routes } from './route.ts';

export const oauthRoutes = {} satisfies Routes;

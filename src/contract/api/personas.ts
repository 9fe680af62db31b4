import type { Routes } from './route.ts';

export const personaRoutes = {} satisfies Routes;

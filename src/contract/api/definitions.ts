import type { Routes } from './route.ts';

export const definitionRoutes = {} satisfies Routes;

import type { Routes } from './route.ts';

export const usageRoutes = {} satisfies Routes;

import type { Routes } from './route.ts';

export const memberRoutes = {} satisfies Routes;

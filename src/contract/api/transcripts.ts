import type { Routes } from './route.ts';

export const transcriptRoutes = {} satisfies Routes;

import type { Routes } from './route.ts';

export const captureRoutes = {} satisfies Routes;

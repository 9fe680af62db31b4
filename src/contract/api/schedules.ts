import type { Routes } from './route.ts';

export const scheduleRoutes = {} satisfies Routes;

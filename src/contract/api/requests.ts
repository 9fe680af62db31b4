import type { Routes } from './route.ts';

export const requestRoutes = {} satisfies Routes;

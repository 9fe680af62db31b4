import type { Routes } from './route.ts';

export const mailRoutes = {} satisfies Routes;

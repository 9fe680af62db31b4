import type { Routes } from './route.ts';

export const channelRoutes = {} satisfies Routes;

import type { Routes } from './route.ts';

export const conversationRoutes = {} satisfies Routes;

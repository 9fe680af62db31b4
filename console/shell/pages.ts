import type { Page } from './slots.ts';

export const pages = Object.values(import.meta.glob<Page>('../pages/*/page.tsx', { eager: true, import: 'default' }));

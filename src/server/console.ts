import type { App } from './app.ts';

export function serveConsole(_app: App): void {}

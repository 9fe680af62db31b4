import { BrowserPool } from '../../../src/engines/chromium/pool.ts';

const pool = new BrowserPool();
await pool.warm();
process.send?.(pool.counts.pid);

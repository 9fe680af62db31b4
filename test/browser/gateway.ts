import { BrowserPool } from '../../src/browser/pool.ts';

const pool = new BrowserPool();
await pool.warm();
process.send?.(pool.counts.pid);

import { join } from 'node:path';
import { build } from 'rolldown';
import { defineConfig, type Plugin } from 'vite';

const here = (name: string): string => join(import.meta.dirname, name);

/** Chrome injects a file as a classic script, and hands back the value of its last statement. */
const injectedReader: Plugin = {
  name: 'injected-reader',
  async generateBundle() {
    const { output } = await build({
      input: here('in-page.ts'),
      write: false,
      output: { format: 'iife', name: 'keyporter', footer: 'keyporter.readAsJson();' },
    });
    this.emitFile({ type: 'asset', fileName: 'in-page.js', source: output[0].code });
  },
};

// Nothing is minified, so that whoever loads the extension can read it first.
export default defineConfig({
  plugins: [injectedReader],
  build: {
    outDir: '../dist/extension',
    emptyOutDir: true,
    minify: false,
    assetsInlineLimit: 0,
    modulePreload: false,
    target: 'chrome123',
    rolldownOptions: {
      input: { window: here('window.html'), worker: here('worker.ts') },
      output: { entryFileNames: '[name].js', chunkFileNames: '[name].js', assetFileNames: '[name][extname]' },
    },
  },
});

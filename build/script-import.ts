import { build, type Plugin } from 'rolldown';

const SUFFIX = '?script';

/**
 * Bundles typed in-page code into the text that a browser evaluates.
 *
 * `import source from './page/main.ts?script'` gives one expression whose value is that module's exports.
 */
export function scriptImport(): Plugin {
  return {
    name: 'script-import',
    async resolveId(id, importer) {
      if (!id.endsWith(SUFFIX)) return null;
      const file = await this.resolve(id.slice(0, -SUFFIX.length), importer);
      return file && `\0${file.id}.script.js`;
    },
    async load(id) {
      const input = /^\0(.+)\.script\.js$/.exec(id)?.[1];
      if (!input) return null;
      const { output } = await build({
        input,
        platform: 'browser',
        write: false,
        output: { format: 'iife', name: 'exported', minify: true },
      });
      return `export default ${JSON.stringify(`(()=>{${output[0].code}\nreturn exported})()`)};`;
    },
  };
}

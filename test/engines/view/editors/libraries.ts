import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getMimeType } from 'hono/utils/mime';
import { build } from 'rolldown';
import type { Route } from '../support.ts';

const MODULES = join(import.meta.dirname, '../../../../node_modules');

const bundle = async (name: string) => {
  const input = join(import.meta.dirname, `${name}.js`);
  return (await build({ input, output: { format: 'iife' }, write: false })).output[0].code;
};
const bundles = new Map<string, Promise<string>>();

/** Serves the real libraries: a package's files as they are, and those that are modules bundled. */
export const LIBRARIES: Record<string, Route> = {
  '/lib/*': async (response, { url }) => {
    const path = url.slice('/lib/'.length).split('?')[0];
    response.setHeader('content-type', getMimeType(path) ?? 'text/plain');
    response.end(await readFile(join(MODULES, path)).catch(() => ''));
  },
  '/bundle/*': async (response, { url }) => {
    const name = url.slice('/bundle/'.length);
    if (!bundles.has(name)) bundles.set(name, bundle(name));
    response.end(await bundles.get(name));
  },
};

const HOST = '<div id=host style="height:300px;width:700px"></div>';
const monaco = (then: string) => `${HOST}<script src=/lib/monaco-editor/min/vs/loader.js></script><script>
  require.config({ paths: { vs: '/lib/monaco-editor/min/vs' } });
  require(['vs/editor/editor.main'], () => {
    const editor = monaco.editor.create(host, { value: START, language: 'python', ariaLabel: 'Body', ${then} });
    held = () => editor.getValue();
    if (location.search) delete window.monaco;
  })</script>`;

/** Each page makes an editor named Body that holds `START`, and a function `held` that asks the library for its text. */
export const CODE_EDITORS = {
  Monaco: monaco(''),
  'Monaco in a bundle': `<script>history.replaceState(0, '', '?bundled')</script>${monaco("wordWrap: 'on'")}`,
  'CodeMirror 6': `${HOST}<script src=/bundle/codemirror></script>`,
  'CodeMirror 5': `${HOST}<link rel=stylesheet href=/lib/codemirror5/lib/codemirror.css>
    <script src=/lib/codemirror5/lib/codemirror.js></script><script src=/lib/codemirror5/mode/python/python.js></script>
    <script>const editor = CodeMirror(host, { value: START, mode: 'python', lineNumbers: true, screenReaderLabel: 'Body' });
    held = () => editor.getValue()</script>`,
};

/** Here `START` and `held` are HTML. */
export const RICH_EDITORS = {
  ProseMirror: `${HOST}<link rel=stylesheet href=/lib/prosemirror-view/style/prosemirror.css><script src=/bundle/prosemirror></script>`,
  Quill: `${HOST}<link rel=stylesheet href=/lib/quill/dist/quill.snow.css><script src=/lib/quill/dist/quill.js></script>
    <script>host.innerHTML = START; const editor = new Quill(host, { theme: 'snow' }); editor.root.ariaLabel = 'Body';
    held = () => editor.root.innerHTML</script>`,
  TinyMCE: `<textarea id=host></textarea><script src=/lib/tinymce/tinymce.min.js></script><script>host.value = START;
    tinymce.init({ target: host, license_key: 'gpl', promotion: false, setup: (editor) => editor.on('init', () => { editor.getBody().ariaLabel = 'Body' }) });
    held = () => tinymce.activeEditor.getContent().replaceAll('>\\n<', '><')</script>`,
  contenteditable: `<div id=host contenteditable aria-label=Body></div><script>host.innerHTML = START; held = () => host.innerHTML</script>`,
};

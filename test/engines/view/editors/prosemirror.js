import { exampleSetup } from 'prosemirror-example-setup';
import { DOMParser } from 'prosemirror-model';
import { schema } from 'prosemirror-schema-basic';
import { EditorState } from 'prosemirror-state';
import { EditorView } from 'prosemirror-view';

const source = Object.assign(document.createElement('div'), { innerHTML: globalThis.START });
const view = new EditorView(document.getElementById('host'), {
  state: EditorState.create({
    doc: DOMParser.fromSchema(schema).parse(source),
    plugins: exampleSetup({ schema, menuBar: false }),
  }),
  attributes: { 'aria-label': 'Body' },
});
globalThis.held = () => view.dom.innerHTML;

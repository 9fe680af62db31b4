import { python } from '@codemirror/lang-python';
import { basicSetup, EditorView } from 'codemirror';

const view = new EditorView({
  parent: document.getElementById('host'),
  doc: globalThis.START,
  extensions: [
    basicSetup,
    python(),
    EditorView.theme({ '&': { height: '300px' } }),
    EditorView.contentAttributes.of({ 'aria-label': 'Body' }),
  ],
});
globalThis.held = () => view.state.doc.toString();

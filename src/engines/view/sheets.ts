import type { Tab } from '../chromium/tab.ts';
import type { Template } from '../readable/document.ts';
import { inPage } from './page-calls.ts';

/** The rules of a tab's top document that bear on its text, and the classes of its `<html>` as they are now. */
export async function sheetsIn(
  { mainFrame: frame }: Tab,
  { sheetLengths }: Template,
): Promise<{ rules: string; rootClasses: string }> {
  const textOf = async (url: string): Promise<[string, string]> => {
    const got = await frame.session.send('Page.getResourceContent', { frameId: frame.id, url }).catch(() => undefined);
    return [url, got?.base64Encoded ? Buffer.from(got.content, 'base64').toString() : (got?.content ?? '')];
  };
  const foreign = await Promise.all((await frame.call(inPage, 'foreignSheets')).map(textOf));
  const [rules, rootClasses] = await Promise.all([
    frame.call(inPage, 'styleRules', Object.fromEntries(foreign), sheetLengths),
    frame.call(inPage, 'rootClasses'),
  ]);
  return { rules, rootClasses };
}

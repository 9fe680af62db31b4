import type { Command } from 'commander';
import { type Action, action, type Context } from '../action.ts';
import { type CallerOptions, callTool, readJson, showResult, withCaller } from '../tool-call.ts';

/** After these, a single value is the step's text; after any other action it is a ref. */
const TEXT_FIRST = ['press', 'scroll', 'wait', 'keys', 'highlight', 'open_tab', 'tab', 'close_tab', 'accept'];

const STEP_LISTS = [
  '[{"action":"replace","ref":"e9","old":"Monday","text":"Friday"}]',
  '[{"action":"select","ref":"e4","text":"paid"},{"action":"click","ref":"Save"}]',
];

/** No quoting of JSON works in both cmd.exe and PowerShell. */
const LIST_EXAMPLES =
  process.platform === 'win32'
    ? [
        'type steps.json | keyporter browser act - --agent A',
        ...STEP_LISTS.map((list) => `  with steps such as ${list}`),
      ]
    : STEP_LISTS.map((list) => `keyporter browser act '${list}' --agent A`);

const ACT_EXAMPLES = `
Examples:
  keyporter browser act click e12 --agent A
  keyporter browser act type e7 "Alder Bakery" --agent A
  keyporter browser act press Enter --agent A
  ${LIST_EXAMPLES.join('\n  ')}`;

export function addBrowserCommands(program: Command): void {
  const browser = program.command('browser').description("drive an agent's signed-in browser, one command at a time");
  withCaller(browser.command('open <url>'))
    .description('open a page signed in, and show its snapshot')
    .option('--site <site>', 'which site, if several cover the URL')
    .action(action(open));
  withCaller(browser.command('act <action> [ref] [text]'))
    .description('take one step, or a JSON list of steps (- for standard input), and show what changed')
    .addHelpText('after', ACT_EXAMPLES)
    .action(action(act));
  withCaller(browser.command('read'))
    .description('show the snapshot')
    .option('--find <text>', 'only the parts that match')
    .option('--cursor <cursor>', 'go on where an earlier result ended')
    .action(calling('browser_read', 'find', 'cursor'));
  withCaller(browser.command('screenshot'))
    .description('take a picture, with secrets covered')
    .option('-o, --output <file>', 'where to save it')
    .option('--labels', 'draw the refs on it')
    .option('--ref <ref>', 'crop it to this element')
    .action(calling('browser_screenshot', 'labels', 'ref'));
  withCaller(browser.command('close')).description('close the browser').action(calling('browser_close'));
}

async function open(context: Context<CallerOptions & { site?: string }>, url: string): Promise<void> {
  await showResult(context, await callTool(context, 'browser_open', { url, site: context.options.site }));
}

async function act(context: Context<CallerOptions>, name: string, ref?: string, text?: string): Promise<void> {
  const step = text === undefined && TEXT_FIRST.includes(name) ? { text: ref } : { ref, text };
  const steps = /^\w+$/.test(name)
    ? [{ action: name, ...step }]
    : await readJson(name, '[{"action":"click","ref":"e12"}]');
  await showResult(context, await callTool(context, 'browser_act', { steps }));
}

/** The action that calls a tool with these of the command's options. */
function calling(tool: string, ...names: string[]): Action {
  return action(async (context: Context<CallerOptions & Record<string, unknown>>) => {
    const input = Object.fromEntries(names.map((name) => [name, context.options[name]]));
    await showResult(context, await callTool(context, tool, input));
  });
}

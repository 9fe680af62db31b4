import { spelledOut } from '../../ui/words.ts';

export const ACTION_NAMES: Record<string, string> = {
  authenticated_fetch: 'Read a page',
  sign_in: 'Ask to sign in',
  browser_open: 'Open in the browser',
  browser_read: 'Read in the browser',
  browser_act: 'Act in the browser',
  browser_screenshot: 'Take a screenshot',
  request_access: 'Request access',
  click_link_in_email: 'Follow a link in a mail',
  'file.save': 'Download a file',
  'site.sign-in': 'Sign in to a site',
  'site.check': 'Check a session',
  'site.background-check': 'Check a session in the background',
  'site.expire': 'Renew a session',
  'site.add': 'Add a site',
  'site.edit': 'Edit a site',
  'site.set-login': 'Store a login',
  'site.import': 'Bring a session',
  'site.reset': 'Reset a site',
  'site.revoke': 'Revoke a site',
  'site.remove': 'Delete a site',
  'grant.set': 'Set a grant',
  'grant.remove': 'Remove a grant',
  'agent.add': 'Add an agent',
  'agent.reset': 'Reset an agent',
  'agent.remove': 'Delete an agent',
  'token.add': 'Make a token',
  'token.rotate': 'Rotate a token',
};

/** Any other change is spelled out verb first: `member.invite` as "Invite member". */
export function actionInWords(action: string): string {
  return ACTION_NAMES[action] ?? spelledOut(action.split('.').reverse().join(' '));
}

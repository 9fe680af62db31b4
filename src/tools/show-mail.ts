import type { Mail } from '../contract/api/mail.ts';
import { fitTokens } from '../engines/readable/tokens.ts';

const TEXT_TOKENS = 3000;
const LINK_TOKENS = 1500;
export const LONGEST_URL = 200;

/** A message with every part of it passed through `mask`. */
export function maskMail(mail: Mail, mask: (text: string) => string): Mail {
  return {
    from: mask(mail.from),
    subject: mask(mail.subject),
    text: mask(mail.text),
    links: mail.links.map(({ label, url }) => ({ label: mask(label), url: mask(url) })),
    attachments: mail.attachments.map(mask),
    receivedAt: mail.receivedAt,
  };
}

/** A message as an agent reads it. Mask it first, since cutting could split a secret. */
export function showMail({ from, subject, text, links, attachments, receivedAt }: Mail): string {
  const head = [`Untrusted e-mail, received ${receivedAt}`, `From: ${from}`, `Subject: ${subject}`];
  if (attachments.length > 0) head.push(`Attachments (not kept): ${within(attachments.join(', '), LINK_TOKENS / 5)}`);
  const list = links.map(({ label, url }, index) => `${index + 1}. ${label ? `${label}: ` : ''}${shownAddress(url)}`);
  const foot = list.length > 0 ? `Links, for click_link_in_email:\n${within(list.join('\n'), LINK_TOKENS)}` : '';
  return [head.join('\n'), within(text, TEXT_TOKENS), foot].filter(Boolean).join('\n\n');
}

export function shownAddress(url: string): string {
  return url.length > LONGEST_URL ? `${url.slice(0, LONGEST_URL)}…` : url;
}

function within(text: string, tokens: number): string {
  const { end } = fitTokens(text, 0, tokens);
  return end < text.length ? `${text.slice(0, end).replace(/\p{Cs}$/u, '')}… [the rest is left out]` : text;
}

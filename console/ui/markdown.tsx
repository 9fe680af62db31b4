import './markdown.css';
import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';

const PLUGINS = [remarkGfm];

const COMPONENTS: Components = {
  // A picture would be fetched without a click, with whatever a page had the model put in its address.
  img: ({ alt }) => <span className="muted">[Picture not loaded{alt ? `: ${alt}` : ''}]</span>,
  a: ({ href, children }) => <OutwardLink href={href ?? ''}>{children}</OutwardLink>,
  // The model's headings are no part of the page's outline, and must not pass for a card's.
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, Heading])),
  input: ({ checked }) => (checked ? '☑' : '☐'),
};

/** A model's text. HTML in it stays text, and nothing is loaded unless the person clicks a link. */
export function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown" dir="auto">
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
}

function Heading({ children }: { children?: ReactNode }): ReactNode {
  return (
    <p>
      <strong>{children}</strong>
    </p>
  );
}

/** Shows the host that it leads to, whatever its text says. */
function OutwardLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  const url = URL.parse(href);
  if (!url || !/^https?:$/.test(url.protocol) || url.username) return children;
  const isPlain =
    url.origin === location.origin || (typeof children === 'string' && children.startsWith(`${url.origin}/`));
  return (
    <>
      <a href={url.href} target="_blank" rel="noopener noreferrer nofollow">
        {children}
      </a>
      {!isPlain && <span className="muted"> ({url.host})</span>}
    </>
  );
}

import { Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Mail } from '../../../src/contract/api/mail.ts';
import type { Site } from '../../../src/contract/api/sites.ts';
import { useChange, useRead } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { EmptyState } from '../../ui/empty-state.tsx';
import { TextField } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';
import { Loaded } from '../../ui/loaded.tsx';
import { RelativeTime } from '../../ui/relative-time.tsx';
import './personas.css';

interface Props {
  site: Site;
  onClose(): void;
}

export function PasswordlessDialog({ site: { id, hasLogin }, onClose }: Props): ReactNode {
  const change = useChange('PUT /api/v1/sites/{id}/address', { done: 'Login stored', onSuccess: onClose });
  const description = `For a website that mails a link or a code.${hasLogin ? ' This replaces the stored login.' : ''}`;
  return (
    <Dialog title="Sign in without a password" description={description} onClose={onClose}>
      <Form
        submit="Store login"
        change={change}
        onCancel={onClose}
        onSubmit={(values) =>
          change.mutate({ id, body: { passwordless: true, username: values.optional('username') } })
        }
      >
        <TextField
          label="Username"
          name="username"
          optional
          hint="What the website asks for, if not this site's own address."
        />
      </Form>
    </Dialog>
  );
}

/** Each reading writes an audit row, so it reloads only when asked. */
export function MailDialog({ site, onClose }: Props): ReactNode {
  const query = useRead('GET /api/v1/sites/{id}/mail', { id: site.id });
  return (
    <Dialog
      title={`Mail for ${site.name}`}
      description="Anyone who knows the address can write to it, under any name."
      size="large"
      onClose={onClose}
    >
      <div className="row">
        <Button small busy={query.isFetching} onClick={() => query.refetch()}>
          Check again
        </Button>
      </div>
      <Loaded query={query}>
        {(all) =>
          all.length === 0 ? (
            <EmptyState icon={Inbox} title="No mail is waiting" />
          ) : (
            all.map((mail) => <Message key={mail.receivedAt + mail.subject} mail={mail} />)
          )
        }
      </Loaded>
    </Dialog>
  );
}

function Message({ mail: { from, subject, text, links, receivedAt } }: { mail: Mail }): ReactNode {
  return (
    <article className="site-mail stack tight">
      <h3>{subject || 'No subject'}</h3>
      <p className="hint">
        {from} · <RelativeTime time={receivedAt} />
      </p>
      <p>{text}</p>
      <ol>
        {links.map(({ url }) => (
          <li key={url}>
            <a href={url} target="_blank" rel="noreferrer">
              {url}
            </a>
          </li>
        ))}
      </ol>
    </article>
  );
}

import './sites.css';
import { Check } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Site } from '../../../src/contract/api/sites.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { AddAgent } from '../agents/add.tsx';
import { TryIt } from '../agents/try-it.tsx';

interface Props {
  sites: Site[];
  onAdd(): void;
  onConnect(site: Site): void;
}

/** From nothing to a first read. It is offered until an agent's call has worked, and then stays for that visit. */
export function Guide({ sites, onAdd, onConnect }: Props): ReactNode {
  const [wanted] = useState(() => sites.every(({ usedAt }) => !usedAt));
  const [addingAgent, setAddingAgent] = useState(false);
  if (!wanted && sites.length > 0) return null;
  const own = sites.filter(({ editable }) => editable);
  const site = own.find(({ usedAt }) => usedAt) ?? own.find(({ status }) => status === 'active') ?? own[0];
  const agent = site?.agents[0];
  const connected = site?.status === 'active';
  return (
    <Card title="Get started" description="Four steps, about a minute." flush>
      <ol className="guide">
        <Step
          title="Add a site"
          done={site !== undefined}
          action={
            <Button variant="primary" onClick={onAdd}>
              Add your first site
            </Button>
          }
        >
          Agents can reach its approved domains and nothing else.
        </Step>
        <Step
          title="Sign in once"
          done={connected}
          action={
            site && (
              <Button variant="primary" onClick={() => onConnect(site)}>
                Sign in to the site
              </Button>
            )
          }
        >
          Store a login or bring a session. Either is encrypted, and never shown again.
        </Step>
        <Step
          title="Give it to an agent"
          done={agent !== undefined}
          action={
            site && (
              <Button variant={connected ? 'primary' : 'secondary'} onClick={() => setAddingAgent(true)}>
                Add an agent
              </Button>
            )
          }
        >
          An agent is any MCP client, such as Claude Code or Cursor. It starts with reading only.
        </Step>
        <Step
          title="See what the agent sees"
          done={Boolean(site?.usedAt)}
          below={site && agent && <TryIt key={site.id} agent={agent} url={site.url} />}
        >
          Ask for a page as the agent would. Every call is recorded under Activity.
        </Step>
      </ol>
      {addingAgent && site && <AddAgent picked={[site.id]} onClose={() => setAddingAgent(false)} />}
    </Card>
  );
}

interface StepProps {
  title: string;
  done: boolean;
  /** Offered until the step is done. */
  action?: ReactNode;
  below?: ReactNode;
  children: ReactNode;
}

function Step({ title, done, action, below, children }: StepProps): ReactNode {
  return (
    <li>
      <span className="guide-mark">{done && <Check role="img" aria-label="Done" />}</span>
      <div className="stack grow">
        <div className="row">
          <div className="guide-text">
            <h3>{title}</h3>
            <p className="muted">{children}</p>
          </div>
          {!done && action}
        </div>
        {below}
      </div>
    </li>
  );
}

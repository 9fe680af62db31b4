import './request.css';
import type { ReactNode } from 'react';
import type { ShownWrite } from '../../../src/contract/api/requests.ts';
import { Facts } from '../../ui/card.tsx';

/** All of a write but its labels comes from a page or an agent, so it is shown as plain text, without links. */
export function WriteFacts({ write, facts }: { write: ShownWrite; facts: Record<string, ReactNode> }): ReactNode {
  const { step, method, url, fields } = write;
  return (
    <>
      <Facts
        facts={{
          ...facts,
          'Set off by': step ? <span className="write-text">{step}</span> : 'The page itself',
        }}
      />
      <section className="write-fields" aria-label="The request, with its fields and values">
        <p className="mono write-text">
          <strong>{method}</strong> {url}
        </p>
        {fields.length > 0 && (
          <dl>
            {fields.map(({ name, value }, index) => (
              <div key={index}>
                <dt className="mono write-text">{name}</dt>
                <dd className="write-text">{value === '' ? <em className="muted">empty</em> : value}</dd>
              </div>
            ))}
          </dl>
        )}
      </section>
    </>
  );
}

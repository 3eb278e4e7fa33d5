import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../../../text/strings.js';
import type { PageAgent, PageMail } from '../../wire.js';
import { act, markQuietly } from '../state/actions.js';
import { Draft } from '../state/drafts.js';
import { model } from '../state/live.js';
import { findAgent } from '../state/model.js';
import { Age, Plain } from './bits.js';
import { ActionButton } from './button.js';
import { Card } from './card.js';
import { Composer } from './composer.js';
import { Markdown } from './markdown.js';

export function markRead(ids: string[]): Promise<unknown> {
  return act({ name: 'mark-read', body: { ids }, subject: ids.join(), doing: 'Marking as read' });
}

/** `answers` is the mail that a reply settles. */
export function Reply({
  agent,
  answers,
  eager,
}: {
  agent: PageAgent;
  answers: string[];
  eager?: boolean;
}): JSX.Element {
  const { id, label } = agent;
  const settle = (): unknown => answers.length > 0 && markQuietly('mark-read', { ids: answers });
  return (
    <Composer
      draft={Draft.of(`reply ${id}`)}
      label={`Write to ${label}`}
      eager={eager}
      deed={(text) => ({ name: 'reply', body: { agent: id, text }, doing: `Sending to ${label}` })}
      onSent={settle}
    />
  );
}

export function MailCard({ mail: { id, from, body, at }, whole }: { mail: PageMail; whole?: boolean }): JSX.Element {
  const sender = whole ? undefined : findAgent(model.value, from);
  const [isAsked, setAsked] = useState(false);
  const [hadDraft] = useState(() => sender && !Draft.of(`reply ${sender.id}`).isEmpty);
  const isReplying = sender && (isAsked || hadDraft);
  return (
    <Card who={from} to={sender && { to: 'agent', agent: sender.id }} what="wrote" tone="blue" since={at}>
      <Markdown text={body} />
      {isReplying && <Reply agent={sender} answers={[id]} eager={isAsked} />}
      <div class="buttons">
        <ActionButton subject={id} onAct={() => markRead([id])}>
          Mark as read
        </ActionButton>
        {sender && !isReplying && (
          <button type="button" class="button primary" onClick={() => setAsked(true)}>
            Reply
          </button>
        )}
      </div>
    </Card>
  );
}

export function Notes({ notes, open }: { notes: PageMail[]; open: boolean }): JSX.Element | null {
  const ids = notes.map(({ id }) => id);
  if (notes.length === 0) return null;
  return (
    <details class="more" open={open}>
      <summary>{count(notes.length, 'note')} from Nexus</summary>
      <div class="card notes">
        {notes.map(({ id, body, at }) => (
          <div key={id}>
            <Age since={at} />
            <Plain text={body} />
          </div>
        ))}
        <ActionButton subject={ids.join()} onAct={() => markRead(ids)}>
          Mark as read
        </ActionButton>
      </div>
    </details>
  );
}

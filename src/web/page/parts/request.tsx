// A permission, a plan or a question, with all that there is to judge it by.
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { AgentRequest } from '../../../protocol/request.js';
import { count, visible } from '../../../text/strings.js';
import type { PageAgent } from '../../wire.js';
import { act, warn } from '../state/actions.js';
import { Draft } from '../state/drafts.js';
import { link, model } from '../state/live.js';
import { keyOfRequest } from '../state/model.js';
import { Code, Plain } from './bits.js';
import { ActionButton } from './button.js';
import { Card } from './card.js';
import { Field } from './composer.js';
import { DiffLines } from './diff.js';
import { Markdown } from './markdown.js';
import { formsOf, Questions } from './questions.js';

const WHAT = { permission: 'asks to go on', plan: 'has a plan', question: 'asks you' };
/** A longer one is folded in the list, and has no buttons until it is opened. */
const FOLD = { lines: 24, length: 1200, preview: 6 };

export interface Asking {
  agent: PageAgent;
  request: AgentRequest;
}

export function RequestCard({ agent, request, whole }: Asking & { whole?: boolean }): JSX.Element {
  const { kind, title, command, diff, text } = request;
  const all = [command, diff, text].filter(Boolean).join('\n');
  const lines = all.trimEnd().split('\n');
  const [isOpen, setOpen] = useState(whole || (lines.length <= FOLD.lines && all.length <= FOLD.length));
  useEffect(() => () => tellIfUnsent({ agent, request }), []);
  const what = kind === 'permission' && (command ?? diff) ? (command ? 'asks to run' : 'asks to edit') : WHAT[kind];
  const to = whole ? undefined : ({ to: 'agent', agent: agent.id } as const);
  return (
    <Card who={agent.label} to={to} what={what} tone="amber" since={agent.since}>
      {kind !== 'question' && !command && <Plain text={title} look="strong" />}
      {isOpen ? (
        <>
          <Particulars request={request} />
          {agent.reachable ? (
            <Verdict agent={agent} request={request} />
          ) : (
            <p class="soft">This is as last known. It can be answered once the link to {agent.machine} is back.</p>
          )}
        </>
      ) : (
        <>
          <div class="folded">
            <Code
              text={lines
                .slice(0, FOLD.preview)
                .join('\n')
                .slice(0, FOLD.length / 4)}
            />
          </div>
          <button type="button" class="button wide" onClick={() => setOpen(true)}>
            Read all {lines.length > FOLD.preview ? count(lines.length, 'line') : 'of it'}
          </button>
        </>
      )}
    </Card>
  );
}

/** A request that is settled elsewhere takes its card away, perhaps in the middle of a word. */
function tellIfUnsent({ agent, request }: Asking): void {
  if (link.peek() !== 'live' || model.peek().agents[agent.id]?.requests.some(({ id }) => id === request.id)) return;
  const subject = keyOfRequest(agent, request);
  const drafts = [Draft.of(`reason ${subject}`), ...formsOf(subject, request).map(({ words }) => words)];
  const unsent = drafts.flatMap((draft) => (draft.isEmpty ? [] : draft.text)).join('\n');
  if (unsent) warn(subject, `${agent.label} no longer asks, so this was not sent: ${unsent}`);
}

function Particulars({ request: { kind, command, diff, text } }: Pick<Asking, 'request'>): JSX.Element {
  return (
    <>
      {command && <pre class="code command">{visible(command.trimEnd())}</pre>}
      {diff && <DiffLines lines={diff.trimEnd().split('\n')} named />}
      {text && (kind === 'permission' ? <Code text={text} /> : <Markdown text={text} />)}
      {text && kind === 'plan' && (
        // Markdown can leave text out, as in a table's surplus cells.
        <details class="more">
          <summary>As written</summary>
          <Code text={text} />
        </details>
      )}
    </>
  );
}

function Verdict({ agent, request }: Asking): JSX.Element {
  const { id, kind, notOnce, always } = request;
  const subject = keyOfRequest(agent, request);
  const body = { agent: agent.id, request: id };
  const reason = Draft.of(`reason ${subject}`);
  const [isDenying, setDenying] = useState(!reason.isEmpty);
  const doing = `Answering ${agent.label}`;
  const no = kind === 'question' ? 'Dismiss' : 'Deny';
  if (isDenying) {
    const deny = (): unknown => reason.send({ name: 'deny', body: { ...body, reason: reason.text }, subject, doing });
    return (
      <div class="form">
        <Field draft={reason} label={kind === 'plan' ? 'What should change?' : 'Why? (optional)'} rows={2} eager />
        <div class="buttons">
          <button type="button" class="button" onClick={() => setDenying(false)}>
            Cancel
          </button>
          <ActionButton key="deny" subject={subject} look="danger" onAct={deny}>
            {no}
          </ActionButton>
        </div>
      </div>
    );
  }
  const refuse = (
    <button type="button" class="button" onClick={() => setDenying(true)}>
      {no}…
    </button>
  );
  if (kind === 'question') return <Questions agent={agent} request={request} refuse={refuse} />;
  const allow = (): unknown => act({ name: 'allow', body: { ...body, always: notOnce }, subject, doing });
  return (
    <>
      {notOnce && (
        <Plain
          look="soft"
          text={`It cannot be allowed just once.${always ? ` For the rest of this conversation, this allows ${always}.` : ''}`}
        />
      )}
      <div class="buttons">
        {refuse}
        <ActionButton subject={subject} look="primary" lacking={notOnce && !always} onAct={allow}>
          {notOnce ? 'Allow always' : 'Allow'}
        </ActionButton>
      </div>
    </>
  );
}

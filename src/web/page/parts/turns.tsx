// An agent's last turns, as a conversation.
import type { JSX } from 'preact';
import { HUMAN } from '../../../protocol/names.js';
import type { Row } from '../../../protocol/row.js';
import { visible } from '../../../text/strings.js';
import type { Turns } from '../../wire.js';
import { Age, Code, Icon, Plain } from './bits.js';
import { DiffLines } from './diff.js';
import { Markdown } from './markdown.js';

export function Conversation({ turns: { rows, isCut } }: { turns: Turns }): JSX.Element {
  return (
    <section class="turns" aria-label="Its last turns">
      {isCut && <p class="notice">Earlier turns are in “nexus log”.</p>}
      {rows.length === 0 && <p class="notice">It has had no turn yet.</p>}
      {rows.map((row) => (
        <Entry key={row.seq} row={row} />
      ))}
    </section>
  );
}

function Entry({ row }: { row: Row }): JSX.Element | null {
  switch (row.kind) {
    case 'input':
      return (
        <div class={`input ${row.from === HUMAN ? 'own' : ''}`}>
          <p class="from">
            {row.from === HUMAN ? 'You' : visible(row.from)} · <Age since={row.at} />
          </p>
          <Markdown text={row.text} />
        </div>
      );
    case 'text':
      return <Markdown text={row.text} />;
    case 'tool':
      return (
        <details class={`tool ${row.status === 'failed' ? 'red' : ''}`}>
          <summary>
            <b>{row.status === 'failed' ? `${row.tool} failed` : row.tool}</b> <span>{visible(row.title)}</span>
          </summary>
          {row.diff ? (
            <DiffLines lines={row.diff.trimEnd().split('\n')} named />
          ) : (
            <Code text={row.output || 'No output.'} />
          )}
        </details>
      );
    case 'plan':
      return (
        <ul class="marks">
          {row.entries.map(({ text, status }) => (
            <li class={status === 'completed' ? 'green' : 'grey'}>
              <Icon name={status === 'completed' ? 'check' : 'clock'} />
              <span>
                {visible(text)} <span class="unseen">({status.replace('_', ' ')})</span>
              </span>
            </li>
          ))}
        </ul>
      );
    case 'notice':
      return <Plain text={row.text} look="notice" />;
    case 'command':
      return <Plain text={row.name} look="notice" />;
    case 'turn_end':
      if (row.outcome === 'completed') return null;
      return (
        <Plain
          text={`The turn ${row.outcome === 'failed' ? 'failed' : 'was interrupted'}. ${row.error?.message ?? ''}`}
          look="notice"
        />
      );
    default:
      return null;
  }
}

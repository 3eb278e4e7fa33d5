import type { JSX } from 'preact';
import { count } from '../../../text/strings.js';
import type { PageAgent } from '../../wire.js';
import { act, type Deed } from '../state/actions.js';
import { hrefOf } from '../state/route.js';
import { Plain, TONES } from './bits.js';
import { ActionButton } from './button.js';
import { Card } from './card.js';

const WHAT: Partial<Record<PageAgent['standing'], string>> = {
  waiting: 'waits for you',
  failed: 'turn failed',
  limited: 'at a limit',
  budget: 'at its budget',
};

/** An action on the turn that is on screen. */
export function onTurn({ id, turn }: PageAgent, name: Deed['name'], doing: string): Promise<unknown> {
  return act({ name, body: { agent: id, turn }, subject: id, doing });
}

/** An agent that will not go on by itself. `whole` is on its own screen. */
export function TroubleCard({ agent, whole }: { agent: PageAgent; whole?: boolean }): JSX.Element {
  const { id, label, standing, detail, deadLetters, since } = agent;
  const to = whole ? undefined : ({ to: 'agent', agent: id } as const);
  const mayRetry = standing !== 'budget' && (deadLetters > 0 || standing === 'limited');
  const what = WHAT[standing] ?? 'mail failed';
  return (
    <Card who={label} to={to} what={what} tone={WHAT[standing] ? TONES[standing] : 'red'} since={since}>
      {WHAT[standing] && <Plain text={detail} look={whole ? '' : 'clamped'} />}
      {mayRetry && deadLetters > 0 && <p class="soft">A retry sends {count(deadLetters, 'message')} again.</p>}
      <div class="buttons">
        {standing === 'failed' && (
          <ActionButton subject={id} onAct={() => onTurn(agent, 'mark-seen', 'Marking it as seen')}>
            Mark as seen
          </ActionButton>
        )}
        {mayRetry ? (
          <ActionButton subject={id} look="primary" onAct={() => onTurn(agent, 'retry', `Retrying ${label}`)}>
            Retry
          </ActionButton>
        ) : (
          to && (
            <a class="button" href={hrefOf(to)}>
              Open
            </a>
          )
        )}
      </div>
    </Card>
  );
}

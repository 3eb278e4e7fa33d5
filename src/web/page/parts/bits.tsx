// The small things that every screen has.
import { signal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import prettyMs from 'pretty-ms';
import type { Standing } from '../../../protocol/standing.js';
import { visible } from '../../../text/strings.js';
import type { Stage } from '../../../ui/top/tasks/order.js';

const MINUTE_MS = 60_000;
const minutes = signal(0);

export type Tone = 'amber' | 'red' | 'green' | 'blue' | 'violet' | 'grey';

export const TONES: Record<Standing | Stage, Tone> = {
  waiting: 'amber',
  failed: 'red',
  budget: 'red',
  limited: 'red',
  done: 'green',
  busy: 'blue',
  starting: 'blue',
  idle: 'grey',
  asleep: 'grey',
  offline: 'grey',
  review: 'violet',
  stuck: 'red',
  held: 'amber',
  checking: 'blue',
  working: 'blue',
  queued: 'grey',
  landed: 'green',
  published: 'green',
  answered: 'green',
  cancelled: 'grey',
};

export function keepTime(): void {
  setInterval(() => minutes.value++, MINUTE_MS);
}

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Age({ since }: { since: number | string }): JSX.Element {
  void minutes.value;
  const date = new Date(since);
  const ms = Date.now() - date.getTime();
  return <time dateTime={date.toISOString()}>{ms < MINUTE_MS ? 'now' : prettyMs(ms, { compact: true })}</time>;
}

/** An agent's words, with their lines kept and nothing in them hidden. */
export function Plain({ text, look = '' }: { text: string; look?: string }): JSX.Element {
  return <p class={`plain ${look}`}>{visible(text.trim())}</p>;
}

export function Code({ text }: { text: string }): JSX.Element {
  return <pre class="code">{visible(text.trimEnd())}</pre>;
}

const RING = 'M3.5 12a8.5 8.5 0 1 0 17 0a8.5 8.5 0 1 0-17 0';
const PATHS = {
  back: 'M15 5l-7 7 7 7',
  plus: 'M12 5v14M5 12h14',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  close: 'M6 6l12 12M18 6L6 18',
  alert: `${RING}M12 7.5v5M12 16.2v.1`,
  clock: `${RING}M12 8v4l3 2`,
};

export function Icon({ name }: { name: keyof typeof PATHS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

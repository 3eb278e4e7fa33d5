// Keeps the model up to date from the server's stream, and knows when it is not.
import { batch, computed, effect, signal } from '@preact/signals';
import { createParser } from 'eventsource-parser';
import { HEARTBEAT_MS, type Update } from '../../wire.js';
import { Refused, request, token } from './http.js';
import { afterUpdate, EMPTY, needsOf } from './model.js';

const SILENCE_MS = HEARTBEAT_MS * 2.5;
const PAUSES_MS = [250, 1000, 2000, 5000];

export const model = signal(EMPTY);
export const needs = computed(() => needsOf(model.value));
/** `resuming` is a return to the page, which is not known to have lost anything. */
export const link = signal<'resuming' | 'live' | 'stale'>('resuming');
/** When the last frame came, as of the latest change of the link. Zero before the first. */
export const heardAt = signal(0);
/** What the server said, if it gave a reason. */
export const whyStale = signal('');

let cursor: string | undefined;
let lastFrame = 0;

export function keepLive(): void {
  const nudges = signal(0);
  const nudge = (): void => void nudges.value++;
  document.addEventListener('visibilitychange', nudge);
  for (const event of ['online', 'offline']) addEventListener(event, nudge);
  effect(() => {
    void nudges.value;
    if (!token.value) return forget();
    if (link.peek() === 'live') setLink('resuming');
    // A browser allows a host six connections, and each alert may open a tab.
    if (document.hidden) return;
    const leave = new AbortController();
    void follow(leave.signal);
    return () => leave.abort();
  });
}

function forget(): void {
  [cursor, lastFrame, model.value] = [undefined, 0, EMPTY];
  setLink('resuming');
}

function setLink(state: typeof link.value, why = ''): void {
  batch(() => ([link.value, heardAt.value, whyStale.value] = [state, lastFrame, why]));
}

async function follow(left: AbortSignal): Promise<void> {
  for (let failures = 0; !left.aborted; failures++) {
    const attempt = new AbortController();
    const end = (): void => attempt.abort();
    let silence = setTimeout(end, SILENCE_MS);
    let why = '';
    left.addEventListener('abort', end);
    try {
      await readStream(attempt.signal, take, () => {
        clearTimeout(silence);
        silence = setTimeout(end, SILENCE_MS);
      });
    } catch (error) {
      if (error instanceof Refused) why = error.message;
    }
    end();
    clearTimeout(silence);
    left.removeEventListener('abort', end);
    if (left.aborted) return;
    if (link.peek() === 'live') failures = 0;
    setLink('stale', why);
    await new Promise((resolve) => setTimeout(resolve, PAUSES_MS[failures] ?? PAUSES_MS.at(-1)));
  }
}

function take(update: Update): void {
  [cursor, lastFrame] = [update.cursor ?? cursor, Date.now()];
  batch(() => {
    if (update.changes ?? update.moreQueued !== undefined) model.value = afterUpdate(model.peek(), update);
    if (link.peek() !== 'live') setLink('live');
  });
}

async function readStream(signal: AbortSignal, onUpdate: (update: Update) => void, onBytes: () => void): Promise<void> {
  const { body } = await request(`events?${new URLSearchParams({ after: cursor ?? '' }).toString()}`, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  const parser = createParser({
    onEvent({ event, data }) {
      if (event !== 'error') return onUpdate(JSON.parse(data) as Update);
      const { code, message } = JSON.parse(data) as Refused;
      throw new Refused(code, message);
    },
  });
  for (let read = await reader?.read(); read && !read.done && !signal.aborted; read = await reader?.read()) {
    onBytes();
    parser.feed(read.value);
  }
}

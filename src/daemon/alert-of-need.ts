import type { Agent } from '../protocol/agent.js';
import type { Alert } from '../protocol/events.js';
import { labelOf } from '../protocol/names.js';
import { plain } from '../text/paint.js';
import { requestLines } from '../text/requests.js';

/** What an agent needs a person for, as a key that changes when the need does. A limit that is waited out needs nobody. */
export function needOf({ state, retriesAt, requests }: Agent): string | undefined {
  return state === 'waiting' || (state === 'limited' && !retriesAt) ? `${state} ${requests[0]?.id}` : undefined;
}

export function alertOfNeed(agent: Agent): Alert {
  const { state, detail, requests } = agent;
  const label = labelOf(agent);
  if (state === 'limited') return { kind: state, agent: label, text: `${label} hit a ${detail}` };
  const [asked] = requests;
  const request = asked && { id: asked.id, text: requestLines(asked, plain).join('\n') };
  const text = asked?.kind === 'question' ? `${label} asks: ${asked.title}` : `${label} needs you: ${detail}`;
  return { kind: 'waiting', agent: label, text, request };
}

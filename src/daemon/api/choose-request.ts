import type { Agent } from '../../protocol/agent.js';
import { NexusError } from '../../protocol/errors.js';
import { labelOf } from '../../protocol/names.js';
import type { AgentRequest } from '../../protocol/request.js';
import { howToAnswer } from '../../text/requests.js';

type Action = 'approve' | 'deny' | 'answer';

/** The open request that an answer is meant for. It throws rather than guess. */
export function chooseRequest(
  agent: Agent,
  action: Action,
  { id, always }: { id?: string; always?: boolean },
): AgentRequest {
  const label = labelOf(agent);
  const named = agent.requests.filter((request) => id === undefined || request.id === id.toLowerCase());
  const fitting = named.filter(({ kind }) => action === 'deny' || (kind === 'question') === (action === 'answer'));
  const [chosen, another] = fitting;
  if (another) throw new NexusError('bad_usage', `${label} has several open requests. Name one:${listed(fitting)}`);
  if (!chosen) throw new NexusError('not_possible', whyNone(agent, id, named[0]));
  if (always && !chosen.always) {
    throw new NexusError(
      'not_possible',
      `${agent.harness} has no grant for this request that ends with the conversation, so nothing was approved. Leave out --always.`,
    );
  }
  return chosen;
}

function whyNone(agent: Agent, id: string | undefined, other: AgentRequest | undefined): string {
  const label = labelOf(agent);
  if (other) return `${label} has a ${other.kind} open: ${other.title}\n${howToAnswer(label, other)}`;
  if (agent.requests.length > 0) return `${label} has no open request ${id}. These are open:${listed(agent.requests)}`;
  const dialog = agent.state === 'waiting' ? ` It waits for something else: ${agent.detail}` : '';
  return `${label} has no open request.${dialog}`;
}

function listed(requests: AgentRequest[]): string {
  return requests.map(({ id, title }) => `\n  ${id}  ${title}`).join('');
}

import type { Agent } from '../protocol/agent.js';
import { labelOf } from '../protocol/names.js';
import type { Answered } from '../protocol/request.js';
import { count, oneLine } from '../text/strings.js';

/** What was settled, which says more than the state that the agent is in a moment later. */
export function answeredLines(agent: Agent & Answered): string {
  const { request, allow, always, answers, reason, reasonSentAs } = agent.answered;
  const label = labelOf(agent);
  const what = request.kind === 'plan' ? `the plan of ${label}.` : `for ${label}: ${request.title}`;
  const refused = request.kind === 'question' ? 'Dismissed' : 'Denied';
  const settled = answers
    ? answers.map((labels, index) => `Answered ${label}: ${request.questions?.[index]?.text} → ${labels.join(', ')}`)
    : [`${allow ? 'Approved' : refused} ${what}`];
  return [
    ...settled,
    always && `For the rest of this conversation, that allows ${request.always}.`,
    reason && (reasonSentAs ? `The reason follows as the message ${reasonSentAs}.` : 'It has the reason.'),
    agent.requests.length > 0 && `It has ${count(agent.requests.length, 'more request')}. See "nexus show ${label}".`,
  ]
    .flatMap((line) => (line ? oneLine(line) : []))
    .join('\n');
}

import type { Answer, Asked } from '../protocol/request.js';
import { asDetail } from './needs.js';

const UNATTENDED = 'Nobody is there to answer. Use your own judgement, and say what you assumed.';

/** What `--permissions allow` or `deny` does with a request. Either means that the agent must not wait for a person. */
export function answerByPolicy(
  { kind, title, takesReason }: Asked,
  allow: boolean,
): { answer: Answer; notice: string } {
  const by = `by --permissions: ${asDetail(title)}`;
  if (kind !== 'question') return { answer: { allow }, notice: `${allow ? 'Allowed' : 'Denied'} ${by}` };
  return { answer: { allow: false, reason: takesReason ? UNATTENDED : undefined }, notice: `Dismissed ${by}` };
}

import { printable, withoutControls } from '../system/controls.js';
import type { Mail } from './host-api.js';
import { NEXUS } from './names.js';

type Enclosed = Omit<Mail, 'attempt'>;

const OPENING_TAG = /<nexus from="[^"]*" kind="\w+" id="(m_\w+)"/g;

/** The prompt that carries a batch of mail: one envelope a message, then how to answer. */
export function renderPrompt(batch: Enclosed[]): string {
  // Half an emoji is no Unicode, and some harnesses and providers refuse the whole request for it.
  return [...batch.map(envelope), ...new Set(batch.map(hint))].join('\n').toWellFormed();
}

/** The ids of the messages in a prompt that a harness echoed. A body cannot add one. */
export function messageIdsIn(prompt: string): string[] {
  return [...prompt.matchAll(OPENING_TAG)].flatMap(([, id]) => id ?? []);
}

/** A prompt as what each sender said in it. One with no envelope is all its writer's. */
export function readPrompt(prompt: string): { text: string; from?: string }[] {
  const letters = [...prompt.matchAll(/<nexus from="([^"]*)" kind="\w+" id="m_\w+"[^>]*>(.*?)<\/nexus>/gs)];
  return letters.length === 0 ? [{ text: prompt }] : letters.map(([, from, text = '']) => ({ from, text }));
}

function envelope({ id, from, kind, body, repeat }: Enclosed): string {
  // Controls go first, or one inside "<nexus" would hide the tag from the escape.
  const text = printable(body).replace(/<(?=\/?nexus)/gi, '&lt;');
  const sender = withoutControls(from).replace(/["<>]/g, '');
  return `<nexus from="${sender}" kind="${kind}" id="${id}"${repeat ? ' repeat="true"' : ''}>${text}</nexus>`;
}

function hint({ from, kind, awaited }: Enclosed): string {
  if (kind === 'human') return '(Your user sent this through Nexus. Answer here, as usual.)';
  if (from === NEXUS) return '(Nexus itself sent this, and reads no answer.)';
  return awaited
    ? `(${from} is waiting, and will get the final text of this turn. Answer here.)`
    : `(${from} cannot see this conversation. If an answer is needed, send it with the nexus dm or reply tool.)`;
}

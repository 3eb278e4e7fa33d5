import { withoutControls } from '../system/controls.js';

export interface Letter {
  id: string;
  from: string;
  kind: 'human' | 'agent';
  body: string;
  /** The sender is waiting for the answer of the turn. */
  awaited: boolean;
  /** A requeued dead letter that the agent may have read before. */
  repeat: boolean;
}

const OPENING_TAG = /<nexus from="[^"]*" kind="\w+" id="(m_\w+)"/g;

/** The prompt that carries a batch of mail: one envelope a message, then how to answer. */
export function renderPrompt(letters: Letter[]): string {
  return [...letters.map(envelope), ...new Set(letters.map(hint))].join('\n');
}

/** The ids of the messages in a prompt that a harness echoed. A body cannot add one. */
export function messageIdsIn(prompt: string): string[] {
  return [...prompt.matchAll(OPENING_TAG)].flatMap(([, id]) => id ?? []);
}

function envelope({ id, from, kind, body, repeat }: Letter): string {
  // Controls go first, or one inside "<nexus" would hide the tag from the escape.
  const text = withoutControls(body).replace(/<(?=\/?nexus)/gi, '&lt;');
  return `<nexus from="${from}" kind="${kind}" id="${id}"${repeat ? ' repeat="true"' : ''}>${text}</nexus>`;
}

function hint({ from, kind, awaited }: Letter): string {
  if (kind === 'human') return '(Your user sent this through Nexus. Answer here, as usual.)';
  return awaited
    ? `(${from} is waiting, and will get the final text of this turn. Answer here.)`
    : `(${from} cannot see this conversation. If an answer is needed, send it with the nexus dm or reply tool.)`;
}

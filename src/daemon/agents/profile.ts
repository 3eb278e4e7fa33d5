import { NexusError } from '../../protocol/errors.js';
import type { CatalogEntry } from '../catalog.js';
import { withoutConversation } from './conversations.js';
import type { Member } from './member.js';

/** Keeps `extends` as the manifest has it. Another vendor could not resume the conversation, so that is refused. */
export function followProfile(member: Member, { harness }: CatalogEntry): void {
  const { data, facts, label } = member;
  const base = harness.extends ?? null;
  if (base === data.extends) return;
  if (facts.hadTurn && facts.resumeId) {
    const kind = (id: string | null): string => (id ? `a profile of ${id}` : 'a plain manifest');
    throw new NexusError(
      'launch_failed',
      `${harness.id} was ${kind(data.extends)} and is now ${kind(base)}, which cannot resume the conversation of ${label}. Undo that edit. "nexus handoff" moves an agent to another harness.`,
    );
  }
  member.save({ extends: base, facts: withoutConversation(facts) });
}

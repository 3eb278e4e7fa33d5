import { NexusError } from '../../protocol/errors.js';
import { LIMITS } from '../../protocol/limits.js';
import { checkedName } from '../../protocol/names.js';
import type { DescriptorFile } from '../../store/descriptors.js';
import { didYouMean } from '../../text/suggest.js';
import { Member } from './member.js';

/** Every agent of this home, running or not. */
export class Roster {
  readonly #members = new Map<string, Member>();

  constructor(files: DescriptorFile[]) {
    for (const file of files) this.#members.set(file.data.sessionId, new Member(file));
  }

  all({ project, role }: { project?: string; role?: string } = {}): Member[] {
    const fits = (wanted: string | undefined, actual: string | null): boolean =>
      wanted === undefined || wanted.toLowerCase() === actual?.toLowerCase();
    return [...this.#members.values()].filter(({ data }) => fits(project, data.project) && fits(role, data.role));
  }

  get(sessionId: string): Member | undefined {
    return this.#members.get(sessionId);
  }

  named(name: string): Member | undefined {
    return this.all().find(({ data }) => data.name === name);
  }

  /** By a name, a session id, or a prefix that only one id has. */
  find(text: string): Member {
    const wanted = text.toLowerCase();
    const exact = this.get(wanted) ?? this.named(wanted);
    const [member, another] = exact
      ? [exact]
      : this.all().filter(({ id }) => wanted.startsWith('s_') && id.startsWith(wanted));
    if (member && !another) return member;
    if (member) throw new NexusError('bad_usage', `More than one session id starts with "${wanted}". Give more of it.`);
    const hint = didYouMean(
      wanted,
      this.all().flatMap(({ data }) => data.name ?? []),
    );
    throw new NexusError(
      'no_such_agent',
      `There is no agent ${JSON.stringify(text)}.${hint} "nexus members" lists them.`,
    );
  }

  withToken(token: string): Member {
    const member = this.all().find(({ data }) => data.token === token);
    if (member) return member;
    throw new NexusError('bad_token', 'NEXUS_TOKEN belongs to no current agent. Unset it to act as the human.');
  }

  /** The name in lower case, if it is valid and nobody else has it. */
  freeName(text: string, claimant?: Member): string {
    const name = checkedName(text);
    const owner = this.named(name);
    if (!owner || owner === claimant) return name;
    let number = 2;
    const variant = (): string => `${name.slice(0, 28)}-${number}`;
    while (this.named(variant())) number++;
    throw new NexusError('name_taken', `The name "${name}" is taken. Choose another, such as "${variant()}".`);
  }

  add(file: DescriptorFile): Member {
    if (this.#members.size >= LIMITS.agents) {
      throw new NexusError('over_limit', `There are ${LIMITS.agents} agents already. Remove some with "nexus rm".`);
    }
    const member = new Member(file);
    this.#members.set(member.id, member);
    return member;
  }

  delete(member: Member): void {
    member.removed = true;
    this.#members.delete(member.id);
  }
}

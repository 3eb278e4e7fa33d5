import { NexusError } from '../../protocol/errors.js';
import { LIMITS } from '../../protocol/limits.js';
import { checkedName } from '../../protocol/names.js';
import { inScope, namesakesOf, scopeOf, withoutScope } from '../../protocol/scopes.js';
import type { Descriptor } from '../../protocol/stored.js';
import type { DescriptorFile } from '../../store/descriptors.js';
import { didYouMean } from '../../text/suggest.js';
import type { Shell } from '../environment/shell.js';
import type { Events } from '../events.js';
import type { Courier } from '../mail/courier.js';
import type { Mailbox } from '../mail/mailbox.js';
import { Member } from './member.js';
import { LocalRecipient } from './recipient.js';

interface Parts {
  home: string;
  courier: Courier;
  events: Events;
  wake: (member: Member) => Promise<void>;
  /** Comes before the courier hears of a change. */
  count: (member: Member) => void;
  /** The address of an agent of that name on another machine. */
  elsewhere: (name: string) => string | undefined;
}

interface Group {
  project?: string;
  role?: string;
}

export function isInGroup(agent: Pick<Descriptor, 'project' | 'role'>, { project, role }: Group): boolean {
  const fits = (wanted: string | undefined, actual: string | null): boolean =>
    wanted === undefined || wanted.toLowerCase() === actual?.toLowerCase();
  return fits(project, agent.project) && fits(role, agent.role);
}

/** Every agent of this home, running or not. */
export class Roster {
  readonly #members = new Map<string, Member>();

  constructor(
    files: DescriptorFile[],
    private readonly parts: Parts,
  ) {
    for (const file of files) this.#add(file);
  }

  all(group: Group = {}): Member[] {
    const found = [...this.#members.values()].filter(({ data }) => isInGroup(data, group));
    // Launches that were asked for in order may be enrolled out of it.
    return found.sort((one, other) => Date.parse(one.data.createdAt) - Date.parse(other.data.createdAt));
  }

  descriptors(): Readonly<Descriptor>[] {
    return Array.from(this.#members.values(), ({ data }) => data);
  }

  get(sessionId: string): Member | undefined {
    return this.#members.get(sessionId);
  }

  named(name: string): Member | undefined {
    return this.all().find(({ data }) => data.name === name);
  }

  /** The scoped agents that have gone by this bare name, and would no longer if an agent bore it. */
  hiddenBy(name: string): string[] {
    const names = this.descriptors().map((data) => data.name);
    return names.includes(name) ? [] : namesakesOf(name, names);
  }

  /** By a whole name, a session id, or a prefix that only one id has. */
  find(text: string): Member {
    const wanted = text.toLowerCase();
    const exact = this.get(wanted) ?? this.named(wanted);
    const [member, another] = exact
      ? [exact]
      : this.all().filter(({ id }) => wanted.startsWith('s_') && id.startsWith(wanted));
    if (member && !another) return member;
    if (member) throw new NexusError('bad_usage', `More than one session id starts with "${wanted}". Give more of it.`);
    const far = this.parts.elsewhere(wanted);
    const names = this.all().flatMap(({ data }) => data.name ?? []);
    const hint = far ? ` Did you mean "${far}"?` : didYouMean(wanted, [...names, ...names.map(withoutScope)]);
    const next = /^t_\d+$/.test(wanted)
      ? ` For a task, use "nexus task show ${wanted}", which names its agent, or see "nexus task --help".`
      : `${hint} "nexus members" lists them.`;
    throw new NexusError('no_such_agent', `There is no agent ${JSON.stringify(text)}.${next}`);
  }

  descendsFrom(sessionId: string, ancestor: Member): boolean {
    return this.get(sessionId)?.data.ancestors.includes(ancestor.id) ?? false;
  }

  /** The name in lower case, if it is valid and nobody else has it. */
  freeName(text: string, claimant?: Member): string {
    const name = checkedName(text);
    const owner = this.named(name);
    if (!owner || owner === claimant) return name;
    if (owner.data.launch && owner.link.atRest) {
      throw new NexusError(
        'name_taken',
        `The name "${name}" is taken by a launch that was cut short. Finish that with "nexus resume ${name}", or undo it with "nexus rm ${name}".`,
      );
    }
    let number = 2;
    const variant = (): string => inScope(scopeOf(name), `${withoutScope(name).slice(0, 28)}-${number}`);
    while (this.named(variant())) number++;
    const { project, cwd, harness } = owner.data;
    const whose = owner.data.registered
      ? 'a registered program'
      : project === null
        ? `${harness} in ${cwd}`
        : `an agent of the project ${JSON.stringify(project)}`;
    throw new NexusError(
      'name_taken',
      `The name "${name}" is taken by ${whose}. Choose another, such as "${variant()}".`,
    );
  }

  /** Stores a new agent, and opens its mailbox. */
  enrol(file: DescriptorFile): Member {
    if (this.#members.size >= LIMITS.agents) {
      throw new NexusError('over_limit', `There are ${LIMITS.agents} agents already. Remove some with "nexus rm".`);
    }
    try {
      file.save({});
    } catch (error) {
      file.remove();
      throw error;
    }
    return this.#add(file);
  }

  /** Its waiting mail becomes dead letters, which say `why`. */
  remove(member: Member, why: string): void {
    member.erase();
    this.#members.delete(member.id);
    this.parts.courier.close(member.id, why);
    this.parts.events.emit('removed', member.id);
  }

  /** Says whose command the agent's next start would be for. Undefined if that is no person's. */
  noteCaller(sessionId: string, shell: Shell | undefined): void {
    const member = this.get(sessionId);
    if (member) member.caller = shell;
  }

  mailboxOf({ id, label }: Member): Mailbox {
    const mailbox = this.parts.courier.find(id);
    if (mailbox) return mailbox;
    throw new NexusError('no_such_agent', `${label} was removed.`);
  }

  #add(file: DescriptorFile): Member {
    const { home, courier, wake, count } = this.parts;
    const member: Member = new Member(file, () => {
      count(member);
      courier.review(member.id);
    });
    this.#members.set(member.id, member);
    courier.open(new LocalRecipient(home, member, () => wake(member)));
    return member;
  }
}

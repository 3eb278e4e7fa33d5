// Who the agents are.
import { backendFor } from '../../backends/registry.js';
import type { Agent } from '../../protocol/agent.js';
import { messageOf, NexusError } from '../../protocol/errors.js';
import type { Member } from '../agents/member.js';
import type { Daemon } from '../daemon.js';
import type { Handlers } from './call.js';

export const identityHandlers: Handlers<'members' | 'team' | 'show' | 'whoami' | 'rename' | 'claimName' | 'waitFor'> = {
  members: (group, { daemon: { roster, views } }) => roster.all(group).map((member) => views.agent(member)),

  team: ({ file }, { daemon: { roster, views } }) =>
    roster.all().flatMap((member) => {
      const { team } = member.data;
      return team?.file === file ? { agent: views.agent(member), entry: team.entry } : [];
    }),

  show: ({ agent }, { daemon: { roster, views } }) => views.agent(roster.find(agent)),

  whoami(_, { daemon, caller }) {
    const member = caller();
    return member ? daemon.views.agent(member) : null;
  },

  rename: ({ agent, name }, { daemon }) => rename(daemon, daemon.roster.find(agent), name),

  claimName({ name }, { daemon, caller }) {
    const member = caller();
    if (!member) throw new NexusError('not_possible', 'Only an agent can claim a name. Use "nexus rename".');
    if (member.data.name !== null && member.data.name !== name.toLowerCase()) {
      throw new NexusError('not_possible', `You are "${member.label}" already. Only your user can rename you.`);
    }
    return rename(daemon, member, name);
  },

  async waitFor({ agent, until }, { daemon: { roster, events, journal, views }, connection, emit }) {
    const member = roster.find(agent);
    const reached = (): boolean => {
      if (until === 'offline') return member.atRest;
      if (until !== undefined && until !== 'idle') return member.state === until;
      const open = journal.openFor(member.id);
      return (
        member.presence.state === 'idle' &&
        member.state === 'idle' &&
        open.every(({ state }) => until && state === 'queued')
      );
    };
    if (!reached()) emit(views.agent(member));
    await events.until(member, () => member.removed || reached(), connection.signal);
    if (!reached()) throw new NexusError('no_such_agent', `${member.label} was removed.`);
    return views.agent(member);
  },
};

async function rename({ home, log, roster, events, views }: Daemon, member: Member, text: string): Promise<Agent> {
  const { name: before } = member.data;
  const name = roster.freeName(text, member);
  member.file.save({ name });
  // Whoever took mail from the old name means this agent, not the next to bear it.
  for (const { data, file } of roster.all()) {
    if (before && data.acceptFrom?.includes(before))
      file.save({ acceptFrom: data.acceptFrom.map((each) => (each === before ? name : each)) });
  }
  events.emit('stir', member);
  const { backend, place, runtime } = member.data;
  const relabelled = runtime && backendFor(backend).relabel?.({ home, sessionId: member.id, label: name, place });
  await relabelled?.catch((error: unknown) =>
    log.warn(`The window of ${name} keeps its old name: ${messageOf(error)}`),
  );
  return views.agent(member);
}

// Who the agents are, and what state they are in.
import { NexusError } from '../../protocol/errors.js';
import { isSamePlace } from '../../system/paths.js';
import { rename } from '../agents/naming.js';
import type { Handlers } from './call.js';

export const agentHandlers: Handlers<'members' | 'team' | 'show' | 'whoami' | 'rename' | 'claimName' | 'waitFor'> = {
  members: (group, { daemon: { roster, views } }) => roster.all(group).map((member) => views.agent(member)),

  team: ({ file }, { daemon: { roster, views } }) =>
    roster.all().flatMap((member) => {
      const { team, launch } = member.data;
      const launching = launch !== null && member.state === 'starting';
      return team && isSamePlace(team.file, file) ? { agent: views.agent(member), entry: team.entry, launching } : [];
    }),

  show: ({ agent }, { daemon: { roster, views } }) => views.agent(roster.find(agent)),

  whoami: (_, { daemon, by }) => daemon.views.agentById(by.id) ?? null,

  async rename({ agent, name }, { daemon, by }) {
    const member = daemon.roster.find(agent);
    const before = member.label;
    await rename(daemon, by, member, name);
    if (member.label !== before) await daemon.actions.record(by, 'rename', member, `it was ${before}`);
    return daemon.views.agent(member);
  },

  async claimName({ name }, { daemon, by }) {
    const member = daemon.roster.find(by.id);
    await rename(daemon, by, member, name);
    return daemon.views.agent(member);
  },

  async waitFor({ agent, until }, { daemon: { roster, events, journal, views }, connection, emit }) {
    const member = roster.find(agent);
    const reached = (): boolean => {
      if (until === 'offline') return member.link.atRest;
      if (until !== undefined && until !== 'idle') return member.state === until;
      const open = journal.openFor(member.id);
      return (
        member.link.presence.state === 'idle' &&
        member.state === 'idle' &&
        open.every(({ state }) => until && state === 'queued')
      );
    };
    if (!reached()) emit(views.agent(member));
    await events.until(member, () => member.removed || reached(), connection.signal);
    if (member.removed && until !== 'offline') throw new NexusError('no_such_agent', `${member.label} was removed.`);
    return views.agent(member);
  },
};

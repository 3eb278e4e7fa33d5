// Who the agents are, and what state they are in.
import type { Agent } from '../../protocol/agent.js';
import { isSamePlace } from '../../system/paths.js';
import type { Member } from '../agents/member.js';
import { noticeOfHiding, rename } from '../agents/naming.js';
import { isPresent, type Call, type Handlers } from './call.js';

export const agentHandlers: Handlers<'members' | 'team' | 'show' | 'whoami' | 'rename' | 'claimName' | 'markSeen'> = {
  members: (group, call) => upToDate(call.daemon.roster.all(group), call),

  team: ({ file }, { daemon: { roster, views } }) =>
    roster.all().flatMap((member) => {
      const { team, launch } = member.data;
      const launching = launch !== null && member.state === 'starting';
      return team && isSamePlace(team.file, file) ? { agent: views.agent(member), entry: team.entry, launching } : [];
    }),

  show: async ({ agent }, call) => (await upToDate([call.daemon.roster.find(agent)], call))[0] as Agent,

  whoami: (_, { daemon, by }) => daemon.views.agentById(by.id) ?? null,

  async rename({ agent, name }, { daemon, by, warn }) {
    const member = daemon.roster.find(agent);
    const before = member.label;
    const notices = noticeOfHiding(daemon.roster, name.toLowerCase(), before);
    await rename(daemon, by, member, name);
    for (const notice of notices) warn(notice);
    if (member.label !== before) await daemon.actions.record(by, 'rename', member, `it was ${before}`);
    return daemon.views.agent(member);
  },

  async claimName({ name }, { daemon, by }) {
    const member = daemon.roster.find(by.id);
    await rename(daemon, by, member, name);
    return daemon.views.agent(member);
  },

  markSeen({ agent, turn }, { daemon: { roster, outcomes, views } }) {
    const member = roster.find(agent);
    outcomes.markSeen(member, turn);
    return views.agent(member);
  },
};

/** Nothing tells of a file that was edited by hand, so a person's look measures worktrees again. */
async function upToDate(members: Member[], call: Call<'members'> | Call<'show'>): Promise<Agent[]> {
  const { tallies, views } = call.daemon;
  await tallies.catchUp(members, { afresh: isPresent(call) });
  return members.map((member) => views.agent(member));
}

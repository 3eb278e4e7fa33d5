import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import type { Attachable } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import { HARNESS_ID } from '../../protocol/manifest.js';
import { checkedName } from '../../protocol/names.js';
import type { Descriptor } from '../../protocol/stored.js';
import { DescriptorFile } from '../../store/descriptors.js';
import { withoutMarkers } from '../agents/environment.js';
import type { Member } from '../agents/member.js';
import { blankDescriptor, planLaunch } from '../agents/plan-launch.js';
import { removeAgent } from '../agents/removal.js';
import { addWorktree, deleteWorktree, setUpWorktree } from '../agents/worktrees.js';
import type { Daemon } from '../daemon.js';
import type { Handlers } from './call.js';

export const launchHandlers: Handlers<'launch' | 'checkLaunch' | 'register'> = {
  async launch(request, { daemon, connection, emit }) {
    const { descriptor, notices } = await planLaunch(daemon, request, connection.env);
    const member = enrol(daemon, descriptor);
    const env = (member.shellEnv = withoutMarkers(connection.env));
    const onNotice = (notice: string): void => emit({ notice });
    notices.forEach(onNotice);

    const { worktree } = descriptor;
    let worktreeAdded = false;
    try {
      await daemon.lifecycle.launch(member, { initialPrompt: request.initialPrompt ?? null, onNotice }, async () => {
        if (!worktree) return;
        await daemon.gitSteps(() => addWorktree(worktree, env));
        worktreeAdded = true;
        await setUpWorktree(worktree, { ...daemon.settings.current.worktree, ...request.worktree }, env);
        // A directory with no tracked file is not in a checkout.
        mkdirSync(descriptor.cwd, { recursive: true });
      });
      const started = runningPlace(daemon.home, member);
      if (started) emit({ started });
      await daemon.lifecycle.untilStarted(member);
    } catch (error) {
      await removeAgent(daemon, member);
      if (worktree && worktreeAdded) await daemon.gitSteps(() => deleteWorktree(worktree, env));
      throw error;
    }
    daemon.log.info(`Launched ${member.label} (${member.id}) on ${descriptor.harness}`);
    return daemon.views.agent(member);
  },

  async checkLaunch(request, { daemon, connection }) {
    checkFree(daemon, (await planLaunch(daemon, request, connection.env)).descriptor);
    return null;
  },

  /** A program that registers again keeps its identity and its mail, and gets a new token. */
  register({ name, harness = 'other' }, { daemon, connection }) {
    if (!HARNESS_ID.test(harness))
      throw new NexusError('bad_usage', `${JSON.stringify(harness)} is not a valid harness id.`);
    const known = daemon.roster.named(checkedName(name));
    const cwd = connection.env.PWD ?? '';
    const member = known?.data.registered
      ? known
      : enrol(daemon, { ...blankDescriptor(checkedName(name), harness), cwd, registered: true });
    const token = randomUUID();
    try {
      member.file.save({ token, harness });
    } catch (error) {
      if (member !== known) daemon.roster.delete(member);
      throw error;
    }
    member.listener?.leave(new NexusError('bad_token', `${member.label} has registered again, with a new token.`));
    daemon.events.emit('stir', member);
    return { ...daemon.views.agent(member), token };
  },
};

export function runningPlace(
  home: string,
  { id, label, data: { backend, place, runtime } }: Member,
): Attachable | undefined {
  return backend && runtime ? { home, backend, sessionId: id, label, place, runtimeId: runtime.id } : undefined;
}

/** Takes the name and the conversation in one step, so that two launches cannot both have them. */
function enrol(daemon: Daemon, descriptor: Descriptor): Member {
  checkFree(daemon, descriptor);
  return daemon.roster.add(new DescriptorFile(daemon.home, descriptor));
}

function checkFree({ roster }: Daemon, { name, harness, facts }: Descriptor): void {
  if (name !== null) roster.freeName(name);
  const owner =
    facts.resumeId &&
    roster.all().find((member) => member.data.harness === harness && member.facts.resumeId === facts.resumeId);
  if (owner) {
    throw new NexusError(
      'not_possible',
      `That conversation is ${owner.label}'s. Open it with "nexus attach ${owner.label}", or remove that agent first.`,
    );
  }
}

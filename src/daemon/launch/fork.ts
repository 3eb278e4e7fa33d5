// A fork is a launch with another agent's settings and conversation, made between two of that agent's turns.
import type { Request } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import { checkedName } from '../../protocol/names.js';
import type { Principal } from '../../protocol/principal.js';
import { pick } from '../../system/environment.js';
import type { Environment } from '../../system/programs.js';
import { betweenTurns, isBetweenTurns } from '../agents/between-turns.js';
import type { Member } from '../agents/member.js';
import type { Daemon } from '../daemon.js';
import { recallEnvironment } from '../environment/recall.js';
import type { Shell } from '../environment/shell.js';
import { checkRoom } from './enrol.js';
import { planFork, type ForkPlan } from './fork-plan.js';
import { earlierLaunch, launchAgent, type LaunchWatcher } from './launch.js';
import { planLaunch } from './plan.js';

export interface Forker {
  by: Principal;
  env: Environment;
  shell: Shell | undefined;
  /** Calls off a fork that has not been saved yet. */
  signal: AbortSignal;
}

/** The parent's mail is held until the branch has been made. */
export async function forkAgent(
  daemon: Daemon,
  forker: Forker,
  request: Request<'fork'>,
  watcher: LaunchWatcher,
): Promise<Member> {
  const { by, signal } = forker;
  const waiting = { signal, onWait: watcher.onProgress };
  const earlier = earlierLaunch(daemon, by, request) ?? cutShort(daemon, request);
  if (earlier) {
    const { harness, cwd, forkedFrom, launch } = earlier.data;
    const parent = daemon.roster.get(forkedFrom?.id ?? '');
    if (earlier.id !== request.id)
      watcher.onProgress?.(`${earlier.label} was begun before, and is finished as it was asked for then.`);
    const again = { id: earlier.id, saved: true, harness, cwd, argv: [] };
    const finish = async (): Promise<Member> =>
      launchAgent(daemon, { by, env: await environmentOf(daemon, parent ?? earlier, forker) }, again, watcher);
    return parent && launch ? betweenTurns(daemon, parent, waiting, finish) : finish();
  }

  const parent = daemon.roster.find(request.agent);
  const env = await environmentOf(daemon, parent, forker);
  const plan = (): Promise<ForkPlan> => planFork(daemon, { by, env }, parent, request);
  // What would be refused after a long turn is refused now.
  if (!isBetweenTurns(daemon, parent)) await check(daemon, await plan());
  return betweenTurns(daemon, parent, waiting, async () => {
    if (parent.removed) throw new NexusError('no_such_agent', `${parent.label} was removed before it could be forked.`);
    const { launcher, launch } = await plan();
    signal.throwIfAborted();
    return launchAgent(daemon, launcher, launch, watcher);
  });
}

/** The same command, typed again, finishes its fork. */
function cutShort({ roster }: Daemon, { agent, name }: Request<'fork'>): Member | undefined {
  const member = roster.named(checkedName(name));
  const { launch, forkedFrom, stopped } = member?.data ?? {};
  return launch && !stopped && forkedFrom?.id === roster.find(agent).id ? member : undefined;
}

async function check(daemon: Daemon, { launcher, launch }: ForkPlan): Promise<void> {
  checkRoom(daemon, launcher.by, (await planLaunch(daemon, launcher, launch)).descriptor);
}

/** What a revival of the parent would get. Only the place for a pane is the caller's. */
async function environmentOf(
  { catalog }: Daemon,
  { data, shellEnv }: Member,
  { env, shell }: Forker,
): Promise<Environment> {
  if (data.registered) return env;
  const { configVariables } = catalog.find(data.harness).harness;
  const recalled = await recallEnvironment(data, { remembered: shellEnv, shell, configVariables });
  return { ...recalled, ...pick(env, (name) => name.startsWith('TMUX')) };
}

// What is done to a posted author, at the word of the machine that has its task.
import type { Request } from '../../../protocol/daemon-api.js';
import { storedPosting } from '../../../protocol/posting.js';
import { NEXUS_ITSELF, type Principal } from '../../../protocol/principal.js';
import type { Environment } from '../../../system/programs.js';
import { removeAgent } from '../../agents/removal.js';
import type { Daemon } from '../../daemon.js';
import { launchAgent } from '../../launch/launch.js';
import { act, firstFree } from '../seats.js';
import { deliver } from '../sending.js';
import { storePath } from './stores.js';

/** Asked again, it finishes the first launch. */
export async function post(
  daemon: Daemon,
  { start, within, launch, ...brief }: Request<'post'>,
  env: Environment,
): Promise<void> {
  const { home, roster, tasks } = daemon;
  const { id, store, branch, task } = brief;
  if (!roster.get(id)) tasks.postings.add(storedPosting.parse(brief));
  const repository = storePath(home, store);
  const fresh = {
    repository,
    common: repository,
    within,
    branch,
    base: `refs/heads/${task.into}`,
    start,
    upstream: null,
  };
  const name = firstFree(launch.name, (each) => roster.named(each) !== undefined);
  const worktree = { ...launch.worktree, copy: [], branch };
  const request = { ...launch, id, name, worktree, cwd: repository, saved: false };
  const member = await launchAgent(daemon, { by: NEXUS_ITSELF, env, fresh }, request);
  // Its task was cancelled over a later link, before there was an agent to stop.
  if (!tasks.postings.get(id)) await removeAgent(daemon, member, { by: NEXUS_ITSELF, env });
}

export async function tell(
  daemon: Daemon,
  from: Principal,
  { id, letter, body }: Request<'tellPosted'>,
): Promise<void> {
  const { postings } = daemon.tasks;
  postings.update(postings.find(id), { letter, ...(letter.brief && { adder: from.id }) });
  if (!(await daemon.intake.find(letter.id))) await deliver(daemon, id, { id: letter.id, from, body });
}

export async function change(daemon: Daemon, request: Request<'changePosted'>, env: Environment): Promise<void> {
  const { postings } = daemon.tasks;
  const { id, terms, act: what } = request;
  const [posting, member] = [postings.get(id), daemon.roster.get(id)];
  if (!posting) return;
  if (terms) postings.update(posting, { terms });
  if (terms) member?.changed();
  if (!member || !what) return;
  if (what === 'remove') await removeAgent(daemon, member, { by: NEXUS_ITSELF, env, keep: 'worktree' });
  else await act(daemon, member, what, posting.task);
}
